"""A person in the workspace. The page and the tests both act through this."""

import datetime as dt
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bot.local import composer, forms, happenings, mrkdwn
from bot.local.courier import Courier, Unanswered
from bot.local.installation import BOT_NAME, BOT_USER, COMMANDS, SHORTCUTS, SYSTEM_USER
from bot.local.interactions import Interactions
from bot.local.refusals import Impossible
from bot.local.snapshots import Message, View
from bot.local.team import Team
from bot.local.things import Channel, Json, dm_id, new_id

Where = Channel | str
HOME_SECONDS = 20


def id_of(channel: Where) -> str:
    return channel if isinstance(channel, str) else channel.id


def _is_loading(modal: View | None) -> bool:
    return bool(modal and "submit" not in modal.pane.view and modal.words.startswith("⏳"))


class Actor:
    """Whatever goes straight to the bot waits for its acknowledgement, and gives the error shown, or None."""

    def __init__(self, team: Team, courier: Courier, user: str) -> None:
        self._team, self._courier, self._bot = team, courier, Interactions(team, courier, user)
        self.id, self.name = user, team.users[user].name

    def __repr__(self) -> str:
        return f"<{self.name} {self.id}>"

    @property
    def ephemerals(self) -> list[Message]:
        return [Message(self._team.name_of, post) for post in self._team.posts if post.only_for == self.id]

    @property
    def dms(self) -> list[Message]:
        """What the bot has sent this person, oldest first, without replies or ephemeral messages."""
        return [Message(self._team.name_of, post) for post in self._team.history(dm_id(self.id))]

    @property
    def modal(self) -> View | None:
        return self._view("modal")

    @property
    def home(self) -> View | None:
        return self._view("home")

    def join(self, channel: Where) -> None:
        """Works for any channel, as being added by a member would."""
        happenings.join(self._team, self._not_direct(channel), self.id)

    def leave(self, channel: Where) -> None:
        happenings.leave(self._team, self._not_direct(channel), self.id)

    def invite_bot(self, channel: Where) -> None:
        happenings.join(self._team, self._enter(channel), BOT_USER)

    def remove_bot(self, channel: Where) -> None:
        happenings.leave(self._team, self._enter(channel), BOT_USER)

    def convert(self, channel: Where, private: bool = True) -> None:
        """Makes a channel private or public, as an administrator can."""
        happenings.convert(self._team, self._enter(channel), self.id, private)

    def archive(self, channel: Where, archived: bool = True) -> None:
        """Or brings it back. Nobody can write in an archived channel."""
        happenings.archive(self._team, self._not_direct(self._visible(channel)), self.id, archived)

    def say(self, channel: Where, text: str, thread: str | None = None) -> Message:
        if not text.strip():
            raise Impossible("A message needs some text.")
        content = {"text": composer.markup(self._team, text), "thread": self._root(channel, thread)}
        return Message(
            self._team.name_of, happenings.post(self._team, self._enter(channel), self.id, **content)
        )

    def upload(
        self, channel: Where, name: str, data: bytes | str, comment: str = "", thread: str | None = None
    ) -> Message:
        content = {"text": composer.markup(self._team, comment), "thread": self._root(channel, thread)}
        raw = data.encode() if isinstance(data, str) else data
        file = happenings.keep(self._team, new_id("F"), self._enter(channel), self.id, name, raw)
        return Message(self._team.name_of, happenings.share(self._team, file, **content))

    def open_file(self, message: Message) -> bytes:
        self._require_sight(message)
        with self._team.lock:
            if not (file := self._team.files.get(message.file)) or file.deleted:
                raise Impossible("That message has no file.")
            return self._team.storage.read(happenings.CONTENTS, file.id)

    def delete_file(self, upload: Message | str) -> None:
        file = self._team.files.get(upload if isinstance(upload, str) else upload.file)
        if not file or file.deleted or file.user != self.id:
            raise Impossible("You can only delete a file that you uploaded and that is still there.")
        happenings.erase(self._team, file)

    def delete_message(self, message: Message) -> None:
        """Anyone's, as an administrator can. An ephemeral one is dismissed."""
        self._require_sight(message)
        if post := self._team.posts.get(message.ts):
            if (file := self._team.files.get(post.file)) and not file.deleted:
                happenings.erase(self._team, file)
            happenings.remove(self._team, post)

    def command(self, channel: Where, line: str) -> str | None:
        name, *rest = line.split(maxsplit=1) or ["/"]
        where, text = self._not_direct(self._visible(channel)), "".join(rest).strip()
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
        self._require_sight(message)
        if callback_id not in SHORTCUTS or message.post.only_for:
            raise Impossible(f"This message has no shortcut {callback_id}.")
        send = partial(self._bot.shortcut, message.post, callback_id)
        return self._attempt(send, message.channel, message.thread)

    def open_home(self) -> View | None:
        """Gives a connected bot time to publish a new one."""
        before, deadline = self.home, time.monotonic() + HOME_SECONDS
        self._open_tab("home")
        while self.home == before and self._courier.connected and time.monotonic() < deadline:
            time.sleep(0.01)
        return self.home

    def open_messages(self) -> list[Message]:
        self._open_tab("messages")
        return self.dms

    def click(self, on: Message | View, button: str, near: str | None = None) -> str | None:
        """By action id or exact text. A confirmation is answered with yes."""

        def wanted(control: Json) -> bool:
            return control["type"] == "button" and button in (control["action_id"], control["text"]["text"])

        return self.operate(on, *on.find(f"button “{button}”", wanted, near))

    def pick_date(
        self, on: Message | View, date: dt.date | str | None, near: str | None = None
    ) -> str | None:
        return self.operate(on, *on.find("date picker", lambda c: c["type"] == "datepicker", near), date)

    def pick_time(self, on: Message | View, at: dt.time | str | None, near: str | None = None) -> str | None:
        return self.operate(on, *on.find("time picker", lambda c: c["type"] == "timepicker", near), at)

    def choose(self, on: Message | View, choice: Any, near: str | None = None) -> str | None:
        """An option's label or value for a menu, an actor for a menu of users, a list where several go."""

        def wanted(control: Json) -> bool:
            if isinstance(choice, Actor):
                return bool(control["type"] == "users_select")
            if isinstance(choice, list):
                several = control["type"] in ("checkboxes", "multi_static_select")
                return several and all(forms.offers(control, one) for one in choice)
            return control["type"] == "static_select" and (not choice or forms.offers(control, choice))

        return self.operate(on, *on.find(f"option “{choice}”", wanted, near), choice)

    def operate(self, on: Message | View, block: Json, control: Json, entry: Any = None) -> str | None:
        if isinstance(on, View):
            self._require_account()
            if on.pane.user != self.id:
                raise Impossible(f"That view is not {self.name}'s.")
            return self._attempt(partial(self._bot.operate, on.pane, block, control, entry))
        self._require_sight(on)
        return self._attempt(
            partial(self._bot.operate, on.post, block, control, entry), on.channel, on.thread
        )

    def submit(self, entries: Mapping[str, Any] | None = None) -> dict[str, str]:
        """Gives the errors by label, and under "" one that has no field. Other fields keep their values."""
        modal = self._form()
        labels = {block["block_id"]: forms.label(block) for block in forms.inputs(modal.blocks)}
        return {labels.get(block, ""): error for block, error in self.send_form(entries or {}).items()}

    def send_form(self, entries: Mapping[str, Any]) -> dict[str, str]:
        """As submit, with the errors by block id."""
        try:
            return self._bot.submit(self._form().pane, entries)
        except Unanswered as silence:
            return {"": str(silence)}

    def close_modal(self) -> None:
        if modal := self.modal:
            self._team.panes.drop(modal.pane.id)

    def _open_tab(self, tab: str) -> None:
        self._require_account()
        where = {"channel": self._team.dm(self.id).id, "tab": tab}
        self._team.announce({"type": "app_home_opened", "user": self.id} | where)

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
        except Unanswered as silence:
            return self._warn(str(silence), channel, thread)
        return None

    def _warn(self, text: str, channel: str | None, thread: str | None = None) -> str:
        if channel:
            note = [{"type": "section", "block_id": "warning", "text": {"type": "plain_text", "text": text}}]
            content = {"text": mrkdwn.escape(text), "blocks": note, "thread": thread, "only_for": self.id}
            happenings.post(self._team, channel, SYSTEM_USER, **content)
        return text

    def _require_account(self) -> None:
        if self._team.users[self.id].deactivated:
            raise Impossible(f"{self.name}'s account is deactivated.")

    def _not_direct(self, channel: Where) -> str:
        if self._team.channels[id_of(channel)].direct:
            raise Impossible(f"Sending messages to {BOT_NAME} has been turned off. Use a channel.")
        return id_of(channel)

    def _visible(self, channel: Where) -> str:
        self._require_account()
        room = self._team.channels.get(id_of(channel))
        if not (room and self._team.sees(self.id, room)):
            raise Impossible(f"{self.name} can't see that channel, and has to be added to it first.")
        return room.id

    def _enter(self, channel: Where) -> str:
        """Writing in a public channel joins it."""
        if self._team.channels[self._visible(channel)].archived:
            raise Impossible("That channel is archived.")
        self.join(channel)
        return id_of(channel)

    def _require_sight(self, message: Message) -> None:
        self._visible(message.channel)
        if message.post.only_for not in (None, self.id):
            raise Impossible(f"That message is not visible to {self.name}.")

    def _root(self, channel: Where, thread: str | None) -> str | None:
        if not thread:
            return None
        if parent := self._team.post_in(id_of(channel), thread):
            return parent.thread or parent.id
        raise Impossible("That thread is no longer there.")
