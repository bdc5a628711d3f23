"""Made-up coach meetings in which a line's wording says what it is, and model-written replies about them."""

import datetime as dt
import re

from agents.records import spelled
from agents.records.bulletin import BriefingTime
from agents.records.meeting import Meeting, describe
from bot import transcripts
from bot.routes import ROUTING
from bot.routing import OfType, Routing
from tests.support.bulletins import run_job
from tests.support.meeting import Script, claim, drafts_in, vtt, weighed
from tests.support.memory import listed

FIRST_DAY = dt.date(2026, 2, 2)

USERS = "I worry that you have not talked to any users."
USERS_AGAIN = "I worry that you are still guessing what users want."
USERS_STILL = "I worry that no users have seen it, three weeks in."
TESTS = "I worry that there are no tests."
SCOPE = "I worry that the scope keeps growing."
INTERVIEW = "I will interview five customers by Friday."
PIPELINE = "I will set up the pipeline."
INTERVIEWED = "The five interviews are written up."
PRICE = "What should it cost?"

ABOUT = ("users", "tests", "scope")


def without(routing, *names):
    """Return the routes without these agents, or the publisher. They would treble the tests' time."""

    def kept(stage):
        return tuple(a for a in (stage if isinstance(stage, tuple) else (stage,)) if a.name not in names)

    routes = {trigger: list(map(kept, route)) for trigger, route in routing.routes.items() if wanted(trigger)}
    return Routing(routes, routing.gates)


def wanted(trigger):
    return trigger in (Meeting, BriefingTime) or isinstance(trigger, OfType)


QUICK = without(ROUTING, "duplicate_finder", "drift_detector")


def transcript(*lines):
    return vtt([("Dana Coe" if line.startswith("I worry") else "Bo Lind", line) for line in lines])


def summary_of(line):
    return f"Concern: {line.removeprefix('I worry that ')}"


class CoachingScript(Script):
    """Two worries are the same if they share a word of ABOUT."""

    def __init__(self):
        super().__init__()
        self.blind = False

    def reply(self, request):
        lines = {text: int(n) for n, text in re.findall(r"(?m)^\[(\d+)\] .*?: (.*)$", request.user)}
        if request.title == "ConcernsReply":
            known = [] if self.blind else re.findall(r"(?m)^Concern (\d+): (.*)$", request.user)

            def same(line):
                return [int(n) for n, text in known if any(w in line and w in text for w in ABOUT)]

            worries = (line for line in lines if line.startswith("I worry"))
            return {"concerns": [claim(summary_of(one), lines[one], same_as=same(one)) for one in worries]}
        if request.title == "ClosuresReply":
            item = listed("Item", request).get(INTERVIEW)
            kept = item and INTERVIEWED in lines
            return {
                "settled": [claim(INTERVIEWED, lines[INTERVIEWED], item=item)] if kept else [],
                "discussed": [],
            }
        if request.title == "ComparisonReply":
            known = listed("Record", request)
            repeats = {text: [{"record": n, "verdict": "repeats"}] for text, n in known.items()}
            drafts = drafts_in(request).items()
            return {"drafts": [{"draft": n, "matches": repeats.get(text, [])} for n, text in drafts]}
        if request.title == "MinutesReply" and "zeppelin" not in request.user:
            promises = (line for line in lines if line.startswith("I will"))
            return self.minutes | {
                "decisions": [],
                "actions": [weighed(one, lines[one], owner="Bo Lind", due="by Friday") for one in promises],
                "questions": [weighed(one, lines[one]) for one in lines if one.endswith("?")],
            }
        if request.title == "RequirementsReply" and "zeppelin" not in request.user:
            return {"requirements": []}
        return super().reply(request)


def hold(team, *lines, kind="coach", week=None, **how):
    """Hold a meeting, by default a week after the last. With no lines, it is the standard meeting."""
    words = transcripts.read(transcript(*lines) if lines else vtt(), asked=True)
    day = FIRST_DAY + dt.timedelta(weeks=len(team.meetings) if week is None else week)
    return team.submits(describe(words, f"{kind}.vtt", "", day), words, **how)


def concern_counts(meeting):
    return {view.card.text: view.card.labels[0] for view in meeting.of_kind("concern")}


def titles_asked(team):
    return [request.title for request in team.claude.requests]


def run_briefing(team, kind="coach", channel="C1", by="ana"):
    return run_job(team, "briefing", kind, channel, by)


def briefing_sections(team, *args, **how):
    return sections(run_briefing(team, *args, **how))


def sections(briefed):
    (view,) = briefed.cards
    return {one.title: list(map(spelled, one.facts)) for one in view.card.sections}
