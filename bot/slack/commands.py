"""The slash commands. Only whoever typed one sees its answer."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from slack_bolt import Ack, App

from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack import run_actions, trials
from bot.slack.api import Payload
from bot.slack.blocks import Message
from bot.slack.feature import SlackFeature
from bot.slack.help_text import help_message
from bot.slack.modal_opening import open_modal
from bot.slack.overview import overview
from bot.slack.private_replies import replying_privately
from bot.slack.services import SlackServices
from bot.store import runs

COMMAND = "/countersign"


@dataclass(frozen=True)
class Command:
    """One use of a slash command."""

    name: str
    """As it was typed: `/countersign`, or a short command."""
    channel: str
    user: str
    trigger: str
    text: str
    """The words that are still to be read, as text and never as markup."""

    def shift(self) -> tuple[str, Self]:
        """Return the first word, and the command without it."""
        first = next(iter(self.text.split()), "")
        return first, replace(self, text=self.text.removeprefix(first).strip())


@dataclass(frozen=True)
class ShortCommand:
    """`/VERB`, which is short for `/countersign VERB`. Both exist, since another app may own the first."""

    name: str
    description: str
    usage_hint: str


def short_commands(features: Iterable[SlackFeature]) -> list[ShortCommand]:
    return [command for feature in features for command in feature.short_commands]


def listen(app: App, services: SlackServices) -> None:
    names = [COMMAND, *(short.name for short in short_commands(services.features))]
    verbs = SHARED_VERBS | {
        verb: serve for feature in services.features for verb, serve in feature.verbs.items()
    }
    direct_verbs = {"help", *(verb for feature in services.features for verb in feature.direct_verbs)}

    @app.command(re.compile(f"^({'|'.join(names)})$"))
    def on_command(ack: Ack, command: Payload) -> None:
        with replying_privately(services.api, command) as respond:
            verb, rest = _parse(command).shift()
            if not (serve := verbs.get(verb.lower())):
                raise Refused(f"I don't know “{verb}”. {COMMAND} help lists what I do know.")
            if runs.is_direct(rest.channel) and verb.lower() not in direct_verbs:
                raise Refused("That is about one channel, so type it there. In my messages, just ask me.")
            if reply := serve(services, rest):
                respond(reply)
        ack()


def _parse(body: Payload) -> Command:
    verb = "" if body["command"] == COMMAND else body["command"].removeprefix("/")
    text = f"{verb} {b.unescape(body.get('text', ''))}".strip() or "help"
    return Command(body["command"], body["channel_id"], body["user_id"], body["trigger_id"], text)


def _help(services: SlackServices, _: Command) -> Message:
    return help_message(services)


def _status(services: SlackServices, command: Command) -> Message:
    return overview(services, services.service(command.user, command.channel))


def _run(services: SlackServices, command: Command) -> Message | None:
    """Run one agent alone: as its feature says, or else on pasted text."""
    agent, rest = command.shift()
    for feature in services.features:
        if feature.run_agent and (reply := feature.run_agent(services, agent.lower(), rest)):
            return reply
    service = services.service(command.user, command.channel)
    if rest.text:
        trials.try_agent(services, service, command.trigger, agent, rest.text)
    else:
        form = partial(trials.form, services, service, agent)
        open_modal(services.api, command.trigger, form)
    return None


def _forget(services: SlackServices, command: Command) -> Message:
    name, rest = command.shift()
    if not name:
        return _forget_menu(services, command.channel)
    if rest.text:
        raise Refused(f"Name one meeting at a time, as in {COMMAND} forget MTG-001.")
    for feature in services.features:
        if feature.check_forget:
            feature.check_forget(services, command.channel, name.upper())
    with services.engine.database.read() as session:
        run = runs.of_subject(session, command.channel, name.upper())
    if run is None:
        raise Refused(f"This channel has no meeting {name}. {COMMAND} forget lists the latest.")
    return b.notice(run_actions.forget(services.service(command.user, command.channel), run))


def _forget_menu(services: SlackServices, channel: str) -> Message:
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


SHARED_VERBS: dict[str, Callable[[SlackServices, Command], Message | None]] = {
    "help": _help,
    "status": _status,
    "run": _run,
    "forget": _forget,
}
