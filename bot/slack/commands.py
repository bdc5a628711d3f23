"""The slash commands. Their answers are seen only by whoever typed them.

Another app may own `/ship` or `/standup`, so `/countersign` does all that they do.
"""

import datetime as dt
import re
from functools import partial
from typing import Any

from slack_bolt import Ack, App
from sqlalchemy import select

from agents.knowledge.answerer import answerer
from agents.knowledge.decision_logger import Discussion
from agents.records.board import Board
from agents.records.experiments import OpenDecision, Opening
from agents.records.meeting import Meeting, describe
from agents.records.task import Task
from bot import transcripts
from bot.engine import control
from bot.engine.routing import AnyAgent, agents_in
from bot.engine.run import Refused
from bot.features.ask import slack as asking
from bot.features.digests import slack as rhythm
from bot.features.digests.schedules import BRIEFING, DIGEST
from bot.features.experiments import slack as experiments
from bot.features.prompts import slack as prompts
from bot.features.pulls import slack as pulls
from bot.features.ship import slack as shipping
from bot.features.standups.slack import listeners as standups
from bot.features.tracing import slack as why
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.answering import replying
from bot.slack.blocks import Block, Message
from bot.slack.guide import manual
from bot.slack.opening import open_modal
from bot.slack.overview import overview
from bot.slack.services import SlackServices
from bot.store import runs
from bot.store.tables import RecordRow, RunRow

COMMAND = "/countersign"
FROM_TEXT = (Meeting, Discussion, Task)


def listen(app: App, services: SlackServices) -> None:
    @app.command(re.compile(f"^({COMMAND}|{shipping.COMMAND}|{standups.COMMAND})$"))
    def on_command(ack: Ack, command: dict[str, Any]) -> None:
        with replying(services.api, command) as tell:
            if reply := _serve(services, command):
                tell(reply)
        ack()


def _words(command: dict[str, Any]) -> str:
    """What was typed, as text and never as markup. `/ship X` is short for `/countersign ship X`."""
    verb = "" if command["command"] == COMMAND else command["command"].removeprefix("/")
    return f"{verb} {b.unescape(command.get('text', ''))}".strip() or "help"


def _serve(services: SlackServices, command: dict[str, Any]) -> Message | None:
    channel, user, trigger = command["channel_id"], command["user_id"], command["trigger_id"]
    typed = _words(command)
    verb, *rest = typed.split(maxsplit=2)
    after_verb = typed.removeprefix(verb).strip()
    if wanted := pulls.request(services.engine.routing, typed):
        return pulls.serve(services, command, *wanted)
    match verb.lower(), rest:
        case "help", _:
            return manual(offline=services.engine.claude is None)
        case "status", _:
            return overview(services, channel, user)
        case "ship", _:
            services.require_runner(channel, user)
            shipping.request(services, trigger, channel, user, after_verb)
        case (("standup" | "stand-up"), _):
            return standups.serve(services, command, after_verb)
        case "why", _:
            return _why(services, channel, user, " ".join(after_verb.split()))
        case "run", [name, *_] if name.lower() in _reports(services):
            return _why(services, channel, user, "")
        case (("prompts" | "prompt"), _):
            services.require_runner(channel, user)
            return prompts.listing(services, channel)
        case "schedule", _:
            open_modal(services.api, trigger, partial(rhythm.form, services, channel, user))
        case "run", [name, *words] if name.lower() in rhythm.CHOICES:
            return rhythm.on_demand(services, trigger, channel, user, name.lower(), " ".join(words))
        case "ask", _:
            return asking.request(services, trigger, channel, user, after_verb)
        case "run", [name, *words] if name.lower() == answerer.name:
            return asking.request(services, trigger, channel, user, " ".join(words))
        case "digest", words:
            return rhythm.on_demand(services, trigger, channel, user, DIGEST, " ".join(words))
        case (("brief" | "briefing"), words):
            return rhythm.on_demand(services, trigger, channel, user, BRIEFING, " ".join(words))
        case (("experiment" | "experiments"), words):
            return experiments.on_command(services, trigger, channel, user, " ".join(words))
        case "forget", []:
            return _forgettable(services, channel)
        case "forget", [name]:
            with services.engine.database.read() as session:
                run = runs.of_subject(session, channel, name.upper())
                kind = session.scalar(select(RecordRow.kind).filter_by(name=name.upper()))
            if (run and kind == Opening.kind) or name.upper().startswith(f"{OpenDecision.prefix}-"):
                raise Refused(
                    "A decision by experiment can't be forgotten. Use Withdraw on its card instead."
                )
            if run is None:
                raise Refused(f"This channel has no meeting {name}. {COMMAND} forget lists the latest.")
            return b.notice(services.forget(run, user))
        case "forget", _:
            raise Refused(f"Name one meeting at a time, as in {COMMAND} forget MTG-001.")
        case "run", [agent, text]:
            try_agent(services, trigger, channel, user, agent, text)
        case "run", _:
            open_modal(services.api, trigger, partial(_trial, services, channel, user, *rest))
        case _:
            raise Refused(f"I don't know “{verb}”. {COMMAND} help lists what I do know.")
    return None


def _reports(services: SlackServices) -> list[str]:
    return [agent.name for agent in agents_in(services.engine.routing.route(Board.kind))]


def _why(services: SlackServices, channel: str, user: str, words: str) -> Message:
    services.require_presence(channel)
    return why.why(services, channel, user, words) if words else why.overview(services, channel, user)


def _trial(services: SlackServices, channel: str, user: str, name: str | None = None) -> Block:
    chosen, routing = name and _agent(services, name).name, services.engine.routing
    services.require_runner(channel, user)
    offered = [one for one in routing.agents.values() if routing.starts_from(one) in FROM_TEXT]
    return modals.trial(channel, offered, chosen)


def try_agent(services: SlackServices, origin: str, channel: str, user: str, name: str, text: str) -> None:
    agent = _agent(services, name)
    services.require_runner(channel, user)
    kind = services.engine.routing.starts_from(agent)
    if kind is Task:
        shipping.request(services, origin, channel, user, text, only=agent.name)
        return
    try:
        transcript = transcripts.read(text.encode(), asked=True)
    except transcripts.Unreadable as why:
        raise Refused(str(why)) from None
    today = dt.datetime.now(services.members.users.get(user).zone).date()
    meeting = describe(transcript, "Pasted text", "", today)
    if kind is Discussion:
        meeting = Discussion(**dict(meeting), chosen=tuple(line.n for line in transcript.lines))
    row = RunRow(origin=f"trial {origin}", channel=channel, started_by=user, state="active")
    control.start_once(services.engine, row, meeting, transcript, only=agent)


def _agent(services: SlackServices, name: str) -> AnyAgent:
    """One that can be tried on pasted text."""
    routing = services.engine.routing
    if not (agent := routing.agents.get(name.lower())):
        raise Refused(f"There is no agent called “{name}”. There are: {', '.join(routing.agents)}.")
    if routing.starts_from(agent) is Board:
        raise Refused(f"{agent.name} reports on the whole project, and takes no text. Use {COMMAND} why.")
    if routing.starts_from(agent) not in FROM_TEXT:
        raise Refused(f"{agent.name} can't run alone. It follows: {', '.join(routing.triggers(agent))}.")
    return agent


def _forgettable(services: SlackServices, channel: str) -> Message:
    with services.engine.database.read() as session:
        recent = runs.recent(session, [channel], 10)
    if not recent:
        raise Refused("This channel has no meeting to forget.")
    blocks = [b.section(b.ours(f"Choose a meeting, or name an older one: `{COMMAND} forget MTG-001`."))]
    for run_id in recent:
        with services.engine.view(run_id) as run:
            name, title = run.subject.name, b.clip(run.read(run.subject).card().text, 200)
        warning = f"This erases the transcript of {name} and all its drafts, for good. Approved records stay."
        erase = b.button("Forget", "forget", run_id, style="danger", confirm=warning)
        blocks.append(b.section(b.plain(f"{name}  ·  {title}"), erase))
    return Message("Choose a meeting to forget.", blocks)
