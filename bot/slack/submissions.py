"""Listeners for the modals that change a run, or start one."""

from collections.abc import Callable
from functools import partial

from slack_bolt import App

from bot.engine import amend, control
from bot.engine.card_views import Seen, existing
from bot.engine.decide import explain
from bot.engine.editable import NotSaid
from bot.slack import blocks as b
from bot.slack import edit_form, forms
from bot.slack.forms import Values
from bot.slack.home import view as home
from bot.slack.home.visibility import require_member
from bot.slack.services import SlackServices
from bot.slack.submitting import Submission, on_submit
from bot.slack.trials import try_agent
from bot.store.tables import RunRow

Handler = Callable[[SlackServices, RunRow, str, list[str], Values], None]


def listen(app: App, services: SlackServices) -> None:
    def on_a_run(handle: Handler, form: Submission) -> None:
        at_home = form.value[0] == home.MARK
        run_id, *value = form.value[at_home:]
        run = services.run(int(run_id))
        if at_home:
            require_member(services, form.user, run.channel)
        services.members.require_approver(form.user, run.channel)
        handle(services, run, form.user, value, form.values)
        services.message_sync.answer(run.id)
        if at_home:
            home.show(services, form.user, home.Outcome(b.notice(SAVED.get(handle, "Saved.")).blocks))

    def trial(form: Submission) -> None:
        agent, text = form.values["agent"] or "", form.values["text"] or ""
        try_agent(services, services.service(form.user, form.value[0]), form.view, agent, text)

    for callback, handle in HANDLERS.items():
        on_submit(app, services.api, callback, partial(on_a_run, handle))
    on_submit(app, services.api, "trial", trial)


def _edit(services: SlackServices, run: RunRow, user: str, value: list[str], values: Values) -> None:
    seen = Seen(*value)
    with services.engine.view(run.id) as rows:
        record = rows.read(existing(rows, seen.name))
    amend.edit(
        services.engine, run.id, seen, edit_form.changes(record, values, services.members, run.channel), user
    )


def _explain(services: SlackServices, run: RunRow, user: str, value: list[str], values: Values) -> None:
    explain(services.engine, run.id, Seen(*value), values["reason"] or "", user)


def _add(services: SlackServices, run: RunRow, user: str, value: list[str], values: Values) -> None:
    try:
        amend.add(
            services.engine, run.id, values["kind"] or "", values["text"] or "", values["said"] or "", user
        )
    except NotSaid as why:
        raise forms.Invalid("said", str(why)) from None


def _again(services: SlackServices, run: RunRow, user: str, value: list[str], values: Values) -> None:
    control.again(services.engine, run.id, int(values.get("step") or value[0]), user, values["note"] or "")


HANDLERS: dict[str, Handler] = {
    "edit": _edit,
    "explain": _explain,
    "add": _add,
    "redo": _again,
    "answer": _again,
}
SAVED: dict[Handler, str] = {
    _edit: "✏️ Your edit is saved. A card that has changed needs approving.",
    _explain: "✏️ Your reason is saved.",
    _again: "⏳ Sent. The step is running again.",
}
