"""The `/countersign` command. Its answers are seen only by whoever typed it."""

import datetime as dt
from contextlib import suppress
from typing import Any

from slack_bolt import Ack, App
from sqlalchemy.exc import IntegrityError

from agents.meeting import describe
from agents.ship.task import Task
from bot import transcripts
from bot.engine import control
from bot.engine.run import Refused
from bot.routing import AnyAgent
from bot.slack import blocks as b
from bot.slack import modals, shipping
from bot.slack.blocks import Message
from bot.slack.clicks import explanation
from bot.slack.desk import Desk
from bot.slack.guide import manual
from bot.slack.overview import recent_runs
from bot.store import runs
from bot.store.tables import RunRow

COMMAND = "/countersign"


def listen(app: App, desk: Desk) -> None:
    @app.command(COMMAND)
    def on_command(ack: Ack, command: dict[str, Any]) -> None:
        try:
            reply = _serve(desk, command)
        except Exception as error:
            reply = b.notice(explanation(error))
        ack(text=reply.text, blocks=reply.blocks) if reply else ack()

    @app.command(shipping.COMMAND)
    def on_ship(ack: Ack, command: dict[str, Any]) -> None:
        channel, user = command["channel_id"], command["user_id"]
        try:
            _may_run(desk, channel, user)
            shipping.request(desk, command["trigger_id"], channel, user, b.unescape(command.get("text", "")))
        except Exception as error:
            refusal = b.notice(explanation(error))
            ack(text=refusal.text, blocks=refusal.blocks)
        else:
            ack()


def _serve(desk: Desk, command: dict[str, Any]) -> Message | None:
    channel, user, trigger = command["channel_id"], command["user_id"], command["trigger_id"]
    verb, *rest = b.unescape(command.get("text", "")).split(maxsplit=2) or ["help"]
    match verb.lower(), rest:
        case "help", _:
            return manual(offline=desk.engine.claude is None)
        case "status", _:
            return Message("This channel's runs", recent_runs(desk, [channel]))
        case "forget", []:
            return _forgettable(desk, channel)
        case "forget", [name]:
            with desk.engine.database.read() as session:
                run = runs.of_subject(session, channel, name.upper())
            if run is None:
                raise Refused(f"This channel has no meeting {name}. {COMMAND} forget lists the latest.")
            return b.notice(desk.forget(run, user))
        case "forget", _:
            raise Refused(f"Name one meeting at a time, as in {COMMAND} forget MTG-001.")
        case "run", [agent, text]:
            try_agent(desk, trigger, channel, user, agent, text)
        case "run", _:
            chosen = _agent(desk, rest[0]).name if rest else None
            _may_run(desk, channel, user)
            routing = desk.engine.routing
            view = modals.trial(
                channel, [a for a in routing.agents.values() if routing.starts_from(a)], chosen
            )
            desk.api.call("views.open", trigger_id=trigger, view=view)
        case _:
            raise Refused(f"I don't know “{verb}”. I know help, status, run and forget.")
    return None


def try_agent(desk: Desk, origin: str, channel: str, user: str, name: str, text: str) -> None:
    agent = _agent(desk, name)
    _may_run(desk, channel, user)
    if desk.engine.routing.starts_from(agent) is Task:
        shipping.request(desk, origin, channel, user, text, only=agent.name)
        return
    try:
        transcript = transcripts.read(text.encode(), asked=True)
    except transcripts.Unreadable as why:
        raise Refused(str(why)) from None
    today = dt.datetime.now(desk.roster.users.get(user).zone).date()
    meeting = describe(transcript, "Pasted text", "", today)
    row = RunRow(origin=f"trial {origin}", channel=channel, started_by=user, state="active")
    with suppress(IntegrityError):  # Slack delivered it twice.
        control.start(desk.engine, row, meeting, transcript, only=agent)


def _agent(desk: Desk, name: str) -> AnyAgent:
    agents = desk.engine.routing.agents
    if name.lower() not in agents:
        raise Refused(f"There is no agent called “{name}”. There are: {', '.join(agents)}.")
    if not desk.engine.routing.starts_from(agents[name.lower()]):
        raise Refused(f"{name} works on an approved plan, so it runs only as part of /ship.")
    return agents[name.lower()]


def _may_run(desk: Desk, channel: str, user: str) -> None:
    desk.require_presence(channel)
    desk.roster.require_approver(user, channel)


def _forgettable(desk: Desk, channel: str) -> Message:
    with desk.engine.database.read() as session:
        recent = runs.recent(session, [channel], 10)
    if not recent:
        raise Refused("This channel has no meeting to forget.")
    blocks = [b.section(b.ours(f"Choose a meeting, or name an older one: `{COMMAND} forget MTG-001`."))]
    for run_id in recent:
        with desk.engine.view(run_id) as run:
            name, title = run.subject.name, b.clip(run.read(run.subject).card().text, 200)
        warning = f"This erases the transcript of {name} and all its drafts, for good. Approved records stay."
        erase = b.button("Forget", "forget", run_id, style="danger", confirm=warning)
        blocks.append(b.section(b.plain(f"{name}  ·  {title}"), erase))
    return Message("Choose a meeting to forget.", blocks)
