"""Records, and pull requests that are merged for them. The code and the replies are model-written."""

import datetime as dt

from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from agents.records.transcript import Line, Transcript
from bot.features.builds.merges import poll_merges
from bot.features.pulls.following import follow_all
from bot.queries.builds import built_for
from bot.store.links import LinkGraph
from tests.features.pulls.pull_requests import ReviewScript
from tests.support import repos
from tests.support.runs import WEDNESDAY
from tests.support.tickets import SAID

PATH = "tests/test_double.py"
TEST = "import calc\n\n\ndef test_double():\n    assert calc.double(2) == 4\n    assert calc.double(0) == 0\n"
BUILT = {"calc.py": repos.PYTHON["calc.py"] + "\n\ndef double(a):\n    return a * 2\n", PATH: TEST}
NO_FLOATS = "Amounts are whole cents, and never floating point numbers."


class CheckerScript(ReviewScript):
    conflicts, carries_out = (), ()

    def reply(self, request):
        if request.title != "DecisionReply":
            return super().reply(request)
        return {"conflicts": list(self.conflicts), "carries_out": list(self.carries_out)}


def decision(text=NO_FLOATS):
    return Decision(text=text, evidence=(SAID,))


def drafts(team, *items, channel="C1", **relations):
    """Hold a meeting with these items. `supersedes="DEC-001"` relates them to an earlier record."""
    mentions = tuple(team.entry(name).mention(how) for how, name in relations.items())
    scribe = team.engine.routing.agents["scribe"]
    scribe.produces = tuple({type(one) for one in items})
    scribe.heard = [one.model_copy(update={"mentions": mentions}) for one in items]
    line = Line(n=1, speaker=SAID.speaker, start=SAID.start, end=SAID.end, text=SAID.quote)
    meeting = Meeting(title="Sync", date=WEDNESDAY + dt.timedelta(len(team.meetings)))
    return team.submits(meeting, Transcript(format="vtt", lines=(line,)), channel=channel)


def agrees(team, *items, **how):
    run = drafts(team, *items, **how)
    for item in items:
        run.decide(item.text, "approved", by="UBO", go=False)
    return run


def merges(team, coder, title, files=BUILT, poll=True):
    """Open a pull request and merge it, with no review between."""
    pull = coder.opens(title, files=files)
    coder.hub.merge(pull.number)
    repos.git(coder.clone, "fetch", "--quiet", coder.hub.repo.path, "trunk:trunk")
    if poll:
        follow_all(team.engine)
        poll_merges(team.engine)
    return pull


def built_on(team, name):
    """Return each pull request's number with its basis, and the names of the tests."""
    with team.engine.database.read() as session:
        built = built_for(LinkGraph(session), session, name)
    return {pull.number: basis for pull, basis in built.pulls}, [one.name for one in built.tests]
