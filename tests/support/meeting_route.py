"""Puts a made-up meeting through the real route. The speech and the replies are model-written."""

import re

from agents.records.transcript import Line, Transcript
from bot.cli.drafting import process_transcript
from bot.settings import Config, Project, Settings
from tests.support.meeting import sentences, weighed

CHANNEL = "C1"
WEDNESDAY = "sync-2025-03-12.vtt"


def spoken(*speech, **stated):
    """Each is "Speaker: words", with ? for an unknown speaker."""
    turns = (row.split(": ", 1) for row in speech)
    lines = tuple(
        Line(n=n, speaker=None if who == "?" else who, start=5 * n, end=5 * n + 4, text=words)
        for n, (who, words) in enumerate(turns, 1)
    )
    return Transcript(format="plain", lines=lines, **stated)


def filler(count):
    return [
        f"Cy Park: Going through the numbers on that page once more, row {'x' * 9}." for _ in range(count)
    ]


def requirement(text, *lines, **more):
    return weighed(text, *lines, type="functional", **more)


def decision(text, *lines, **more):
    return weighed(text, *lines, architectural=False, **more)


def action(text, *lines, owner="", due="", **more):
    return weighed(text, *lines, owner=owner, due=due, **more)


def section(request, name):
    return re.search(rf"<{name}>(.*?)</{name}>", request.user, re.DOTALL)[1].strip()


def drafts_in(request):
    rows = re.findall(r"^Draft (\d+) \(.*?\): (.*)$", section(request, "drafts"), re.MULTILINE)
    return {text: int(number) for number, text in rows}


class MeetingRoute:
    """A test sets what Claude drafts and how it judges. Unless told otherwise, all is agreed and P1."""

    def __init__(self, home):
        self.home, self.api = home, None
        self.requirements, self.decisions, self.actions, self.questions = [], [], [], []
        self.summary = "The team met."
        self.verdicts, self.repeats, self.parts, self.levels = {}, {}, {}, {}
        """By the draft's text. A verdict or level of None leaves the draft out of the reply."""
        self.instead = {}
        """Whole answers, by the name of the reply's class."""

    def hold(self, transcript, *, name=WEDNESDAY, comment="", glossary=None, key="dummy-key"):
        project = Project(channels=(CHANNEL,), glossary=glossary or {})
        settings = Settings(
            home=self.home,
            slack_api_url=self.api.url,
            anthropic_base_url=self.api.url,
            anthropic_api_key=key,
            config=Config(projects={"billing": project}),
        )
        return process_transcript(transcript, name, settings, comment, CHANNEL)

    def asked(self, title):
        (request,) = (request for request in self.api.requests if request.title == title)
        return request

    def answer(self, request):
        if request.title in self.instead:
            return self.instead[request.title]
        if request.title == "RequirementsReply":
            return {"requirements": self.requirements}
        if request.title == "MinutesReply":
            lists = {"decisions": self.decisions, "actions": self.actions, "questions": self.questions}
            return {**lists, "summary": sentences(self.summary, lines=[1]), "title": "Billing"}
        drafts = drafts_in(request)
        if request.title == "PriorityReply":
            levels = ((n, self.levels.get(text, "P1")) for text, n in drafts.items())
            return {"rankings": [{"draft": n, "reason": "", "level": level} for n, level in levels if level]}
        judgements = [
            {
                "draft": n,
                "reason": "Bo said so.",
                "verdict": self.verdicts.get(text, "agreed"),
                "repeats": drafts.get(self.repeats.get(text), 0),
                "part_of": drafts.get(self.parts.get(text), 0),
            }
            for text, n in drafts.items()
        ]
        return {"judgements": [judgement for judgement in judgements if judgement["verdict"]]}
