"""Answers a question from the record. A model words the statements, and code checks and labels each."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Self

from pydantic import BaseModel

from agents.base import Agent, Context, Failure
from agents.interfaces.activity import Activity
from agents.interfaces.memory import Memory
from agents.interfaces.search import Found, Search, without_borrowed_words
from agents.meetings.material import glossary
from agents.records import Card, Fact, Person, Section, joined
from agents.records.bulletin import Bulletin
from agents.records.inquiry import Inquiry
from agents.records.minutes import Minutes
from agents.reports.sources import SAID, DocumentSource, LineSource, RecordSource, Source, Sources
from agents.reports.work import known_as
from agents.text import clipped, clock, counted, day, terms
from agents.text.figures import unsaid
from agents.text.markdown import flat

MAX_QUESTION = 1000
STATEMENTS, CITED = 6, 4
MAX_STATEMENT, MAX_QUOTE, MAX_TITLE = 500, 240, 300
RECORD_HITS, PASSAGE_HITS = 5, 3

NOT_IN_RECORD = "That is not in the record: I found no answer in approved records or this channel's meetings."
NOT_ALL_SEARCHED = "I found no answer, but I could not search everything, so there may be one."
IN_PART = "I found an answer to only part of that."
ERASED = "This answer drew on a meeting that has been forgotten, and is erased. Ask again for a new one."

_ID = r"(?i)\b[a-z][a-z0-9]+-\d+\b"


class Answer(Bulletin, frozen=True):
    kind = "answer"
    prefix = "ANS"
    plural = "Answers"

    asker: Person | None = None
    read: tuple[str, ...] = ()
    """The ids of all its sources, cited or not, since a model may repeat whatever it has read."""

    @property
    def on_card(self) -> int:
        return 2 * STATEMENTS

    def card(self) -> Card:
        return replace(super().card(), facts=(("Asked by", self.asker),) if self.asker else ())

    @property
    def draws_on(self) -> Collection[str]:
        return self.read

    def without(self, erased: Collection[str]) -> Self:
        return self.model_copy(update={"lead": ERASED, "sections": (), "warnings": (), "read": ()})


class Statement(BaseModel):
    text: str
    sources: list[int]


class AnswerReply(BaseModel):
    statements: list[Statement]
    complete: bool


class Answerer(Agent[Inquiry, Answer]):
    name = "answerer"
    group = "knowledge"
    title = "Answer"
    produces = (Answer,)
    tier = "standard"
    reply = AnswerReply
    without_key = "search hits"

    def run(self, subject: Inquiry, ctx: Context) -> Sequence[Answer]:
        earlier, meetings = _thread(subject, ctx)
        found = ctx.use(Search).find(" ".join((subject.question, *earlier, *meetings)))
        sources = Sources(found, ctx.use(Memory))
        if not sources.all:
            return [_answer(subject, found, sources, ctx)]
        reply = ctx.ask(
            AnswerReply,
            question=flat(subject.question),
            earlier=[flat(question) for question in earlier],
            meetings=meetings,
            today=day(ctx.run.origin.date),
            glossary=glossary(ctx),
            **sources.numbered(),
        )
        offered = [(one.text, sources.cited(one.sources)[:CITED]) for one in reply.statements]
        sound = [(text, cited) for text, cited in offered if _is_supported(text, cited)]
        if offered and not sound:
            raise Failure("Claude's answer said things that its sources do not, so I am not showing it.")
        shown = sound[:STATEMENTS]
        cited = [source for _, some in shown for source in some]
        later = _later_records(cited, sources)
        sections = (
            *_section("Answer", [_stated(text, some, ctx) for text, some in shown]),
            *_section("Since then", [_quoted(one, ctx) for one in later]),
            *_section("Sources", list(_listed(cited, ctx))),
        )
        lead = "" if reply.complete and shown == sound else IN_PART
        answer = _answer(subject, found, sources, ctx, lead, sections)
        if dropped := len(offered) - len(sound):
            warning = f"Left out {counted(dropped, 'statement')} that the sources did not bear out."
            answer = answer.model_copy(update={"warnings": (warning, *answer.warnings)})
        return [answer]

    def run_offline(self, subject: Inquiry, ctx: Context) -> Sequence[Answer]:
        found = ctx.use(Search).find(" ".join((subject.question, *_thread(subject, ctx)[1])), close=True)
        sources = Sources(found, ctx.use(Memory))
        records = sources.hits[:RECORD_HITS]
        lines = [_best_line(one, subject.question) for one in sources.passages[:PASSAGE_HITS]]
        written = [some[0] for some in sources.excerpts[:PASSAGE_HITS]]
        later = _later_records([*records, *written, *lines], sources)
        sections = (
            *_section("Records", [_quoted(one, ctx) for one in records]),
            *_section("In documents", [_quoted(one, ctx) for one in written]),
            *_section("In meetings", list(dict.fromkeys(_quoted(one, ctx) for one in lines))),
            *_section("Since then", [_quoted(one, ctx) for one in later]),
        )
        lead = "These are the closest matches. I have no Anthropic key, so I can't say if they answer it."
        return [_answer(subject, found, sources, ctx, lead, sections)]


def _thread(subject: Inquiry, ctx: Context) -> tuple[list[str], list[str]]:
    """Return the questions that came before this one, and the ids of the meetings that it was asked under."""
    entries = [entry for name in subject.follows if (entry := ctx.use(Memory).entry(name))]
    questions = [entry.record.question for entry in entries if isinstance(entry.record, Inquiry)]
    return questions, [entry.id for entry in entries if not isinstance(entry.record, Inquiry)]


def _answer(
    subject: Inquiry,
    found: Found,
    sources: Sources,
    ctx: Context,
    lead: str = "",
    sections: tuple[Section, ...] = (),
) -> Answer:
    nothing = NOT_ALL_SEARCHED if found.exact_only or found.behind else NOT_IN_RECORD
    return Answer(
        title=f"💬 {clipped(subject.question, MAX_TITLE)}",
        lead=lead if sections else nothing,
        sections=sections,
        warnings=tuple(_caveats(found)),
        asker=Person(name=ctx.use(Memory).name_of(subject.by), user=subject.by) if subject.by else None,
        read=sources.ids,
    )


def _caveats(found: Found) -> Iterator[str]:
    for entry in found.unapproved:
        fate = "has not been approved" if entry.state == "draft" else f"was {entry.state}"
        yield f"{known_as(entry)} {fate}, so it is not on record."
    if found.exact_only:
        yield f"Only exact terms were searched. {clipped(found.exact_only, 400)}"
    if found.behind:
        yield "Some records or meetings are not yet indexed, and may have been missed. Ask again later."


def _is_supported(text: str, cited: Sequence[Source]) -> bool:
    """Return whether every id, quotation and figure in a statement is in a source that it cites."""
    if not (cited and 0 < len(text.strip()) <= MAX_STATEMENT):
        return False
    words = " · ".join(source.words for source in cited)
    held = [one for one in cited if not isinstance(one, DocumentSource)]
    known = terms.folded(" ".join((words, *(one.heading for one in cited), *(one.origin.id for one in held))))
    # A transcript writes RFC-9110 as RFC9110 or RFC 9110.
    spellings = (name.replace("-", "[- ]?") for name in re.findall(_ID, terms.folded(text)))
    if not all(re.search(rf"\b{one}\b", known) for one in spellings):
        return False
    if any(phrase.strip(".,") not in known for phrase in terms.quoted(text)):
        return False
    # A meeting's date may be given as a date, but bears out no other figure.
    for date in {source.date for source in held}:
        month, nth = rf"{date:%b}[a-z]*\.?", rf"\b{date.day}(?:st|nd|rd|th)?\b"
        text = re.sub(rf"{date}|(?:{nth} (?:of )?{month}|{month} {nth})(?:,? {date.year})?", "", text)
    speakers = " · ".join(one.line.speaker or "" for one in cited if isinstance(one, LineSource))
    return not unsaid(
        re.sub(_ID, "", unicodedata.normalize("NFKC", text)), re.sub(_ID, "", f"{words} · {speakers}")
    )


def _stated(text: str, cited: Sequence[Source], ctx: Context) -> Fact:
    records = [one for one in cited if isinstance(one, RecordSource)]
    lines = [one for one in cited if isinstance(one, LineSource)]
    written = [one for one in cited if isinstance(one, DocumentSource)]
    # A line that adds nothing to the record which quotes it would make that read as unapproved.
    unedited = [one for one in records if not one.entry.provenance.editor]
    quotes = {(one.origin.id, quote.line) for one in unedited for quote in one.entry.record.evidence}
    others = [one for one in lines if one.turned_down or (one.origin.id, one.line.n) not in quotes]
    if _is_supported(text, [*records, *written, *others]):
        lines = others
    parts: list[Fact] = [(ctx.use(Activity).cite(one.entry), _in_brackets(one.marks)) for one in records]
    parts += [(one.excerpt.cite, _in_brackets(one.fates)) for one in written]
    for origin in dict.fromkeys(one.origin for one in lines):
        marks = [mark for one in lines if one.origin == origin for mark in one.marks]
        meeting = ctx.use(Activity).cite(origin).model_copy(update={"label": origin.id})
        parts.append((meeting, _in_brackets([mark for mark in marks if records or written or mark != SAID])))
    cites = joined(", ", parts)
    prefix = _document_prefix(written, alone=not (records or lines)) + _status_prefix(records, lines)
    return f"{prefix}{clipped(text, MAX_STATEMENT)} — ", *cites


def _document_prefix(written: Sequence[DocumentSource], alone: bool) -> str:
    """Return the words that say that a statement rests on a document, which nobody approved in Slack."""
    if not written:
        return ""
    what = "the team's documents" if all(one.stands for one in written) else "a document that is out of date"
    return f"From {what}: " if alone else f"Partly from {what}. "


def _status_prefix(records: Sequence[RecordSource], lines: Sequence[LineSource]) -> str:
    """Return the words that say how far a statement is approved.

    They go first, so that nobody misses them.
    """
    # Approving minutes approves none of the items in them, and a rejected one may be out of sight.
    minutes = [one for one in records if isinstance(one.entry.record, Minutes)]
    records = [one for one in records if one not in minutes]
    stands = any(one.stands for one in records)
    behind = [record for one in lines for record in one.records]
    upheld = any(one.stands for one in behind)
    if any(one.turned_down for one in lines):
        return "Partly turned down: " if stands or upheld else "Said, but turned down: "
    if minutes and (stands or not records):
        overtaken = any(one.overtaken for one in minutes)
        return "From minutes that no longer all stand: " if overtaken else "From the minutes: "
    if stands:
        return "Partly only said: " if lines else ""
    if records or (behind and not upheld):
        return "No longer current: "
    return f"{SAID.capitalize()}: " if lines else ""


def _quoted(source: Source, ctx: Context) -> Fact:
    if isinstance(source, DocumentSource):
        return (
            source.excerpt.cite,
            f"{_in_brackets(source.marks)}: “{clipped(source.excerpt.text, MAX_QUOTE)}”",
        )
    when = f", {day(source.date)}{_in_brackets(source.marks)}"
    if isinstance(source, RecordSource):
        card = without_borrowed_words(source.entry.record).card()
        return ctx.use(Activity).cite(source.entry), f"{when}: {clipped(card.text or card.title, MAX_QUOTE)}"
    return ctx.use(Activity).cite(source.origin), f"{when}: {_said(source)}"


def _said(source: LineSource) -> str:
    start = source.line.start
    where = f"line {source.line.n}" if start is None else clock(start)
    speaker = clipped(source.line.speaker or "Unknown speaker", 60)
    return f"“{clipped(source.words, MAX_QUOTE)}” — {speaker}, {where}"


def _listed(cited: Sequence[Source], ctx: Context) -> Iterator[Fact]:
    """Yield each source once. Lines that follow one another name their meeting and its marks only once."""
    previous = None
    for fact, source in {_quoted(one, ctx): one for one in cited}.items():
        heading = (source.origin, source.marks) if isinstance(source, LineSource) else None
        yield (_said(source),) if isinstance(source, LineSource) and heading == previous else fact
        previous = heading


def _later_records(shown: Sequence[Source], sources: Sources) -> list[RecordSource]:
    there = {one.entry.id for one in shown if isinstance(one, RecordSource)}
    names = dict.fromkeys(name for one in shown for name in one.later_ids if name not in there)
    return [sources.records[name] for name in names if name in sources.records]


def _best_line(passage: Sequence[LineSource], question: str) -> LineSource:
    """Return the line that has the most of the question in it, or else the nearest in meaning."""
    asked, phrases = set(terms.asked_for(question)), terms.quoted(question)

    def match(one: LineSource) -> tuple[float, ...]:
        shared = asked & terms.found_by(one.words)
        whole = sum(phrase in terms.folded(one.words) for phrase in phrases)
        return whole, sum(map(terms.is_code, shared)), one.likeness + len(shared) / 10

    return max(passage, key=match)


def _in_brackets(marks: Sequence[str]) -> str:
    return f" ({'; '.join(dict.fromkeys(marks))})" if marks else ""


def _section(title: str, facts: Sequence[Fact]) -> tuple[Section, ...]:
    return (Section(title=title, facts=tuple(facts)),) if facts else ()


answerer = Answerer()
