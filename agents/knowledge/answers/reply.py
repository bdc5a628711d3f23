"""The tool by which a model hands in its answer, and what code makes of that."""

from pydantic import BaseModel, Field

from agents.base import Failure
from agents.interfaces.lookup import ListRecords
from agents.knowledge.answers import lists
from agents.knowledge.answers.lists import MOST_LISTED
from agents.knowledge.answers.plain import Body, section
from agents.knowledge.answers.reading import Reading
from agents.knowledge.answers.statements import missing, stated, unsupported
from agents.records.answer import STATED
from agents.text import clipped, counted
from agents.tools import Finished, Misuse

STATEMENTS, CITED, LISTS, COUNTS = 6, 4, 4, 12
MAX_REMARK = 300

IN_PART = "I found an answer to only part of that."
UNCHANGED = "Nothing has been changed."


class Statement(BaseModel):
    text: str
    sources: list[int]


class AnswerReply(BaseModel):
    """Reply to the person, and end your turn. With every part empty, they are told that the record has no
    answer.
    """

    statements: list[Statement] = []
    lists: list[ListRecords] = Field(
        [], description=f"Queries whose total and records code shows, {MOST_LISTED} to a page."
    )
    counts: list[ListRecords] = Field([], description="Queries whose total alone code shows.")
    waiting_for_me: bool = Field(
        False, description="Show their open actions, and the cards that wait for them."
    )
    ask_back: str = Field("", description="One short question, if you can't tell what they mean.")
    cannot: str = Field("", description="Why what they ask for can't be done here, and what they can do.")
    complete: bool = Field(True, description="False if some part of the question is left unanswered.")


class Replying:
    """Checks a reply. One that says more than its sources goes back once, and is then cut down."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._sent_back = reading, False

    def finish(self, reply: AnswerReply) -> Finished[Body]:
        reading = self._reading
        with reading.noting_refusals():
            drawn = [
                *(lists.waiting(reading) if reply.waiting_for_me else ()),
                *([lists.counts(reading, reply.counts[:COUNTS])] if reply.counts else ()),
                *(one for query in reply.lists[:LISTS] for one in lists.with_minor(reading, query)),
            ]
        remark = self._remark(reply)
        offered = [(one.text, reading.cited(one.sources)[:CITED]) for one in reply.statements]
        faults = {n: found for n, one in enumerate(offered, 1) if (found := unsupported(*one))}
        if faults and not self._sent_back:
            self._sent_back = True
            problems = "\n".join(f"Statement {n}: {'; '.join(found)}." for n, found in faults.items())
            raise Misuse(f"{problems}\nAnswer again. Cite what bears each statement out, or leave it out.")
        shown = [one for n, one in enumerate(offered, 1) if n not in faults][:STATEMENTS]
        if faults and not (shown or drawn):
            raise Failure("Claude's answer said things that its sources do not, so I am not showing it.")
        cited = [source for _, some in shown for source in some]
        sections = [
            *section(STATED, (stated(*one) for one in shown)),
            *section("Since then", (one.quoted for one in reading.since(cited))),
            *drawn,
        ]
        cut = len(shown) + len(faults) < len(offered) or reply.lists[LISTS:] or reply.counts[COUNTS:]
        lead = remark or (IN_PART if sections and (cut or not reply.complete) else "")
        dropped = f"Left out {counted(len(faults), 'statement')} that the sources did not bear out."
        quotes = [one.quoted for one in cited]
        return Finished(Body(lead, sections, quotes, [dropped] * bool(faults), bool(reply.ask_back)))

    def _remark(self, reply: AnswerReply) -> str:
        """Return the words that cite no source. Whatever a refusal claims, code adds that nothing changed."""
        words = [clipped(one, MAX_REMARK) for one in (reply.cannot, reply.ask_back)]
        if absent := missing(" ".join(words), " · ".join(self._reading.texts)):
            raise Misuse(f"Nothing that you were given has {', '.join(absent)}. Answer again without that.")
        return " ".join(filter(None, (words[0], UNCHANGED if words[0] else "", words[1])))
