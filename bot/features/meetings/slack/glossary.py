"""The glossary in Slack: the offer that follows an edit, a meeting's form, and `/countersign glossary`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from agents.records.minutes import Minutes
from agents.text import counted
from bot.engine.card_views import CardView
from bot.engine.editable import require_not_forgotten
from bot.engine.run import Run
from bot.features.meetings import glossary
from bot.features.meetings.glossary import Term
from bot.service import Permission, SeenCard, Service
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block, Message
from bot.slack.commands import Command
from bot.slack.forms import CHECKBOX_LIMIT, checkboxes, field, ticked
from bot.slack.interactions import RunClick, RunSubmission, Submission
from bot.slack.modal_opening import open_modal
from bot.slack.private_replies import confirm_saved
from bot.slack.services import SlackServices

TITLE, ACTION, CHANNEL_FORM = "Glossary", "glossary", "channel_glossary"
ABOUT = "Claude is told of these terms in this channel's meetings."
EMPTY = "This channel's glossary is empty. Correct a misheard term under Edit, and I will offer to keep it."
WORDS_BEFORE = 5
MAX_OFFERS, MAX_CARDS = 20, 200


def button(run: Run) -> Block:
    count = len(glossary.offered(run))
    return b.button(f"{TITLE} ({count} new)" if count else TITLE, ACTION, run.row.id)


def offer(form: RunSubmission, name: str) -> None:
    """Privately offer the terms that an edit of this record has corrected."""
    with form.service.view(form.run) as run:
        terms = glossary.offered(run, only=name)[:MAX_OFFERS]
    if terms:
        text = f"You corrected {', '.join(map(_label, terms))}. Keep that for this channel's meetings?"
        blocks = [b.section(b.plain(text)), *b.actions(b.button("Add to glossary", ACTION, form.run.id))]
        confirm_saved(form.services.api, form.run.channel, form.service.user, Message(text, blocks))


def form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        new = glossary.offered(require_not_forgotten(run))[:MAX_OFFERS]
        wanted = [*new, *glossary.terms(run.session, run.row.channel, run.row.id)]
        cards = {
            f"{view.row.name} {view.shown}": _card_label(view, wanted)
            for view in glossary.correctable(run, wanted)
        }
        kept = glossary.terms(run.session, run.row.channel)
    fields = [
        *_fields("add", "Add to the glossary", {term.key: _label(term) for term in new}, chosen=True),
        *_fields("cards", "Correct these cards too", dict(list(cards.items())[:MAX_CARDS]), chosen=True),
        *_removal_fields(kept),
    ]
    return _modal(ACTION, click.run.id, fields)


def save(form: RunSubmission) -> None:
    add, remove, cards = (ticked(form.values, name) for name in ("add", "remove", "cards"))
    glossary.update(form.service, form.run, add, remove, [SeenCard(*card.split()) for card in cards])


def command(services: SlackServices, command: Command) -> Message | None:
    service = services.service(command.user, command.channel)
    return open_modal(services.api, command.trigger, partial(_channel_form, service))


def _channel_form(service: Service) -> Block:
    service.require(Permission.VIEW)
    with service.engine.database.read() as session:
        kept = glossary.terms(session, service.channel)
    return _modal(CHANNEL_FORM, service.channel, list(_removal_fields(kept)))


def save_channel_form(form: Submission) -> None:
    if keys := ticked(form.values, "remove"):
        glossary.remove_terms(form.service, keys)
        removed = f"Removed {counted(len(keys), 'term')} from the glossary."
        confirm_saved(form.services.api, form.service.channel, form.service.user, removed)


def _modal(callback: str, target: object, fields: Sequence[Block]) -> Block:
    if not fields:
        return modals.modal(TITLE, b.notice(EMPTY).blocks)
    return modals.form(TITLE, "Save", callback, (target,), [b.context(b.plain(ABOUT)), *fields])


def _removal_fields(terms: Sequence[Term]) -> Iterator[Block]:
    return _fields("remove", "In the glossary: tick to remove", {one.key: _label(one) for one in terms})


def _fields(name: str, label: str, options: Mapping[str, str], chosen: bool = False) -> Iterator[Block]:
    for first in range(0, len(options), CHECKBOX_LIMIT):
        some = dict(list(options.items())[first : first + CHECKBOX_LIMIT])
        boxes = checkboxes(some, some if chosen else ())
        yield field(f"{name}.{first}", "More" if first else label, boxes, optional=True)


def _label(term: Term) -> str:
    return f"“{term.heard}” to “{term.meant}”"


def _card_label(view: CardView, wanted: Sequence[Term]) -> str:
    """Return the corrected statement from just before its first change, as a box shows only a few words."""
    if isinstance(view.record, Minutes):
        return "The summary"
    old, new = view.card.text.split(), glossary.respelled(view.card.text, wanted).split()
    first = next((place for place, (was, now) in enumerate(zip(old, new, strict=False)) if was != now), 0)
    return " ".join(["…", *new[first - WORDS_BEFORE :]] if first > WORDS_BEFORE else new)
