"""A coding agent's proposals and questions, and what it reads back."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import time_machine
from pydantic import ValidationError

from agents.text.credentials import MASK
from agents.tools import Misuse
from bot.engine.run import Refused
from bot.features.coding.outcomes import NOT_POSTED, UNKNOWN
from bot.features.coding.requests import HOUR, MOST_AN_HOUR
from bot.store.tables import InboxRow
from tests.features.coding.calls import CENTS, ROUNDING, WHY, call, deliver, outcome, propose
from tests.features.documents.test_checking import TOKEN
from tests.service import conftest
from tests.support.meeting import POSTGRES

company = conftest.company
ONE_CHANNEL = {"app": {"channels": ["C1"]}}


@pytest.fixture
def team(start_team):
    return start_team(projects=ONE_CHANNEL)


@pytest.fixture
def agent(team):
    return team.service(user="bo")


def test_a_proposal_is_on_record_only_once_approved_and_then_like_any_decision(team, agent, start_team):
    sent = propose(agent)
    assert sent.status == "waiting" and NOT_POSTED in sent.meaning
    (run,) = deliver(team.engine)
    assert (outcome(agent, sent).status, outcome(agent, sent).decision, team.on_record) == (
        "waiting",
        None,
        [],
    )
    assert "Proposed by a coding agent for Bo" in run.drawn

    team.edit("DEC-001", text="Amounts are integers.")
    team.approve("DEC-001")
    done = outcome(agent, sent)
    assert (done.status, done.by, done.decision.text) == ("approved", "Ana", "Amounts are integers.")
    (quote,) = start_team().service("C2").trace("DEC-001").asked.record.evidence
    assert (quote.speaker, quote.quote) == ("Coding agent for Bo", WHY)
    (file,) = team.engine.settings.home.rglob("DEC-001.md")
    assert "Amounts are integers." in file.read_text()

    team.reject("DEC-001")
    assert (outcome(agent, sent).status, outcome(agent, sent).decision) == ("rejected", None)


def test_a_proposal_is_compared_with_the_record_before_anyone_approves(team, agent, script, model_folder):
    script.requirements = []
    team.uploads().decide(POSTGRES, "approved", go=False)
    matches = [{"record": 1, "verdict": "contradicts"}]
    script.first["ComparisonReply"] = [{"drafts": [{"draft": 1, "matches": matches}]}]
    propose(agent, "Use Redis for the queue.")
    (run,) = deliver(team.engine)
    assert POSTGRES in run.drawn and team.on_record == [POSTGRES]
    run.decide("DEC-002", "approved")
    assert team.on_record == ["Use Redis for the queue."]


def test_a_rejection_comes_back_with_its_reason_and_sending_again_does_not_reopen_it(team, agent):
    propose(agent)
    (run,) = deliver(team.engine)
    team.reject("DEC-001")
    run.explain(run.seen("DEC-001"), "We bill in fractions of a cent.")
    again = propose(agent, CENTS.upper() + " ", "Another reason.")
    assert (again.status, again.by, again.reason) == ("rejected", "Ana", "We bill in fractions of a cent.")
    assert deliver(team.engine) == []


def test_a_skipped_proposal_does_not_keep_its_agent_waiting(team, agent):
    sent = propose(agent)
    (run,) = deliver(team.engine)
    run.weigh("DEC-001", "minor")
    assert outcome(agent, sent).status == "skipped"


@pytest.mark.both_databases
def test_the_limit_holds_for_calls_at_once_and_after_a_restart_and_repeats_are_free(team, start_team):
    def asks(number):
        with suppress(Refused):
            return call(team.service(user="bo"), "ask_team", question=f"Is {number // 2} right?").request

    with ThreadPoolExecutor(4) as pool:
        sent = set(pool.map(asks, range(2 * MOST_AN_HOUR + 6))) - {None}
    assert len(sent) == len(deliver(team.engine)) == MOST_AN_HOUR
    team = start_team(projects=ONE_CHANNEL)
    with pytest.raises(Refused, match="try again in 60 minutes"):
        propose(team.service(user="bo"))
    assert propose(team.service(user="cy")).status == "waiting"
    with time_machine.travel(time.time() + HOUR + 1):
        assert propose(team.service(user="bo")).status == "waiting"


def test_credentials_and_hidden_characters_are_never_stored(team, agent):
    propose(agent, f"Use\0 the\u202e token {TOKEN[:9]}\u200b{TOKEN[9:]}.", f"It is {TOKEN}")
    (body,) = team.select(InboxRow.__table__.select().with_only_columns(InboxRow.body))
    assert TOKEN[9:] not in body
    (run,) = deliver(team.engine)
    assert run.only("decision").record.text == f"Use the token {MASK}."
    with pytest.raises(ValidationError):
        propose(agent, " \u200b ")


def test_a_forgotten_question_is_erased_with_its_replies_and_can_be_asked_again(team, agent):
    sent = call(agent, "ask_team", question=ROUNDING)
    (run,) = deliver(team.engine)
    team.service().reply(run.row, "one", "Down.")
    run.forget()
    with pytest.raises(Misuse, match=UNKNOWN):
        outcome(agent, sent)
    assert "refund" not in run.drawn
    assert call(agent, "ask_team", question=ROUNDING).replies == ()
    assert len(deliver(team.engine)) == 1


def test_a_token_sends_only_to_a_channel_where_its_owner_may_post(company):
    ana, cy = company.service("Ana", None), company.service("Cy", None)
    with pytest.raises(Misuse, match=r"which channel.*#design.*#leads"):
        propose(ana)
    for hidden_or_absent in ("leads", company.channels["leads"], "billing", "nowhere"):
        with pytest.raises(Misuse, match=r"it is for: #design \(\w+\)\.$"):
            propose(cy, channel=hidden_or_absent)
    company.meeting("partners", go=False)
    before = company.stored()
    with pytest.raises(Refused, match="full member"):
        propose(company.service("Gil", None), channel="partners")
    company.people["Ana"].remove_bot(company.channels["leads"])
    with pytest.raises((Misuse, Refused)):
        propose(ana, channel="#leads")
    assert company.stored() == before

    sent = propose(cy)
    (run,) = deliver(company.engine)
    assert run.row.channel == company.channels["design"]
    assert outcome(ana, sent).status == "waiting"
    company.people["Cy"].leave(company.channels["design"])
    for person in ("Cy", "Bo", "Dee"):
        with pytest.raises(Misuse, match=UNKNOWN):
            outcome(company.service(person, None), sent)


def test_a_request_is_dropped_if_its_sender_leaves_while_it_waits(company):
    company.meeting("design", go=False)
    propose(company.service("Cy", None))
    company.people["Cy"].leave(company.channels["design"])
    assert deliver(company.engine) == []
