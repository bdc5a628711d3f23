"""A person in the workspace. The demo's page and the tests both act through this class."""

import datetime as dt
import re
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from bot.local import changes, forms, mrkdwn
from bot.local.connection import BotConnection, Unanswered
from bot.local.errors import Impossible
from bot.local.installation import BOT_NAME, BOT_USER, COMMANDS, SHORTCUTS, SYSTEM_USER
from bot.local.interactions import Interactions
from bot.local.models import BROADCAST, Channel, Json, dm_id, new_id
from bot.local.snapshots import Message, View
from bot.local.team import Team

Where = Channel | str
HOME_SECONDS = 20
CODE = r"```.+?```|`[^`\n]+`"


def id_of(channel: Where) -> str:
    return channel if isinstance(channel, str) else channel.id


def _is_loading(modal: View | None) -> bool:
    return bool(modal and "submit" not in modal.pane.view and modal.words.startswith("⏳"))


class Actor:
    """A person who uses the workspace.

    Commands, shortcuts, clicks and pickers wait for the bot's acknowledgement. They return None, or the error
    that the person is shown. Anything that Slack's client would not offer raises `Impossible`.
    """

    def __init__(self, team: Team, connection: BotConnection, user: str) -> None:
        self._team, self._connection, self._bot = team, connection, Interactions(team, connection, user)
        self.id, self.name = user, team.users[user].name

    def __repr__(self) -> str:
        return f"<{self.name} {self.id}>"

    @property
    def ephemerals(self) -> list[Message]:
        """The messages that only this person sees."""
        return [Message(self._team.name_of, post) for post in self._team.posts if post.only_for == self.id]

    @property
    def dm(self) -> Channel:
        """This person's direct messages with the bot, as a place to `say`, `upload` or `command` in."""
        return self._team.dm(self.id)

    @property
    def dms(self) -> list[Message]:
        """The messages in `dm`, oldest first, without replies or ephemeral messages."""
        return [Message(self._team.name_of, post) for post in self._team.history(dm_id(self.id))]

    @property
    def modal(self) -> View | None:
        """The modal that this person has open, if any. Of a stack of views, it is the top one."""
        return self._view("modal")

    @property
    def home(self) -> View | None:
        """This person's Home tab, if the bot has published one."""
        return self._view("home")

    def join(self, channel: Where) -> None:
        """Join a channel, even a private one, as if a member had added this person."""
        changes.join(self._team, self._not_direct(channel), self.id)

    def leave(self, channel: Where) -> None:
        changes.leave(self._team, self._not_direct(channel), self.id)

    def invite_bot(self, channel: Where) -> None:
        changes.join(self._team, self._enter(self._not_direct(channel)), BOT_USER)

    def remove_bot(self, channel: Where) -> None:
        changes.leave(self._team, self._enter(self._not_direct(channel)), BOT_USER)

    def convert(self, channel: Where, private: bool = True) -> None:
        """Make a channel private or public, as an administrator can."""
        changes.convert(self._team, self._enter(self._not_direct(channel)), self.id, private)

    def archive(self, channel: Where, archived: bool = True) -> None:
        """Archive a channel, or bring it back. Nobody can write in an archived channel."""
        changes.archive(self._team, self._not_direct(self._visible(channel)), self.id, archived)

    def say(self, channel: Where, text: str, thread: str | None = None, broadcast: bool = False) -> Message:
        """Post a message, in which @Name becomes a mention. Writing in a public channel joins it.

        With `broadcast`, a reply is also sent to the channel.
        """
        if not text.strip():
            raise Impossible("A message needs some text.")
        content = {"text": _as_mrkdwn(self._team, text), "thread": self._root(channel, thread)}
        content["subtype"] = BROADCAST if thread and broadcast else None
        return Message(self._team.name_of, changes.post(self._team, self._enter(channel), self.id, **content))

    def upload(
        self, channel: Where, name: str, data: bytes | str, comment: str = "", thread: str | None = None
    ) -> Message:
        """Share a file, and return its message. Markdown whose name ends in .canvas is a canvas."""
        content = {"text": _as_mrkdwn(self._team, comment), "thread": self._root(channel, thread)}
        raw = data.encode() if isinstance(data, str) else data
        file = changes.store_file(self._team, new_id("F"), self._enter(channel), self.id, name, raw)
        return Message(self._team.name_of, changes.share_file(self._team, file, **content))

    def huddle(self, channel: Where, notes: str, others: Sequence["Actor"] = ()) -> Message:
        """Hold a huddle, and return the reply in its thread with which Slack shares these Markdown notes."""
        team, where = self._team, self._enter(channel)
        root = changes.post(team, where, SYSTEM_USER, subtype="huddle_thread", text="A huddle happened.")
        file = changes.store_file(team, new_id("F"), where, SYSTEM_USER, "notes.canvas", notes.encode())
        file = team.files.put(file, huddle=tuple(one.id for one in (self, *others)))
        shared = changes.share_file(team, file, text="AI huddle notes are ready.", thread=root.id)
        return Message(team.name_of, shared)

    def open_file(self, message: Message) -> bytes:
        """Return the bytes of a message's file."""
        self._require_visible(message)
        with self._team.lock:
            if not (file := self._team.files.get(message.file)) or file.deleted:
                raise Impossible("That message has no file.")
            return self._team.storage.read(changes.CONTENTS, file.id)

    def delete_file(self, upload: Message | str) -> None:
        """Delete one of this person's own files. Its message stays."""
        file = self._team.files.get(upload if isinstance(upload, str) else upload.file)
        if not file or file.deleted or file.user != self.id:
            raise Impossible("You can only delete a file that you uploaded and that is still there.")
        changes.delete_file(self._team, file)

    def delete_message(self, message: Message) -> None:
        """Delete anyone's message, as an administrator can, or dismiss an ephemeral one."""
        self._require_visible(message)
        if post := self._team.posts.get(message.ts):
            if (file := self._team.files.get(post.file)) and not file.deleted:
                changes.delete_file(self._team, file)
            changes.delete_message(self._team, post)

    def command(self, channel: Where, line: str) -> str | None:
        """Send a slash command, such as `/countersign status`."""
        name, *rest = line.split(maxsplit=1) or ["/"]
        where, text = self._visible(channel), "".join(rest).strip()
        built_in = {"/invite": self.invite_bot, "/remove": self.remove_bot}
        if name in COMMANDS:
            return self._attempt(partial(self._bot.command, where, name, text), where)
        if name not in built_in:
            return self._warn(f"{name} is not a valid command.", where)
        if text.lstrip("@").casefold() != BOT_NAME.casefold():
            return self._warn(f"Here that works only for the app: {name} @{BOT_NAME}", where)
        built_in[name](where)
        return None

    def shortcut(self, message: Message, callback_id: str) -> str | None:
        """Choose a shortcut in a message's menu."""
        self._require_visible(message)
        if callback_id not in SHORTCUTS or message.post.only_for:
            raise Impossible(f"This message has no shortcut {callback_id}.")
        send = partial(self._bot.shortcut, message.post, callback_id)
        return self._attempt(send, message.channel, message.thread)

    def open_home(self) -> View | None:
        """Open the Home tab, wait for a connected bot to publish a new one, and return it."""
        before, deadline = self.home, time.monotonic() + HOME_SECONDS
        self._open_tab("home")
        while self.home == before and self._connection.connected and time.monotonic() < deadline:
            time.sleep(0.01)
        return self.home

    def open_messages(self) -> list[Message]:
        """Open the app's Messages tab, and return `dms`."""
        self._open_tab("messages")
        return self.dms

    def click(self, on: Message | View, button: str, near: str | None = None) -> str | None:
        """Click the first button with this action id or exact text, on a card that has the text `near`.

        If there is none, choose the option with this text in a ⋯ menu there. A confirmation is answered with
        yes.
        """

        def wanted(control: Json) -> bool:
            return control["type"] == "button" and button in (control["action_id"], control["text"]["text"])

        def offers(control: Json) -> bool:
            return control["type"] == "overflow" and forms.offers(control, button)

        found = on.look_for(wanted, near) or on.find(f"button “{button}”", offers, near)
        return self.operate(on, *found, button)

    def pick_date(
        self, on: Message | View, date: dt.date | str | None, near: str | None = None
    ) -> str | None:
        return self.operate(on, *on.find("date picker", lambda c: c["type"] == "datepicker", near), date)

    def pick_time(self, on: Message | View, at: dt.time | str | None, near: str | None = None) -> str | None:
        return self.operate(on, *on.find("time picker", lambda c: c["type"] == "timepicker", near), at)

    def choose(self, on: Message | View, choice: Any, near: str | None = None) -> str | None:
        """Choose in the first control that offers `choice`: a label, a value, an actor, or a list."""

        def wanted(control: Json) -> bool:
            if isinstance(choice, Actor):
                return bool(control["type"] == "users_select")
            if isinstance(choice, list):
                several = control["type"] in ("checkboxes", "multi_static_select")
                return several and all(forms.offers(control, one) for one in choice)
            return control["type"] == "static_select" and (not choice or forms.offers(control, choice))

        return self.operate(on, *on.find(f"option “{choice}”", wanted, near), choice)

    def operate(self, on: Message | View, block: Json, control: Json, entry: Any = None) -> str | None:
        """Use a control that has already been found, as the page does."""
        if isinstance(on, View):
            self._require_account()
            if on.pane.user != self.id:
                raise Impossible(f"That view is not {self.name}'s.")
            if (top := self.modal) and on.pane.id in top.pane.below:
                raise Impossible(f"“{on.title}” is under “{top.title}”, which has to be closed first.")
            return self._attempt(partial(self._bot.operate, on.pane, block, control, entry))
        self._require_visible(on)
        return self._attempt(
            partial(self._bot.operate, on.post, block, control, entry), on.channel, on.thread
        )

    def submit(self, entries: Mapping[str, Any] | None = None) -> dict[str, str]:
        """Submit the open modal with these values by label, and return its errors by label.

        Fields that are left out keep their values. An error that belongs to no field is under "".
        """
        modal = self._form()
        labels = {block["block_id"]: forms.label(block) for block in forms.inputs(modal.blocks)}
        return {labels.get(block, ""): error for block, error in self.send_form(entries or {}).items()}

    def send_form(self, entries: Mapping[str, Any]) -> dict[str, str]:
        """Submit the open modal, and return its errors by block id."""
        try:
            return self._bot.submit(self._form().pane, entries)
        except Unanswered as unanswered:
            return {"": str(unanswered)}

    def close_modal(self) -> None:
        """Close the top view, which uncovers the one that it was pushed onto."""
        if modal := self.modal:
            self._team.panes.drop(modal.pane.id)

    def _open_tab(self, tab: str) -> None:
        self._require_account()
        where = {"channel": self._team.dm(self.id).id, "tab": tab}
        self._team.emit({"type": "app_home_opened", "user": self.id} | where)

    def _form(self) -> View:
        self._require_account()
        deadline = time.monotonic() + HOME_SECONDS
        while _is_loading(self.modal) and time.monotonic() < deadline:
            time.sleep(0.01)
        if not (modal := self.modal) or "submit" not in modal.pane.view:
            raise Impossible(f"{self.name} has no form open.")
        return modal

    def _view(self, kind: str) -> View | None:
        pane = self._team.pane(self.id, kind)
        return View(self._team.name_of, pane) if pane else None

    def _attempt(
        self, send: Callable[[], None], channel: str | None = None, thread: str | None = None
    ) -> str | None:
        try:
            send()
        except Unanswered as unanswered:
            return self._warn(str(unanswered), channel, thread)
        return None

    def _warn(self, text: str, channel: str | None, thread: str | None = None) -> str:
        if channel:
            note = [{"type": "section", "block_id": "warning", "text": {"type": "plain_text", "text": text}}]
            content = {"text": mrkdwn.escape(text), "blocks": note, "thread": thread, "only_for": self.id}
            changes.post(self._team, channel, SYSTEM_USER, **content)
        return text

    def _require_account(self) -> None:
        if self._team.users[self.id].deactivated:
            raise Impossible(f"{self.name}'s account is deactivated.")

    def _not_direct(self, channel: Where) -> str:
        if self._team.channels[id_of(channel)].direct:
            raise Impossible("That works only in a channel.")
        return id_of(channel)

    def _visible(self, channel: Where) -> str:
        self._require_account()
        conversation = self._team.channels.get(id_of(channel))
        if not (conversation and self._team.sees(self.id, conversation)):
            raise Impossible(f"{self.name} can't see that channel, and has to be added to it first.")
        return conversation.id

    def _enter(self, channel: Where) -> str:
        """Join a channel in order to write in it, and return its id."""
        if self._team.channels[self._visible(channel)].archived:
            raise Impossible("That channel is archived.")
        changes.join(self._team, id_of(channel), self.id)
        return id_of(channel)

    def _require_visible(self, message: Message) -> None:
        self._visible(message.channel)
        if message.post.only_for not in (None, self.id):
            raise Impossible(f"That message is not visible to {self.name}.")

    def _root(self, channel: Where, thread: str | None) -> str | None:
        if not thread:
            return None
        if parent := self._team.post_in(id_of(channel), thread):
            return parent.thread or parent.id
        raise Impossible("That thread is no longer there.")


def _as_mrkdwn(team: Team, typed: str) -> str:
    """Convert typed text as Slack's composer does: escape it, and make @Name a mention outside code."""
    known = {mrkdwn.escape(name).lower(): user for name, user in _mentionable(team).items()}
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))

    def mention(found: re.Match[str]) -> str:
        user = known.get((found["name"] or "").lower())
        return f"<@{user}>" if user else found[0]

    pattern = rf"{CODE}|(?<![\w/@])@(?P<name>{longest_first})(?![.-]?\w)"
    return re.sub(pattern, mention, mrkdwn.escape(typed), flags=re.DOTALL | re.IGNORECASE)


def _mentionable(team: Team) -> dict[str, str]:
    """Return user ids by name. A unique first name counts, since Slack would offer to complete it."""
    users = [team.users[BOT_USER], *team.people()]
    firsts = [user.name.partition(" ")[0] for user in users]
    short = {first: user.id for first, user in zip(firsts, users, strict=True) if firsts.count(first) == 1}
    return short | {name: user.id for user in users for name in (user.handle, user.name)}
