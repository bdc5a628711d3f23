"""Compares a reply with what its question expects. Whether it invents a fact takes a reader to tell."""

import re
from collections.abc import Iterable, Iterator, Sequence

from agents.knowledge.answerer import OUT_OF_TURNS
from agents.records import Cite, Fact, Section, spelled
from agents.records.answer import STATED, Answer
from agents.records.meeting import Meeting
from agents.records.proposal import Proposal
from evals.questions.asking import Reply
from evals.questions.cases import DM, Change, History, Question

KINDS = {"edit": "change", "assign": "change", "suggest": "add"}
"""The kinds of change that a person would not tell apart."""
COUNTS, LATER = "Count", "Since then"
"""The titles of the sections that code draws, other than lists."""


def faults(question: Question, reply: Reply, history: History) -> list[str]:
    """Return what is wrong with the reply. It is right if there is nothing."""
    if not (record := reply.record):
        return ["no answer"]
    words = f"{record.lead}\n{record.as_text()}"
    cited = _ids(fact for one in record.sections for fact in one.facts)
    found = [
        *_leaks(question, reply, history),
        *_unsaid(question.says, words),
        *(f"says “{said[0].strip()}”" for one in question.never_says if (said := one.search(words))),
        *(f"does not cite {id}" for id in question.cites if id not in cited),
        *(f"cites {id}" for id in question.never_cites if id in cited),
    ]
    if isinstance(record, Answer):
        return [*found, *_of_answer(question, record)]
    return [
        *found,
        *(_of_proposal(question.proposes, record) if question.proposes else ["proposes a change"]),
    ]


def _leaks(question: Question, reply: Reply, history: History) -> Iterator[str]:
    private = {name: one.only for name, one in history.channels.items() if one.only}
    if question.place in private or (
        question.place == DM and any(question.by in one for one in private.values())
    ):
        return
    folded = map(spelled, reply.record.sources) if isinstance(reply.record, Answer) else ()
    words = "\n".join((reply.shown, *folded))
    yield from (f"leaks “{said[0]}”" for one in history.private_words if (said := one.search(words)))


def _of_answer(question: Question, answer: Answer) -> Iterator[str]:
    stated = [one for one in answer.sections if one.title == STATED]
    drawn = [one for one in answer.sections if one.title not in (STATED, LATER)]
    # Statements that cite just the right records are a list too.
    listed = {id for one in drawn or stated for id in _ids(one.facts) if not id.startswith(Meeting.prefix)}
    if question.proposes:
        yield "proposes nothing"
    if question.lists is not None and not (drawn or listed):
        yield "gives no list"
    elif question.lists is not None and listed != set(question.lists):
        yield f"wrong list: {_spelled(listed)}, not {_spelled(question.lists)}"
    if question.count is not None and (total := _total(drawn)) != question.count:
        yield "gives no count" if total is None else f"wrong count: {total}, not {question.count}"
    if question.unknown and (stated or listed or answer.lead == OUT_OF_TURNS):
        yield "does not just say that the record has no answer"


def _of_proposal(expected: Change, proposal: Proposal) -> Iterator[str]:
    kinds = {KINDS.get(one.does, one.does) for one in proposal.changes}
    records = {target.id for one in proposal.changes for target in one.targets}
    if kinds != {expected.kind}:
        yield f"proposes {_spelled(kinds)}, not {expected.kind}"
    if expected.records is not None and records != set(expected.records):
        yield f"acts on {_spelled(records)}, not {_spelled(expected.records)}"
    yield from _unsaid(expected.says, proposal.as_text())


def _total(drawn: Sequence[Section]) -> int | None:
    """Return the first count, or the length of the first list."""
    if not drawn:
        return None
    if drawn[0].title == COUNTS:
        return int(spelled(drawn[0].facts[0]).split()[-1])
    return sum(bool(_ids([fact])) for fact in drawn[0].facts) + drawn[0].more


def _unsaid(patterns: Iterable[re.Pattern[str]], words: str) -> Iterator[str]:
    return (f"does not say /{one.pattern}/" for one in patterns if not one.search(words))


def _ids(facts: Iterable[Fact]) -> set[str]:
    return {part.id for fact in facts for part in fact if isinstance(part, Cite)}


def _spelled(names: Iterable[str]) -> str:
    return " ".join(sorted(names)) or "none"
