"""Listeners for the modals that change a run, or start one."""

from collections.abc import Callable
from functools import partial

from slack_bolt import App

from bot.engine import amend, control
from bot.engine.decide import Seen, existing, explain
from bot.slack import blocks as b
from bot.slack import forms
from bot.slack.commands import try_agent
from bot.slack.desk import Desk
from bot.slack.forms import Values
from bot.slack.home import view as home
from bot.slack.home.sight import require_member
from bot.slack.submitting import Submission, on_submit
from bot.store.tables import RunRow

Handler = Callable[[Desk, RunRow, str, list[str], Values], None]


def listen(app: App, desk: Desk) -> None:
    def on_a_run(handle: Handler, form: Submission) -> None:
        at_home = form.value[0] == home.MARK
        run_id, *value = form.value[at_home:]
        run = desk.run(int(run_id))
        if at_home:
            require_member(desk, form.user, run.channel)
        desk.roster.require_approver(form.user, run.channel)
        handle(desk, run, form.user, value, form.values)
        desk.painter.answer(run.id)
        if at_home:
            home.show(desk, form.user, home.Outcome(b.notice(SAVED.get(handle, "Saved.")).blocks))

    def trial(form: Submission) -> None:
        agent, text = form.values["agent"] or "", form.values["text"] or ""
        try_agent(desk, form.view, form.value[0], form.user, agent, text)

    for callback, handle in HANDLERS.items():
        on_submit(app, desk.api, callback, partial(on_a_run, handle))
    on_submit(app, desk.api, "trial", trial)


def _edit(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    seen = Seen(*value)
    with desk.engine.view(run.id) as rows:
        record = rows.read(existing(rows, seen.name))
    amend.edit(desk.engine, run.id, seen, forms.changes(record, values, desk.roster, run.channel), user)


def _explain(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    explain(desk.engine, run.id, Seen(*value), values["reason"] or "", user)


def _add(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    try:
        amend.add(desk.engine, run.id, values["kind"] or "", values["text"] or "", values["said"] or "", user)
    except amend.NotSaid as why:
        raise forms.Invalid("said", str(why)) from None


def _again(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    control.again(desk.engine, run.id, int(values.get("step") or value[0]), user, values["note"] or "")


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
