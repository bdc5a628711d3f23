"""What a feature adds to Slack. Each declares one `SlackFeature` as `SLACK`, and bot/app.py lists them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bot.slack.card_controls import CardHook
from bot.slack.layouts import Layout, Layouts

if TYPE_CHECKING:
    from agents.records import Record
    from bot.engine.core import Engine
    from bot.engine.run import Run
    from bot.events.handlers import Handler
    from bot.service import Service
    from bot.slack.api import Payload
    from bot.slack.blocks import Message
    from bot.slack.commands import Command, ShortCommand
    from bot.slack.home.section import HomeSection
    from bot.slack.interactions import Button, Form, RunClick, RunSubmission
    from bot.slack.parts import Parts
    from bot.slack.services import SlackServices
    from bot.slack.shortcuts import Shortcut
    from bot.slack.thread_replies import ReplyHandler
    from bot.slack.trials import Trial


@dataclass(frozen=True, kw_only=True)
class SlackFeature:
    layouts: Mapping[type[Record], Callable[[Run, Layouts], Layout]] = field(default_factory=dict)
    """How a run's thread is drawn, by the kind of its subject."""
    card_hooks: Mapping[type[Record], CardHook] = field(default_factory=dict)
    """What it changes on the cards of a kind, in any thread. Hooks apply in the order of the features."""
    direct_messages: Callable[[Layout], Parts] | None = None
    """Draws the messages of a run that go to one person each. `parts.direct` names them."""
    notices: Callable[[Engine, Run], Parts] | None = None
    """Draws messages that follow the layout's own, in any thread."""
    verbs: Mapping[str, Callable[[SlackServices, Command], Message | None]] = field(default_factory=dict)
    """What serves `/countersign VERB`. Only the sender sees the message that it returns."""
    direct_verbs: Sequence[str] = ()
    """Those of its verbs that also work in direct messages, where the viewer has no channel."""
    short_commands: Sequence[ShortCommand] = ()
    help: Mapping[int, str] = field(default_factory=dict)
    """Lines of `/countersign help`, which lists every feature's in the order of these numbers."""
    run_agent: Callable[[SlackServices, str, Command], Message | None] | None = None
    """Serves `/countersign run NAME` if the name is one of this feature's, and otherwise returns None."""
    trials: Mapping[type[Record], Callable[[SlackServices, Trial], None]] = field(default_factory=dict)
    """What runs an agent alone on pasted text, by the kind of record that the agent starts from."""
    check_forget: Callable[[SlackServices, str, str], None] | None = None
    """Is given the channel and the name in `/countersign forget NAME`, and may raise Refused."""
    before_edit: Callable[[RunClick, Record], Record] | None = None
    """Returns the record that the Edit form is drawn from, with what its open choices now suggest."""
    after_edit: Callable[[RunSubmission, str], None] | None = None
    """Is given the Edit form that has just been saved, and the id of its record."""
    buttons: Mapping[str, Button] = field(default_factory=dict)
    """By the first word of the action id."""
    forms: Mapping[str, Form] = field(default_factory=dict)
    """By callback id."""
    home: Callable[[Service], HomeSection] | None = None
    """Reads the feature's section of a person's Home. Sections come in the order of the features."""
    recent_runs: Callable[[Service], Sequence[int]] | None = None
    """Returns runs that `/countersign status` lists apart, after the channel's latest."""
    shortcuts: Sequence[Shortcut] = ()
    replies: Sequence[ReplyHandler] = ()
    """For the replies in a run's thread that are neither answers nor steering."""
    events: Mapping[str, Callable[[SlackServices, Payload, str], None]] = field(default_factory=dict)
    """Listeners by Slack's event type, which are given the event and the bot's user id."""
    handlers: Sequence[Handler[SlackServices, Any]] = ()
    """For the stored events whose handling needs Slack."""
    loops: Mapping[Callable[[SlackServices], None], float] = field(default_factory=dict)
    """Work that needs Slack and that every worker repeats, each with the seconds between its turns."""
    refresh_zones: Callable[[SlackServices], None] | None = None
    """Updates the stored time zones from Slack, before each reading of the schedules."""


def layouts_of(features: Sequence[SlackFeature]) -> Layouts:
    by_subject = {kind: layout for feature in features for kind, layout in feature.layouts.items()}
    hooks = [entry for feature in features for entry in feature.card_hooks.items()]
    direct = [one.direct_messages for one in features if one.direct_messages]
    return Layouts(by_subject, hooks, direct, [one.notices for one in features if one.notices])
