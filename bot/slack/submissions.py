"""Listeners for submitted modals. A refusal keeps the modal open, so that nothing typed is lost."""

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError
from slack_bolt import Ack, App

from bot.engine import amend, control
from bot.engine.decide import Seen, existing, explain
from bot.slack import forms
from bot.slack.clicks import explanation
from bot.slack.commands import try_agent
from bot.slack.desk import Desk
from bot.slack.forms import Values
from bot.store.tables import RunRow

Handler = Callable[[Desk, RunRow, str, list[str], Values], None]


def listen(app: App, desk: Desk) -> None:
    def on_submit(ack: Ack, body: dict[str, Any], view: dict[str, Any]) -> None:
        user, values = body["user"]["id"], forms.submitted(view)
        target, *value = view["private_metadata"].split()
        try:
            if view["callback_id"] == "trial":
                try_agent(desk, view["id"], target, user, values["agent"] or "", values["text"] or "")
            else:
                run = desk.run(int(target))
                desk.roster.require_approver(user, run.channel)
                HANDLERS[view["callback_id"]](desk, run, user, value, values)
                desk.painter.answer(run.id)
        except Exception as error:
            ack(response_action="errors", errors=_errors(error, values))
        else:
            ack()

    for callback in (*HANDLERS, "trial"):
        app.view(callback)(on_submit)


def _errors(error: Exception, values: Values) -> dict[str, str]:
    """Slack shows an error only under a field."""
    usual = "text" if "text" in values else next(iter(values))
    if isinstance(error, ValidationError):
        named = {str(e["loc"][0]) if e["loc"] else usual: e["msg"] for e in error.errors()}
        return {name if name in values else usual: f"{text}." for name, text in named.items()}
    return {"said" if isinstance(error, amend.NotSaid) else usual: explanation(error)}


def _edit(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    seen = Seen(*value)
    with desk.engine.view(run.id) as rows:
        record = rows.read(existing(rows, seen.name))
    amend.edit(desk.engine, run.id, seen, forms.changes(record, values, desk.roster, run.channel), user)


def _explain(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    explain(desk.engine, run.id, Seen(*value), values["reason"] or "", user)


def _add(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    amend.add(desk.engine, run.id, values["kind"] or "", values["text"] or "", values["said"] or "", user)


def _again(desk: Desk, run: RunRow, user: str, value: list[str], values: Values) -> None:
    control.again(desk.engine, run.id, int(values.get("step") or value[0]), user, values["note"] or "")


HANDLERS: dict[str, Handler] = {
    "edit": _edit,
    "explain": _explain,
    "add": _add,
    "redo": _again,
    "answer": _again,
}
