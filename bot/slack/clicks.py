"""Listeners for buttons and pickers. Every click gets an answer: a changed message, a modal, or a reason."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from slack_bolt import Ack, App

from agents.interfaces.memory import named_outside_slack
from agents.records import Ref
from bot.engine import amend, control, privacy
from bot.engine.card_views import Beaten, CardView, CardViews, Outdated, Seen, as_seen, existing
from bot.engine.decide import approve_the_rest, ask_for, decide
from bot.engine.run import Refused, Run
from bot.events.requests import Replan
from bot.features.meetings import done
from bot.features.meetings.layout import add_form
from bot.features.ship import slack
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block, Message
from bot.slack.home import view as home
from bot.slack.home.visibility import require_member, require_reader
from bot.slack.modal_opening import TITLE, open_modal
from bot.slack.private_replies import Reply, replying_privately, reporting_errors, thread_in_view
from bot.slack.services import SlackServices
from bot.store.tables import RunRow, Verdict

PAST: dict[Verdict, str] = {"approved": "Approve", "rejected": "Reject", "reopened": "Reopen"}
VERDICTS = ("approve", "apart", "reject", "reopen", "explain")
OUTCOMES = {
    "done": "✅ {0} is done. Undo is under Your actions.",
    "undo": "↩️ Done is taken back from {1}.",
    "again": "⏳ The step is running again.",
    "insist": "⏳ It is being sent.",
    "install": "⏳ The dependencies are being installed.",
    "waive": "⏳ It is being handed over as it is.",
    "cancel": "⏸️ Cancelled. Resume is in its thread.",
    "resume": "⏳ Started.",
}


@dataclass(frozen=True)
class Click:
    services: SlackServices
    user: str
    run: RunRow
    value: list[str]
    """What the control carries after the run's id."""
    body: dict[str, Any]
    tell: Reply

    @property
    def seen(self) -> Seen:
        return Seen(*self.value)

    @property
    def at_home(self) -> bool:
        return _at_home(self.body)

    def card_view(self, run: Run) -> CardView:
        return as_seen(run, CardViews(run), self.seen)


def listen(app: App, services: SlackServices) -> None:
    def on_click(ack: Ack, body: dict[str, Any], action: dict[str, Any]) -> None:
        if _at_home(body):
            told: list[Block] = []
            with reporting_errors(lambda message: told.extend(message.blocks)) as tell:
                click, name = _click(services, body, action, tell)
                _serve(click, name)
            home.show(services, body["user"]["id"], home.Outcome(told) if told else _outcome(click, name))
        else:
            in_modal = reporting_errors(partial(_in_modal, services, body))
            with in_modal if "view" in body else replying_privately(services.api, body) as tell:
                _serve(*_click(services, body, action, tell))
        ack()

    # Ids must differ within a row of buttons, so one may have more after its first word.
    app.action(re.compile(f"^({'|'.join([*HANDLERS, *MODALS])})( |$)"))(on_click)

    @app.action(home.REFRESH)
    def refresh(ack: Ack, body: dict[str, Any]) -> None:
        home.show(services, body["user"]["id"])
        ack()


def _at_home(body: dict[str, Any]) -> bool:
    return bool(body.get("view", {}).get("type") == "home")


def _click(
    services: SlackServices, body: dict[str, Any], action: dict[str, Any], tell: Reply
) -> tuple[Click, str]:
    run_id, *value = (action.get("value") or action["block_id"]).split()
    click = Click(services, body["user"]["id"], services.run(int(run_id)), value, body, tell)
    return click, action["action_id"].split()[0]


def _serve(click: Click, name: str) -> None:
    if name not in MODALS:
        _require_allowed(click, name)
    if name in ("approve", "apart", "rest"):
        privacy.before_deciding(click.services.engine, click.run.id)
    try:
        if name in MODALS:
            open_modal(click.services.api, click.body["trigger_id"], partial(_modal, click, name))
        else:
            HANDLERS[name](click)
    except (Beaten, Outdated) as refusal:
        _tell_what_stands(click, refusal, name)
    finally:
        click.services.message_sync.answer(click.run.id, click.body.get("message", {}).get("ts"))


def _require_allowed(click: Click, name: str) -> None:
    if click.at_home:
        (require_reader if name in OWNING else require_member)(click.services, click.user, click.run.channel)
    if name in ACTING or name in FORMS:
        click.services.members.require_approver(click.user, click.run.channel)


def _modal(click: Click, name: str) -> Block:
    _require_allowed(click, name)
    with click.services.engine.view(click.run.id) as run:
        drawn = MODALS[name](click, run)
    if click.at_home and "private_metadata" in drawn:
        drawn["private_metadata"] = f"{home.MARK} {drawn['private_metadata']}"
    return drawn


def _outcome(click: Click, name: str) -> home.Outcome | None:
    """In a thread the changed card is the answer. On Home the card is simply gone."""
    if name in VERDICTS:
        return home.Outcome(decided=(click.run.id, click.value[0]))
    return home.Outcome(b.notice(OUTCOMES[name].format(*click.value)).blocks) if name in OUTCOMES else None


def _in_modal(services: SlackServices, body: dict[str, Any], message: Message) -> None:
    """A click inside a modal has no response URL."""
    services.api.call("views.update", view_id=body["view"]["id"], view=modals.modal(TITLE, message.blocks))


def _tell_what_stands(click: Click, refusal: Beaten | Outdated, action: str) -> None:
    if isinstance(refusal, Outdated) and click.at_home:
        click.tell(f"{refusal} Below is how things stand now.")
        return
    if isinstance(refusal, Outdated):
        with click.services.engine.view(click.run.id) as run:
            current = click.services.layouts.of(run).card(CardViews(run).of(existing(run, refusal.name)))
        lead = b.section(b.plain(f"{refusal} This is how it stands now:"))
        click.tell(Message(str(refusal), [lead, *(block for block in current if block["type"] != "actions")]))
        return
    button = PAST[refusal.verdict]
    if refusal.by == click.user and button.lower() == action.replace("apart", "approve"):
        return  # A double click, which the redrawn card answers.
    if name := named_outside_slack(refusal.by):
        click.tell(f"{refusal.name} was {refusal.verdict} by {name} just before your click. That stands.")
        return
    outcome = f"{refusal.name} was {refusal.verdict} by <@{refusal.by}> just before your click. That stands."
    click.tell(Message(str(refusal), [b.section(b.ours(outcome))]))
    if refusal.by != click.user and action in ("approve", "reject", "reopen"):
        late = f"<@{click.user}> pressed {action.title()} on {refusal.name} too late: your {button} stands."
        message = Message(f"Your {button} on {refusal.name} stands.", [b.section(b.ours(late))])
        thread = thread_in_view(click.body) if "message" in click.body else click.run.thread
        click.services.api.whisper(click.run.channel, thread, refusal.by, message)


def _decide(verdict: Verdict, click: Click, as_new: bool = False) -> None:
    decide(click.services.engine, click.run.id, click.seen, verdict, click.user, as_new)


def _approve_the_rest(click: Click) -> None:
    seen = [Seen(*pair) for pair in zip(click.value[::2], click.value[1::2], strict=True)]
    refusals = approve_the_rest(click.services.engine, click.run.id, seen, click.user)
    repeats = [r for r in refusals if isinstance(r, Beaten) and (r.by, r.verdict) == (click.user, "approved")]
    if news := [str(refusal) for refusal in refusals if refusal not in repeats]:
        click.tell(f"I approved {len(seen) - len(news)} of {len(seen)}. {' '.join(news)}")


def _again(insist: bool, click: Click) -> None:
    control.again(click.services.engine, click.run.id, int(click.value[0]), click.user, insist=insist)


def _date(click: Click) -> None:
    if not (picked := click.body["actions"][0]["selected_date"]):
        raise Refused("A meeting needs a date, so I have kept the one it had.")
    amend.set_date(click.services.engine, click.run.id, dt.date.fromisoformat(picked), click.user)


def _type(click: Click) -> None:
    if not (picked := click.body["actions"][0]["selected_option"]):
        raise Refused("A meeting needs a kind, so I have kept the one it had.")
    amend.set_type(click.services.engine, click.run.id, picked["value"], click.user)


def _restore(click: Click) -> None:
    amend.restore(click.services.engine, click.run.id, click.value[0], click.user)
    with click.services.engine.view(click.run.id) as run:
        view = modals.set_aside(run)
    click.services.api.call("views.update", view_id=click.body["view"]["id"], view=view)


def _ship(click: Click) -> None:
    slack.request(
        click.services, click.body["trigger_id"], click.run.channel, click.user, " ".join(click.value)
    )
    click.tell(f"{click.value[1]} gets a thread of its own in this channel.")


def _replan(click: Click) -> None:
    asked = Replan(run=click.run.id, thread=thread_in_view(click.body), by=click.user)
    click.services.inbox.store(f"replan {click.body['trigger_id']}", asked)
    click.tell("Reading the task again. Its new plan will wait here for approval.")


def _ask_for(click: Click) -> None:
    name, shown, *label = click.value
    ask_for(click.services.engine, click.run.id, Seen(name, shown), " ".join(label), click.user)
    click.tell(f"Working on that for {name}. Its card will be in this thread.")


def _forget(click: Click) -> None:
    click.tell(click.services.forget(click.run, click.user))


def _done(click: Click) -> None:
    name, hash = click.value
    done.mark_done(click.services.engine, click.run.id, Ref(id=name, hash=hash), click.user, _approves(click))


def _undo(click: Click) -> None:
    done.undo(click.services.engine, click.run.id, click.value[0], click.user, _approves(click))


def _approves(click: Click) -> bool:
    return click.services.members.may_approve(click.user, click.run.channel)


Handler = Callable[[Click], None]

# Guarded by a rule of its own.
FORGETTING: dict[str, Handler] = {"forget": _forget}
# An action's owner need be no approver, and may know of it from another of the project's channels.
OWNING: dict[str, Handler] = {"done": _done, "undo": _undo}
ACTING: dict[str, Handler] = {
    "approve": partial(_decide, "approved"),
    "apart": partial(_decide, "approved", as_new=True),
    "reject": partial(_decide, "rejected"),
    "reopen": partial(_decide, "reopened"),
    "rest": _approve_the_rest,
    "again": partial(_again, False),
    "insist": partial(_again, True),
    "date": _date,
    "type": _type,
    "restore": _restore,
    "ship": _ship,
    "replan": _replan,
    "ask": _ask_for,
    "install": lambda c: control.again(
        c.services.engine, c.run.id, int(c.value[0]), c.user, " ".join(c.value[1:])
    ),
    "waive": lambda c: control.waive(c.services.engine, c.run.id, int(c.value[0]), c.user),
    "cancel": lambda c: control.cancel(c.services.engine, c.run.id, c.user),
    "resume": lambda c: control.resume(c.services.engine, c.run.id, c.user, *c.value),
}
HANDLERS = FORGETTING | OWNING | ACTING

Modal = Callable[[Click, Run], Block]

# Open to whoever can see the message.
READING: dict[str, Modal] = {
    "context": lambda c, run: modals.context(run, CardViews(run).of(existing(run, c.value[0]))),
    "document": lambda c, run: modals.document(CardViews(run).of(existing(run, c.value[0]))),
    "aside": lambda _, run: modals.set_aside(run),
}
FORMS: dict[str, Modal] = {
    "edit": lambda c, run: modals.edit(c.card_view(run)),
    "explain": lambda c, run: modals.reason(c.card_view(run), c.user),
    "add": lambda c, run: add_form(run, c.value[0] if c.value else None),
    "redo": lambda c, run: modals.redo(run, int(c.value[0]) if c.value else None),
    "answer": lambda c, run: modals.answer(run, int(c.value[0])),
}
MODALS = READING | FORMS
