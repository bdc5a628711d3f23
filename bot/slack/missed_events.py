"""Finds what the bot got no event for, and gives it to the listeners as Slack would have."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from slack_bolt import App, BoltRequest
from sqlalchemy import select

from agents.base import Unavailable
from agents.interfaces.activity import DAY
from bot.engine.run import UNFINISHED
from bot.events.requests import mention_key, thread_reply_key
from bot.slack import events
from bot.slack.api import Payload, SlackRefusal, paged
from bot.slack.message_text import is_from_person
from bot.slack.services import SlackServices
from bot.store import cursors, runs
from bot.store.tables import RunRow

log = logging.getLogger(__name__)

OLDER = 500
"""Slack lists no reply among a channel's messages, so this many old ones are looked at for new replies."""
PAGE = OLDER + 100
OPEN_THREADS = 20
"""How many of the bot's own threads are read although they are older still."""
NEWEST_FILES, OLD_FILES = 20, 30
"""How many files are checked for deletion each time. The old ones take turns."""
DIRECTS = 100
"""How many people's direct messages are read each time. The rest take turns."""
JOINED = ("channel_join", "group_join")


class MissedEvents:
    """Reads Slack through `call`. What a method costs does not grow with the age of the project."""

    def __init__(self, services: SlackServices, bolt: App, me: Payload, call: Callable[..., Payload]) -> None:
        self._services, self._database, self._bolt = services, services.engine.database, bolt
        self._call, self._each = call, partial(paged, call, limit=PAGE)
        self._team, self._bot = me["team_id"], me["user_id"]

    def channels(self) -> list[Payload]:
        """Return the bot's channels and direct messages."""
        kinds = "public_channel,private_channel"
        try:
            listed = list(self._each("users.conversations", "channels", types=f"{kinds},im"))
        except SlackRefusal as refusal:
            if refusal.code != "missing_scope":  # An app that was installed before it took direct messages.
                raise
            listed = list(self._each("users.conversations", "channels", types=kinds))
        return [one for one in listed if not one.get("is_user_deleted")]

    def to_read(self, listed: list[Payload]) -> list[Payload]:
        """Return every channel, and then the direct messages whose turn it is.

        Those of people who asked something in the past day come first, then those unread for the longest.
        """
        directs = [one for one in listed if one.get("is_im")]
        # Each needs a cursor before the list counts as read, although its turn may come later.
        for name in {one["id"] for one in directs} - cursors.by_channel(self._database).keys():
            cursors.note_joined(self._database, name, self._unlisted_since())
        read = cursors.by_channel(self._database)
        with self._database.read() as session:
            active = set(session.scalars(select(RunRow.channel).where(RunRow.started_at > time.time() - DAY)))
        directs.sort(key=lambda one: read[one["id"]].read_to)
        first = {one["id"] for one in [one for one in directs if one["id"] in active][: DIRECTS // 2]}
        directs.sort(key=lambda one: one["id"] not in first)
        return [one for one in listed if not one.get("is_im")] + directs[:DIRECTS]

    def read(self, channel: Payload, now: float) -> None:
        """Deliver everything since the channel's cursor, and move that to `now`."""
        name, overall = channel["id"], cursors.overall(self._database)
        if cursor := cursors.by_channel(self._database).get(name):
            since = cursors.unread_from(cursor)
        else:
            since = self._unlisted_since()
        history, whole = ([], True) if channel.get("is_archived") else self._history(name, since)
        joins = (one for one in history if one.get("subtype") in JOINED and one.get("user") == self._bot)
        if (joined := max((float(one["ts"]) for one in joins), default=0)) > since:
            events.on_invited(self._services, name, since := joined)
        elif not cursor:
            # A workspace can hide who joins. Only a channel of the first list is known to have had the bot.
            cursors.note_joined(self._database, name, now if overall.listed_at else since)
        # The event of an invitation may have come meanwhile.
        since = max(since, cursors.by_channel(self._database)[name].joined_at)

        threads = [one["ts"] for one in history if float(one.get("latest_reply", 0)) > since]
        if not whole:
            threads += [ts for ts in self._open_threads(name) if float(ts) < float(history[-1]["ts"])]
        replies = [reply for thread in threads for reply in self._thread(name, thread, since)]
        messages = {one["ts"]: one for one in (*history, *replies)}
        if cursor and cursor.read_to < overall.began_at:
            # A backup has been restored. The lost database dealt with all that came before its last message.
            ours = (float(ts) for ts, one in messages.items() if one.get("user") == self._bot)
            since = max([since, *(ts for ts in ours if ts < overall.began_at)])
            cursors.note_joined(self._database, name, since)  # Or the next pass would overlap with it.
        for ts, message in sorted(messages.items()):
            self._notice_deletions(message)
            if float(ts) > since:
                self._deliver(name, message)
        cursors.note_read(self._database, name, now)

    def check_files(self) -> None:
        kept = select(RunRow).where(RunRow.file.is_not(None))
        kept, turn = kept.order_by(RunRow.id.desc()), cursors.overall(self._database).checked_to
        with self._database.read() as session:
            newest = session.scalars(kept.limit(NEWEST_FILES)).all()
            if not newest:
                return
            below = min(turn or newest[-1].id, newest[-1].id)
            old = session.scalars(kept.where(RunRow.id < below).limit(OLD_FILES)).all()
        for run in (*newest, *old):
            self._check_file(run)
        cursors.note_checked(self._database, old[-1].id if len(old) == OLD_FILES else 0)

    def _unlisted_since(self) -> float:
        """Return the earliest that the bot can have joined a conversation which no earlier list had."""
        overall = cursors.overall(self._database)
        return max(overall.began_at, (overall.listed_at or 0) - cursors.OVERLAP)

    def _check_file(self, run: RunRow) -> None:
        try:
            self._call("files.info", file=run.file)
        except SlackRefusal as refusal:
            if refusal.code == "file_deleted":
                self._dispatch({"type": "file_deleted", "file_id": run.file})
            elif refusal.code == "file_not_found" and run.thread:
                # The bot may only have lost sight of it, and forgetting can't be undone.
                for message in self._thread(run.channel, run.thread, 0):
                    self._notice_deletions(message)

    def _notice_deletions(self, message: Payload) -> None:
        for file in message.get("files", ()):
            if file.get("mode") == "tombstone":
                with self._database.read() as session:
                    kept = runs.of_file(session, file["id"])
                if kept:
                    self._dispatch({"type": "file_deleted", "file_id": file["id"]})

    def _history(self, channel: str, since: float) -> tuple[list[Payload], bool]:
        """Return a channel's messages, newest first, and whether that is all of them."""
        found: list[Payload] = []
        older = 0
        try:
            for message in self._each("conversations.history", "messages", channel=channel):
                found.append(message)
                if (older := older + (float(message["ts"]) <= since)) == OLDER:
                    return found, False
        except SlackRefusal as refusal:
            log.warning("Could not catch up on %s: %r", channel, refusal)
        return found, True

    def _thread(self, channel: str, ts: str, since: float) -> Iterator[Payload]:
        with suppress(SlackRefusal):  # It has been deleted, or the bot has been removed.
            yield from self._each(
                "conversations.replies", "messages", channel=channel, ts=ts, oldest=f"{since:.6f}"
            )

    def _open_threads(self, channel: str) -> list[str]:
        """Return the bot's own threads in which a reply may still steer or answer."""
        with self._database.read() as session:
            return runs.open_threads(session, channel, UNFINISHED, OPEN_THREADS)

    def _deliver(self, channel: str, message: Payload) -> None:
        ts, inbox = message["ts"], self._services.inbox
        event = message | {"type": "message", "channel": channel}
        if event.get("thread_ts") == ts:
            del event["thread_ts"]  # It had no thread when it was written.
        mentions = is_from_person(event) and f"<@{self._bot}" in event.get("text", "")
        matters = mentions or event.get("files") or event.get("thread_ts") or runs.is_direct(channel)
        if event.get("user") == self._bot or not matters:
            return
        # Whether a mention asks or steers depends on the moment, so it must not be judged a second time.
        if inbox.has(thread_reply_key(channel, ts)) or inbox.has(mention_key(channel, ts)):
            return
        self._dispatch(event)
        if mentions:
            self._dispatch(event | {"type": "app_mention"})

    def _dispatch(self, event: Payload) -> None:
        body = {"type": "event_callback", "team_id": self._team, "event": event}
        failed = self._services.inbox.failed_stores
        # This mode asks for no signature.
        if self._bolt.dispatch(BoltRequest(body=body, mode="socket_mode")).status == 200:
            return
        if self._services.inbox.failed_stores != failed:
            raise Unavailable("The database took no write.")
        log.error("Passed over a missed %s event that its listener failed on", event["type"])
