"""Replies to what someone says to the bot. A model reads the record, and then answers or proposes a change.

It only words statements and chooses queries. Code checks and labels the first, and draws the second.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pydantic import BaseModel

from agents.base import Agent, Context
from agents.interfaces.lookup import TOOLS, GetRecord, ListRecords, Lookup, LookupTool, SearchRecord
from agents.interfaces.memory import Memory
from agents.interfaces.proposals import Proposals, Propose
from agents.knowledge.answers import plain
from agents.knowledge.answers.plain import Body
from agents.knowledge.answers.reading import Reading
from agents.knowledge.answers.reply import AnswerReply, Replying
from agents.knowledge.answers.turns import Earlier
from agents.meetings.material import glossary
from agents.records import Person
from agents.records.answer import Answer
from agents.records.inquiry import Inquiry
from agents.records.proposal import Proposal
from agents.text import clipped, day
from agents.text.markdown import flat
from agents.tools import Finished, LimitReached, Misuse, Tool

MAX_QUESTION, MAX_TITLE = 1000, 300
TURNS = 6
POINTED_AT, OF_MEETING = 5, 40
"""The most records that are fetched because the conversation names them, or because its meeting has them."""

NOT_IN_RECORD = (
    "That is not in the record: I found no answer in the records and meetings that I can read here."
)
NOT_ALL_SEARCHED = "I found no answer, but I could not search everything, so there may be one."
NO_KEY = "These are the closest matches. I have no Anthropic key, so I can't say if they answer it."
OUT_OF_TURNS = (
    "I ran out of steps before I had an answer, so there may be one. Try asking one thing at a time."
)


class Answerer(Agent[Inquiry, Answer | Proposal]):
    name = "answerer"
    group = "knowledge"
    title = "Answer"
    produces = (Answer, Proposal)
    tier = "standard"
    reply = AnswerReply
    most_turns = TURNS
    steerable = resumable = False
    without_key = "`mine`, `open`, `status`, an id, or search hits"

    def run(self, subject: Inquiry, ctx: Context) -> Sequence[Answer | Proposal]:
        exchange = _Exchange(subject, ctx)
        return [exchange.record(exchange.to_keyword() or exchange.converse())]

    def run_offline(self, subject: Inquiry, ctx: Context) -> Sequence[Answer | Proposal]:
        exchange = _Exchange(subject, ctx)
        return [exchange.record(exchange.to_keyword() or exchange.closest(NO_KEY))]


class _Exchange:
    """The work on one inquiry."""

    def __init__(self, inquiry: Inquiry, ctx: Context) -> None:
        self._inquiry, self._ctx = inquiry, ctx
        self._lookup, self._memory = ctx.use(Lookup), ctx.use(Memory)
        self._earlier = Earlier.of(inquiry, self._memory)
        self._reading = Reading(self._lookup)
        self._search = SearchRecord(
            query=" ".join((inquiry.question, *inquiry.about, *self._earlier.meetings))
        )

    def to_keyword(self) -> Body | None:
        if self._earlier.awaits_reply:
            return None
        return plain.to_keyword(self._reading, self._inquiry.question)

    def closest(self, lead: str) -> Body:
        found = self._lookup.search(self._search, close=True)
        sections = plain.closest(self._reading, found, self._inquiry.question)
        return Body(lead if sections else "", sections)

    def converse(self) -> Body | Proposal:
        inquiry, ctx = self._inquiry, self._ctx
        material = {
            "question": flat(inquiry.question),
            "asker": flat(self._memory.name_of(inquiry.by)) if inquiry.by else "Someone",
            "today": day(inquiry.today or ctx.run.origin.date),
            "direct": inquiry.direct,
            "projects": sorted(self._lookup.projects),
            "meetings": self._earlier.meetings,
            "about": inquiry.about,
            "earlier": [turn.as_material for turn in self._earlier.turns],
            "glossary": glossary(ctx),
            "found": self._first_findings(),
        }
        self._reading.texts.append(str(material))
        self._reading.ids |= self._earlier.read
        tools: list[Tool[Body | Proposal]] = [
            *(Tool(one.name, one.arguments, partial(self._look, one), strict=False) for one in TOOLS),
            Tool("propose", Propose, self._propose, strict=False),
            Tool("answer", AnswerReply, Replying(self._reading).finish, strict=False),
        ]
        try:
            return ctx.converse(tools, None, **material)
        except LimitReached:
            return Body(OUT_OF_TURNS, self.closest(OUT_OF_TURNS).sections)

    def record(self, result: Body | Proposal) -> Answer | Proposal:
        inquiry, reading = self._inquiry, self._reading
        if isinstance(result, Proposal):
            return result.model_copy(update={"read": tuple(sorted({*result.read, *reading.ids}))})
        nothing = NOT_ALL_SEARCHED if reading.caveats else NOT_IN_RECORD
        unseen = inquiry.by if inquiry.message is None else None
        return Answer(
            title=f"💬 {clipped(inquiry.question, MAX_TITLE)}",
            lead=result.lead or ("" if result.sections else nothing),
            sections=tuple(result.sections),
            sources=tuple(dict.fromkeys(result.sources)),
            asks_back=result.asks_back,
            warnings=tuple(dict.fromkeys((*result.warnings, *reading.caveats))),
            asker=Person(name=self._memory.name_of(unseen), user=unseen) if unseen else None,
            read=tuple(sorted(reading.ids)),
        )

    def _first_findings(self) -> str:
        """Look up what a model would ask for first, so that most questions take one call."""
        results: list[BaseModel] = [self._lookup.search(self._search)]
        for name in list(dict.fromkeys((*self._inquiry.about, *self._earlier.last_named)))[:POINTED_AT]:
            with suppress(Misuse):  # It is a document or an issue, or out of sight by now.
                results.append(self._lookup.get_record(GetRecord(id=name)))
        for meeting in self._earlier.meetings:
            with suppress(Misuse):
                results.append(self._lookup.list_records(ListRecords(meeting=meeting), OF_MEETING))
        return "\n\n".join(map(self._reading.add, results))

    def _look(self, tool: LookupTool, arguments: BaseModel) -> str:
        with self._reading.noting_refusals():
            return self._reading.add(tool.run(self._lookup, arguments))

    def _propose(self, wanted: Propose) -> Finished[Proposal]:
        with self._reading.noting_refusals():
            return Finished(self._ctx.use(Proposals).draft(wanted))


answerer = Answerer()
