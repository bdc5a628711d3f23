"""The body of a card, drawn the same way for every kind of record. Its buttons are in card_controls.py."""

from collections.abc import Collection, Sequence

from agents.records import Cite, Fact, Person, Section
from agents.records.transcript import Evidence, Line, credited, masked_quotes
from agents.text import clock, day
from bot.engine.card_views import CardView
from bot.engine.relations import CardRelation
from bot.engine.run import Check, Run
from bot.slack import blocks as b
from bot.slack.blocks import Block

QUOTES_SHOWN = 3
RELATIONS_SHOWN = 3


def body(run: Run, card_view: CardView, said: Collection[str] = ()) -> Block:
    """Draw what the record says, with its evidence, related records and warnings.

    `said` are the warnings that its message gives once, for all its cards.
    """
    card, row = card_view.card, card_view.row
    title = row.name
    if isinstance(card_view.record, Check) and row.step_id:
        title = run.title(run.attempts[row.step_id])
    labels = (row.name, *card.labels) if card.title else card.labels
    if card.hide_if_rejected and row.state == "rejected":
        return b.rich(statement(card.title or title, labels, ""))
    parts = [statement(card.title or title, labels, card.text)]
    parts += [part for section in card.sections for part in titled_list(section)]
    parts += [*points(card.points), *facts(card.facts)]
    if card.code.strip():
        parts.append(b.code(b.clip(card.code, 2500)))
    parts += [quote(evidence) for evidence in masked_quotes(card_view.record.evidence)[:QUOTES_SHOWN]]
    parts += relations(card_view)
    if place := run.places.get(row.name):
        where = b.link(place.url, place.key) if place.url else b.words(b.clip(place.key, 300))
        status = b.words(f"  ·  {place.status}" if place.status else "")
        parts.append(b.paragraph(b.words("📍 "), where, status))
    return b.rich(*parts, *warnings(card_view, said))


def statement(title: str, labels: Sequence[str], text: str) -> Block:
    after = "".join(f"  ·  {label}" for label in labels)
    return b.paragraph(b.words(title, "bold"), b.words(f"{after}\n{text}" if text else after))


def points(texts: Sequence[str]) -> list[Block]:
    return [b.bullets([b.paragraph(b.words(text)) for text in texts if text])] if texts else []


def facts(labelled: Sequence[tuple[str, str | Person]]) -> list[Block]:
    return [b.paragraph(b.words(f"{label}: ", "bold"), _inline(value)) for label, value in labelled]


def quote(evidence: Evidence, length: int = 400) -> Block:
    source = attribution(evidence)
    return b.quote(b.words(f"“{b.clip(evidence.quote, length)}”"), b.words(f" — {source}", "italic"))


def relations(card_view: CardView) -> list[Block]:
    parts = [part for relation in card_view.relations[:RELATIONS_SHOWN] for part in _relation(relation)]
    if more := card_view.relations[RELATIONS_SHOWN:]:
        parts.append(b.paragraph(b.words(b.clip(", ".join(f"{r.label} {r.other}" for r in more), 400))))
    return parts


def warnings(card_view: CardView, said: Collection[str] = ()) -> list[Block]:
    return [b.paragraph(b.words(f"⚠️ {one}", "italic")) for one in card_view.warnings if one not in said]


def attribution(words: Evidence | Line) -> str:
    line = words.line if isinstance(words, Evidence) else words.n
    return f"{credited(words)}, {f'line {line}' if words.start is None else clock(words.start)}"


def titled_list(section: Section) -> list[Block]:
    more: list[Fact] = [(f"and {section.more} more",)] if section.more else []
    items = [line(fact) for fact in (*section.facts, *more)]
    return [b.paragraph(b.words(section.title, "bold")), b.bullets(items)]


def line(fact: Fact) -> Block:
    return b.paragraph(*map(_inline, fact))


def _inline(value: str | Person | Cite) -> Block:
    if isinstance(value, Cite):
        return b.link(value.url, value.label) if value.url else b.words(value.label)
    if isinstance(value, Person):
        return b.user(value.user) if value.user else b.words(value.name)
    return b.words(value)


def _relation(relation: CardRelation) -> list[Block]:
    text = f": {b.clip(relation.text, 400)}" if relation.text else ""
    label = b.paragraph(
        b.words(f"{relation.label} {relation.other}", "bold"), b.words(f" ({day(relation.held)}){text}")
    )
    return [label, *map(quote, relation.evidence)]
