"""Posts, updates or deletes one message of a run, and keeps the ledger in step.

A message has one writer at a time among all workers, and no writer undoes what a later snapshot has drawn.
"""

from dataclasses import replace
from functools import partial

from sqlalchemy import exists, update

from bot.engine.core import Engine
from bot.engine.ledger import Ledger
from bot.slack.api import TIMEOUT, Api, RateLimited, SlackRefusal
from bot.slack.attachments import Attacher, Attachment, is_file
from bot.slack.blocks import Message, clip, notice
from bot.slack.layouts import Layouts
from bot.slack.parts import STATUS, addressee
from bot.slack.rate_limit import UpdateLimit
from bot.slack.thread_snapshot import ThreadSnapshot
from bot.store.coordinator import Coordinator
from bot.store.runs import message_key
from bot.store.tables import IntentRow, RunRow

BAD_CONTENT = {
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "msg_blocks_too_long",
    "msg_too_long",
}
"""The errors with which Slack would refuse the same message again."""
REFUSED = "refused"
"""Stored in place of a hash when the message is a notice that Slack refused its content."""
WITHHELD = "This was from a channel that you are no longer in."


class MessageWriter:
    def __init__(
        self, engine: Engine, layouts: Layouts, api: Api, limit: UpdateLimit, coordinator: Coordinator
    ) -> None:
        self._engine, self._layouts, self._api = engine, layouts, api
        self._limit, self._coordinator = limit, coordinator
        self._ledger = Ledger(engine.database)
        self._attacher = Attacher(api, self._ledger)
        self._urgent: set[str] = set()

    def snapshot(self, run_id: int, earlier: ThreadSnapshot | None = None) -> ThreadSnapshot:
        """Draw a run's thread. That is the costly part, so an earlier drawing is reused while it holds."""
        if earlier and (refreshed := self._refreshed(earlier)):
            return refreshed
        with self._engine.view(run_id) as run:
            drawn = (draw(self._engine, run) for draw in self._layouts.notices)
            notices = {name: part for parts in drawn for name, part in parts.items()}
            return ThreadSnapshot.of(self._layouts.of(run), notices)

    def prioritize(self, run: int, name: str) -> None:
        """Let the next update of this message use the share of Slack's rate limit that is kept for clicks."""
        self._urgent.add(message_key(run, name))

    def write(self, snapshot: ThreadSnapshot, name: str, just_taken: bool) -> ThreadSnapshot | None:
        """Make one message match the run. If the snapshot proves out of date, return the one used instead.

        A snapshot that was `just_taken` may update a message although the run has changed since, as long as
        another round is still to come. Drawing again would give one that is hardly newer.
        """
        key = message_key(snapshot.run.id, name)
        with self._coordinator.holding(key):
            if snapshot.posted(name):
                newer = self._change(snapshot, name, just_taken)
            else:
                newer = self._post_if_missing(snapshot, name)
            self._urgent.discard(key)
        return newer

    def _refreshed(self, snapshot: ThreadSnapshot) -> ThreadSnapshot | None:
        with self._engine.database.read() as session:
            return snapshot.refreshed(session)

    def _post_if_missing(self, snapshot: ThreadSnapshot, name: str) -> ThreadSnapshot | None:
        current = self.snapshot(snapshot.run.id, snapshot)
        newer = current if current.run.version != snapshot.run.version else None
        intent, part = current.intents.get(name), current.parts.get(name)
        find = partial(self._api.find, current.channel(name), current.parent(name))
        if intent and self._ledger.look(intent, find, TIMEOUT):
            return self._change(current, name, just_taken=True) or newer
        if intent:
            self._ledger.release(intent)
        # A message can't be moved, and after a change another may belong before this one.
        if (
            part
            and part.ready
            and (name == STATUS or not newer)
            and self._may_show(current, name, afresh=True)
        ):
            self._post(current, name, part.message)
        return newer

    def _may_show(self, snapshot: ThreadSnapshot, name: str, afresh: bool) -> bool:
        """Return False for a message to someone who can't see the run's channel."""
        to = addressee(name)
        return not to or self._engine.frontend.can_see(to.user, snapshot.run.channel, afresh)

    def _post(self, snapshot: ThreadSnapshot, name: str, message: Message | Attachment) -> None:
        run, key, parent = snapshot.run, message_key(snapshot.run.id, name), snapshot.parent(name)
        if isinstance(message, Attachment):
            self._attacher.attach(key, run, parent, message)
            return
        posting = partial(self._api.posting, key, snapshot.channel(name), parent)
        try:
            self._ledger.create(posting(message, run.id))
        except SlackRefusal as refusal:
            if refusal.code in BAD_CONTENT:
                self._ledger.create(replace(posting(_refused(message, refusal), run.id), content=REFUSED))
            raise

    def _change(self, snapshot: ThreadSnapshot, name: str, just_taken: bool) -> ThreadSnapshot | None:
        """Update or delete a message that is in Slack."""
        if not snapshot.differs(name):
            return None
        if name in snapshot.parts:
            self._take_turn_to_update(snapshot, name)
        newer = None
        if not self._clear_hash(snapshot, name, just_taken):
            snapshot = newer = self.snapshot(snapshot.run.id)
            if not (snapshot.differs(name) and self._clear_hash(snapshot, name, just_taken=True)):
                return newer
        intent, part = snapshot.intents[name], snapshot.parts.get(name)
        if part is None:
            self._delete(snapshot, name)
        elif isinstance(part.message, Message):
            shown = part.message if self._may_show(snapshot, name, afresh=False) else notice(WITHHELD)
            self._update(snapshot.channel(name), intent, shown)
            self._ledger.updated(intent, part.message.hash)
        return newer

    def _take_turn_to_update(self, snapshot: ThreadSnapshot, name: str) -> None:
        if message_key(snapshot.run.id, name) in self._urgent or snapshot.run.state == "forgotten":
            self._limit.take()
        elif snapshot.is_progress(name):
            self._limit.take_for_progress()
        else:
            self._limit.take_for_cards()

    def _clear_hash(self, snapshot: ThreadSnapshot, name: str, just_taken: bool) -> bool:
        """Record that a message's content is about to be unknown, unless the snapshot is out of date.

        After a crash during the change, the message is then redrawn even if it is to say what it said before.
        """
        run, intent = snapshot.run, snapshot.intents[name]
        unchanged = RunRow.version == run.version
        current = exists().where(RunRow.id == run.id, unchanged | RunRow.undrawn if just_taken else unchanged)
        as_seen = update(IntentRow).filter_by(key=intent.key, receipt=intent.receipt, content=intent.content)
        with self._engine.database.write() as session:
            return bool(session.connection().execute(as_seen.where(current).values(content=None)).rowcount)

    def _update(self, channel: str, intent: IntentRow, message: Message) -> None:
        try:
            self._send_update(channel, intent, message)
        except SlackRefusal as refusal:
            if refusal.code in BAD_CONTENT:
                if intent.content != REFUSED:
                    self._send_update(channel, intent, _refused(message, refusal))
                self._ledger.updated(intent, REFUSED)
            if refusal.code != "message_not_found":
                raise
            # Someone deleted it, but its cards still need deciding.
            self._ledger.release(intent)
            raise RateLimited(0) from None

    def _send_update(self, channel: str, intent: IntentRow, message: Message) -> None:
        content = {"text": message.text, "blocks": message.blocks, "parse": "none"}
        self._api.call("chat.update", channel=channel, ts=intent.receipt, **content)

    def _delete(self, snapshot: ThreadSnapshot, name: str) -> None:
        intent = snapshot.intents[name]
        if is_file(intent):
            self._attacher.detach(intent, snapshot.run, snapshot.parent(name))
        else:
            self._api.delete(snapshot.channel(name), intent.receipt)
        self._ledger.release(intent)


def _refused(message: Message, refusal: SlackRefusal) -> Message:
    """Return a notice with no blocks, which Slack can't refuse. The message itself is tried again later."""
    return Message(
        f"⚠️ Slack refused to show a message here ({refusal.code}): {clip(message.summary, 60)}\n"
        "Nothing is lost, and whatever waits for a decision is listed in Home. "
        "Tell whoever runs the bot: its log has the details.",
        [],
    )
