"""The slash commands. Their answers are seen only by whoever typed them.

Another app may own `/ship` or `/standup`, so `/countersign` does all that they do.
"""

import datetime as dt
import re
from functools import partial
from typing import Any

from slack_bolt import Ack, App
from sqlalchemy import select

from agents.experiments.records import OpenDecision, Opening
from agents.knowledge.answerer import answerer
from agents.knowledge.decision_logger import Discussion
from agents.meeting import Meeting, describe
from agents.project.board import Board
from agents.ship.task import Task
from bot import transcripts
from bot.engine import control
from bot.engine.project.rhythm import BRIEFING, DIGEST
from bot.engine.run import Refused
from bot.routing import AnyAgent, agents_in
from bot.slack import asking, experiments, modals, prompts, pulls, rhythm, shipping, why
from bot.slack import blocks as b
from bot.slack.answering import replying
from bot.slack.blocks import Block, Message
from bot.slack.desk import Desk
from bot.slack.guide import manual
from bot.slack.opening import open_modal
from bot.slack.overview import overview
from bot.slack.standups import listeners as standups
from bot.store import runs
from bot.store.tables import RecordRow, RunRow

COMMAND = "/countersign"
FROM_TEXT = (Meeting, Discussion, Task)


def listen(app: App, desk: Desk) -> None:
    @app.command(re.compile(f"^({COMMAND}|{shipping.COMMAND}|{standups.COMMAND})$"))
    def on_command(ack: Ack, command: dict[str, Any]) -> None:
        with replying(desk.api, command) as tell:
            if reply := _serve(desk, command):
                tell(reply)
        ack()


def _words(command: dict[str, Any]) -> str:
    """What was typed, as text and never as markup. `/ship X` is short for `/countersign ship X`."""
    verb = "" if command["command"] == COMMAND else command["command"].removeprefix("/")
    return f"{verb} {b.unescape(command.get('text', ''))}".strip() or "help"


def _serve(desk: Desk, command: dict[str, Any]) -> Message | None:
    channel, user, trigger = command["channel_id"], command["user_id"], command["trigger_id"]
    typed = _words(command)
    verb, *rest = typed.split(maxsplit=2)
    after_verb = typed.removeprefix(verb).strip()
    if wanted := pulls.request(desk.engine.routing, typed):
        return pulls.serve(desk, command, *wanted)
    match verb.lower(), rest:
        case "help", _:
            return manual(offline=desk.engine.claude is None)
        case "status", _:
            return overview(desk, channel, user)
        case "ship", _:
            desk.require_runner(channel, user)
            shipping.request(desk, trigger, channel, user, after_verb)
        case (("standup" | "stand-up"), _):
            return standups.serve(desk, command, after_verb)
        case "why", _:
            return _why(desk, channel, user, " ".join(after_verb.split()))
        case "run", [name, *_] if name.lower() in _reports(desk):
            return _why(desk, channel, user, "")
        case (("prompts" | "prompt"), _):
            desk.require_runner(channel, user)
            return prompts.listing(desk, channel)
        case "schedule", _:
            open_modal(desk.api, trigger, partial(rhythm.form, desk, channel, user))
        case "run", [name, *words] if name.lower() in rhythm.CHOICES:
            return rhythm.on_demand(desk, trigger, channel, user, name.lower(), " ".join(words))
        case "ask", _:
            return asking.request(desk, trigger, channel, user, after_verb)
        case "run", [name, *words] if name.lower() == answerer.name:
            return asking.request(desk, trigger, channel, user, " ".join(words))
        case "digest", words:
            return rhythm.on_demand(desk, trigger, channel, user, DIGEST, " ".join(words))
        case (("brief" | "briefing"), words):
            return rhythm.on_demand(desk, trigger, channel, user, BRIEFING, " ".join(words))
        case (("experiment" | "experiments"), words):
            return experiments.on_command(desk, trigger, channel, user, " ".join(words))
        case "forget", []:
            return _forgettable(desk, channel)
        case "forget", [name]:
            with desk.engine.database.read() as session:
                run = runs.of_subject(session, channel, name.upper())
                kind = session.scalar(select(RecordRow.kind).filter_by(name=name.upper()))
            if (run and kind == Opening.kind) or name.upper().startswith(f"{OpenDecision.prefix}-"):
                raise Refused(
                    "A decision by experiment can't be forgotten. Use Withdraw on its card instead."
                )
            if run is None:
                raise Refused(f"This channel has no meeting {name}. {COMMAND} forget lists the latest.")
            return b.notice(desk.forget(run, user))
        case "forget", _:
            raise Refused(f"Name one meeting at a time, as in {COMMAND} forget MTG-001.")
        case "run", [agent, text]:
            try_agent(desk, trigger, channel, user, agent, text)
        case "run", _:
            open_modal(desk.api, trigger, partial(_trial, desk, channel, user, *rest))
        case _:
            raise Refused(f"I don't know “{verb}”. {COMMAND} help lists what I do know.")
    return None


def _reports(desk: Desk) -> list[str]:
    return [agent.name for agent in agents_in(desk.engine.routing.route(Board.kind))]


def _why(desk: Desk, channel: str, user: str, words: str) -> Message:
    desk.require_presence(channel)
    return why.why(desk, channel, user, words) if words else why.overview(desk, channel, user)


def _trial(desk: Desk, channel: str, user: str, name: str | None = None) -> Block:
    chosen, routing = name and _agent(desk, name).name, desk.engine.routing
    desk.require_runner(channel, user)
    offered = [one for one in routing.agents.values() if routing.starts_from(one) in FROM_TEXT]
    return modals.trial(channel, offered, chosen)


def try_agent(desk: Desk, origin: str, channel: str, user: str, name: str, text: str) -> None:
    agent = _agent(desk, name)
    desk.require_runner(channel, user)
    kind = desk.engine.routing.starts_from(agent)
    if kind is Task:
        shipping.request(desk, origin, channel, user, text, only=agent.name)
        return
    try:
        transcript = transcripts.read(text.encode(), asked=True)
    except transcripts.Unreadable as why:
        raise Refused(str(why)) from None
    today = dt.datetime.now(desk.roster.users.get(user).zone).date()
    meeting = describe(transcript, "Pasted text", "", today)
    if kind is Discussion:
        meeting = Discussion(**dict(meeting), chosen=tuple(line.n for line in transcript.lines))
    row = RunRow(origin=f"trial {origin}", channel=channel, started_by=user, state="active")
    control.start_once(desk.engine, row, meeting, transcript, only=agent)


def _agent(desk: Desk, name: str) -> AnyAgent:
    """One that can be tried on pasted text."""
    routing = desk.engine.routing
    if not (agent := routing.agents.get(name.lower())):
        raise Refused(f"There is no agent called “{name}”. There are: {', '.join(routing.agents)}.")
    if routing.starts_from(agent) is Board:
        raise Refused(f"{agent.name} reports on the whole project, and takes no text. Use {COMMAND} why.")
    if routing.starts_from(agent) not in FROM_TEXT:
        raise Refused(f"{agent.name} can't run alone. It follows: {', '.join(routing.triggers(agent))}.")
    return agent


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
