"""The buttons and forms that any run can have, whichever feature it belongs to."""

from functools import partial

from agents.records import Weight
from agents.text import counted
from bot.engine.card_views import CardViews, existing_record
from bot.service import AlreadyDecided, Permission, SeenCard, Service
from bot.slack import edit_form, listings, modals
from bot.slack.blocks import Block
from bot.slack.interactions import (
    Button,
    Form,
    ListingButton,
    ModalButton,
    RunButton,
    RunClick,
    RunForm,
    RunSubmission,
)
from bot.slack.layouts import ASIDE
from bot.store.tables import RunRow, Verdict

APPROVE, VIEW = Permission.APPROVE, Permission.VIEW


def forget(service: Service, run: RunRow) -> str:
    """Forget a run, and return what to tell the person."""
    kept = counted(service.forget(run), "approved record stays", "approved records stay")
    upload = " The file is still in Slack until its uploader deletes it." if run.file else ""
    return f"Its transcript and drafts are erased. {kept}.{upload}"


def _verdict(verdict: Verdict, as_new: bool = False) -> RunButton:
    return RunButton(APPROVE, lambda c: c.service.decide(c.run, c.seen, verdict, as_new), shows_card=True)


def _approve_the_rest(click: RunClick) -> None:
    seen = [SeenCard(*pair) for pair in zip(click.value[::2], click.value[1::2], strict=True)]
    refusals, own = click.service.approve_the_rest(click.run, seen), (click.service.user, "approved")
    # A double click finds the cards approved by the same person, which is no news.
    if news := [
        str(one) for one in refusals if not (isinstance(one, AlreadyDecided) and (one.by, one.verdict) == own)
    ]:
        click.reply(f"I approved {len(seen) - len(news)} of {len(seen)}. {' '.join(news)}")


def _press_button(click: RunClick) -> None:
    name, shown, *label = click.value
    click.service.press_button(click.run, SeenCard(name, shown), " ".join(label))
    click.reply(f"Working on that for {name}. Its card will be in this thread.")


def _retry(click: RunClick, insist: bool = False) -> None:
    click.service.retry(click.run, int(click.value[0]), insist=insist)


def _waive(click: RunClick) -> None:
    click.service.waive(click.run, int(click.value[0]))


def _weight(weight: Weight) -> RunButton:
    return RunButton(APPROVE, lambda c: c.service.weigh(c.run, c.seen, weight), shows_card=True)


def _context(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        return modals.context(run, CardViews(run).of(existing_record(run, click.value[0])))


def _redo_form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        return modals.redo(run, int(click.value[0]) if click.value else None)


def _answer_form(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        return modals.answer(run, int(click.value[0]))


def _reason_form(click: RunClick) -> Block:
    return modals.reason(click.service.get(click.run, click.seen), click.service.user)


def _edit_form(click: RunClick) -> Block:
    card_view = click.service.get(click.run, click.seen)
    record = card_view.record
    for feature in click.services.features:
        if feature.before_edit:
            record = feature.before_edit(click, record)
    return modals.edit(card_view, record)


def _save_edit(form: RunSubmission) -> None:
    seen = SeenCard(*form.value)
    with form.service.view(form.run) as run:
        record = run.read(existing_record(run, seen.name))
    changes = edit_form.changes(record, form.values, form.services.members, form.run.channel)
    form.service.edit(form.run, seen, changes)
    for feature in form.services.features:
        if feature.after_edit:
            feature.after_edit(form, seen.name)


def _save_reason(form: RunSubmission) -> None:
    form.service.explain(form.run, SeenCard(*form.value), form.values["reason"] or "")


def _retry_with_note(form: RunSubmission) -> None:
    form.service.retry(form.run, int(form.values.get("step") or form.value[0]), form.values["note"] or "")


BUTTONS: dict[str, Button] = {
    "approve": _verdict("approved"),
    "apart": _verdict("approved", as_new=True),
    "reject": _verdict("rejected"),
    "reopen": _verdict("reopened"),
    "skip": _weight("minor"),
    "key": _weight("key"),
    "rest": RunButton(APPROVE, _approve_the_rest),
    "ask": RunButton(APPROVE, _press_button),
    "restore": RunButton(APPROVE, lambda c: c.service.restore(c.run, c.value[0])),
    "again": RunButton(APPROVE, _retry, "⏳ The step is running again."),
    "insist": RunButton(APPROVE, partial(_retry, insist=True), "⏳ It is being sent."),
    "waive": RunButton(APPROVE, _waive, "⏳ It is being handed over as it is."),
    "cancel": RunButton(APPROVE, lambda c: c.service.cancel(c.run), "⏸️ Cancelled. Resume is in its thread."),
    "resume": RunButton(APPROVE, lambda c: c.service.resume(c.run, *c.value), "⏳ Started."),
    # Its uploader need not be an approver.
    "forget": RunButton(VIEW, lambda c: c.reply(forget(c.service, c.run))),
    "context": ModalButton(VIEW, _context),
    "document": ModalButton(VIEW, lambda c: modals.document(c.service.get(c.run, c.value[0]))),
    listings.OPEN: ListingButton(),
    ASIDE: ListingButton((ASIDE, 0)),
    "edit": ModalButton(APPROVE, _edit_form),
    "explain": ModalButton(APPROVE, _reason_form, shows_card=True),
    "redo": ModalButton(APPROVE, _redo_form),
    "answer": ModalButton(APPROVE, _answer_form),
}
FORMS: dict[str, Form] = {
    "edit": RunForm(APPROVE, _save_edit, "✏️ Your edit is saved. New words need approving."),
    "explain": RunForm(APPROVE, _save_reason, "✏️ Your reason is saved."),
    "redo": RunForm(APPROVE, _retry_with_note, "⏳ Sent. The step is running again."),
    "answer": RunForm(APPROVE, _retry_with_note, "⏳ Sent. The step is running again."),
}
