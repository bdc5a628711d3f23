"""How an answer reads: its statements first, and the words that they cite behind a button."""

from collections.abc import Sequence

from agents.records.answer import STATED, Answer
from bot.engine.card_views import CardView
from bot.slack import blocks as b
from bot.slack import cards
from bot.slack.blocks import Block


def body(card_view: CardView, answer: Answer) -> Block:
    """Draw an answer. It repeats the question only if no message shows that."""
    card = card_view.card
    parts = [b.paragraph(b.words(card.title, "bold"))] if answer.asker else []
    parts += [cards.line(fact) for one in card.sections if one.title == STATED for fact in one.facts]
    parts += [b.paragraph(b.words(card.text))] if card.text else []
    parts += [part for one in card.sections if one.title != STATED for part in cards.titled_list(one)]
    return b.rich(*parts, *cards.facts(card.facts), *cards.warnings(card_view))


def sources(card_views: Sequence[CardView]) -> list[Block]:
    answers = (view.record for view in card_views if isinstance(view.record, Answer))
    quoted = [b.rich(cards.line(fact)) for answer in answers for fact in answer.sources]
    return quoted or [b.section(b.plain("This answer no longer has any sources."))]
