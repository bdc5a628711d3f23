"""A stand-up on the engine alone, whose summaries are read as Slack would be sent them."""

import datetime as dt

from bot.features.standups import people, queries, summaries, turns
from bot.features.standups.routine import Routine
from bot.local import validation, visible_text
from tests.support.runs import Driver

MONDAY, TUESDAY, WEDNESDAY = (dt.date(2026, 3, day) for day in (2, 3, 4))


class ChannelStandup:
    def __init__(self, engine, channel="C1"):
        self.engine, self.channel, self.routine = engine, channel, Routine(zone="UTC")
        self.routine.save(engine, channel)

    def join(self, name, zone="UTC"):
        return people.join(self.engine, self.channel, name.lower(), name, zone)

    def ask(self, person, day=MONDAY):
        turns.note_asked(self.engine, person, day, "D1")

    def answer(self, person, day=MONDAY, cleared=(), **typed):
        turns.submit(self.engine, self.routine, person, day, typed, cleared)

    def close(self, day=MONDAY):
        summaries.close(self.engine, self.routine, self.channel, day)

    def run(self, day=MONDAY, go=True):
        with self.engine.database.read() as session:
            row = queries.summary(session, self.channel, day)
        return row and Driver(self.engine, row.id, go)

    def pages(self, day=MONDAY, go=True):
        """Return the words of the summary's messages, each of which the local workspace must accept."""
        messages = self.run(day, go).messages.values()
        sent = (validation.content({"text": one.text, "blocks": one.blocks}) for one in messages)
        return [visible_text.words(content["blocks"], str) for content in sent]

    def summary(self, day=MONDAY, go=True):
        (words,) = self.pages(day, go)
        return words
