"""A coding agent is told of the team's own ADRs, for as long as they stand."""

from tests.features.coding.calls import call
from tests.features.documents.team_documents import REDIS, indexed, meet, supersede
from tests.support.meeting import POSTGRES


def test_an_adr_applies_until_a_decision_supersedes_it(team, model_folder):
    def applies():
        return call(team.service(), "what_applies", task="Add a job to the queue").model_dump_json()

    assert indexed(team) and REDIS in applies()
    meet(team, POSTGRES)
    assert POSTGRES not in applies()
    supersede(team)
    assert POSTGRES in applies() and REDIS not in applies()
