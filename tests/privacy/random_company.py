"""A company with a random past, and a second statement of the rules for who may see which of its words.

Each statement, title, edit and reason has a made-up word of its own, by which it is known wherever it shows.
"""

import datetime as dt
import re
from dataclasses import dataclass, field

from sqlalchemy import select

from agents.records.meeting import Meeting
from bot import transcripts
from bot.cli import terminal
from bot.store.tables import StepRow
from tests.support.meeting import vtt
from tests.support.runs import WEDNESDAY, Driver

PROJECTS = {"app": ("a1", "a2", "a3", "a4"), "web": ("w1", "w2")}
MEMBERS, GUESTS = ("Bo", "Cy", "Dee"), ("Gil", "Oz")
LINES = ("Keep {} for a week.", "Use {} for the queue.", "Write the {} guide.", "Who pays for {}?", "So, {}.")
FATES = ("left", "approved", "approved", "rejected", "withdrawn", "corrected", "edit waits", "skipped")


def words_in(text):
    return set(re.findall(r"zq\d{3}x", text))


@dataclass
class Word:
    channel: str
    approved: bool = False
    """Whether it is in a record whose approval stands."""
    title: bool = False
    forgotten: bool = False


@dataclass
class Channel:
    project: str
    people: set
    private: bool
    meetings: list = field(default_factory=list)


class RandomCompany:
    """Ana is in every channel, and holds the meetings."""

    def __init__(self, company, script, chance):
        self.company, self._script, self._chance = company, script, chance
        self.words, self.channels, self.deactivated = {}, {}, set()
        for project, names in PROJECTS.items():
            for name in names:
                self._add_channel(project, name)
        ids = {name: [company.channels[one] for one in names] for name, names in PROJECTS.items()}
        company.configure(others={"web": {"channels": ids["web"]}}, channels=ids["app"])
        for week, name in enumerate([*self.channels, *chance.sample(sorted(self.channels), 2)]):
            self._meet(name, WEDNESDAY + dt.timedelta(weeks=week))

    # The rules

    def channels_of(self, person):
        there = person not in self.deactivated
        return [name for name, channel in self.channels.items() if there and person in channel.people]

    def may_see(self, channels):
        """Return the words that someone could see in Slack through these channels."""
        readable = {other for name in channels for other in self._readable_in(name)}
        return {
            name
            for name, word in self.words.items()
            if (word.channel in readable and (word.approved or (word.title and not word.forgotten)))
            or (word.channel in channels and not word.forgotten)
        }

    def must_see(self, channels):
        return {name for name in self.may_see(channels) if self.words[name].approved}

    def _readable_in(self, name):
        own = self.channels[name]
        if own.people & set(GUESTS) - self.deactivated:
            return {name}
        shared = (
            other for other, one in self.channels.items() if one.project == own.project and not one.private
        )
        return {name, *shared}

    # What happens

    def goes_on(self):
        """People leave, a guest comes, a channel becomes private, and meetings are forgotten."""
        chance, company = self._chance, self.company
        for meeting, words in chance.sample([one for c in self.channels.values() for one in c.meetings], 2):
            company.service("Ana", None).forget(meeting.row)
            for word in words:
                self.words[word].forgotten = True
        joined, closed = chance.sample(sorted(self.channels), 2)
        company.people["Gil"].join(company.channels[joined])
        self.channels[joined].people.add("Gil")
        company.people["Ana"].convert(company.channels[closed])
        self.channels[closed].private = True
        gone = chance.choice(MEMBERS)
        company.workspace.deactivate(company.people[gone])
        self.deactivated.add(gone)
        company.members.events_missed()

    def people_leave_unnoticed(self):
        """Each leaves one channel, and the bot hears nothing of it."""
        for person in (*MEMBERS, *GUESTS):
            if channels := self.channels_of(person):
                name = self._chance.choice(channels)
                self.company.people[person].leave(self.company.channels[name])
                self.channels[name].people.remove(person)

    def _add_channel(self, project, name):
        chance = self._chance
        people = {"Ana", *chance.sample(MEMBERS, 2), *(one for one in GUESTS if chance.random() < 0.15)}
        self.channels[name] = channel = Channel(project, people, private=chance.random() < 0.3)
        self.company.add_channel(name, *sorted(people), private=channel.private, shared="Oz" in people)

    def _meet(self, channel, day):
        first = len(self.words)

        def word(**what):
            self.words[name := f"zq{len(self.words):03}x"] = Word(channel, **what)
            return name

        lines = [line.format(word()) for line in LINES]
        self._script.minor.add(self._chance.choice(lines))
        earlier = [text for one in self.channels.values() for run, _ in one.meetings for text in run.said[:1]]
        for text in earlier:
            self._script.verdicts[lines[0], text] = self._chance.choice((None, None, "contradicts"))
        service = self.company.service("Ana", channel)
        transcript = transcripts.read(vtt([("Ana Ruiz", line) for line in lines]))
        row = service.submit_meeting(Meeting(title=f"On {word(title=True)}", date=day), transcript)
        meeting = Driver(self.company.engine, row.id)
        meeting.said = lines
        for line in lines[:-1]:
            self._decide(service, meeting, line, word)
        self.channels[channel].meetings.append((meeting, list(self.words)[first:]))

    def _decide(self, service, meeting, line, word):
        name, fate = meeting.card(line).row.name, self._chance.choice(FATES)
        said = words_in(line)

        def act(how, *with_):
            how(meeting.row, meeting.seen(name), *with_)
            with self.company.engine.database.read() as session:
                queued = set(session.scalars(select(StepRow.run_id).filter_by(state="queued")))
            for run in sorted(queued):
                terminal.drain(self.company.engine, run)

        if fate == "skipped":
            act(service.weigh, "minor")
        if fate == "corrected":
            act(service.edit, {"text": f"{word()} it is."})
            act(service.edit, {"text": f"{word(approved=True)} it is."})
        if fate in ("approved", "withdrawn", "corrected", "edit waits"):
            act(service.decide, "approved")
            # An approved record keeps its quote, however it was reworded.
            self.words[said.pop()].approved = fate != "withdrawn"
        if fate == "edit waits":
            act(service.edit, {"text": f"{word()} it is."})
        if fate in ("rejected", "withdrawn"):
            act(service.decide, "rejected")
            act(service.explain, f"Because of {word()}.")
