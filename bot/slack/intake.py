"""Deals with stored events: reads uploads and starts their runs, forgets deleted files, greets channels."""

import datetime as dt
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from sqlalchemy.exc import IntegrityError

from agents.base import Failure
from agents.meeting import describe
from agents.records import digest
from agents.transcript import Transcript
from bot import transcripts
from bot.engine import control
from bot.engine.ledger import Ledger
from bot.engine.run import Refused
from bot.slack import asking, discussions, experiments, reporting, rhythm, shipping
from bot.slack import blocks as b
from bot.slack.api import Declined, Wait
from bot.slack.arrivals import (
    Asking,
    BugReport,
    DecisionRequest,
    Deletion,
    Departure,
    Due,
    Event,
    Invitation,
    LostCards,
    Replan,
    ResultsFile,
    ShipRequest,
    ThreadReply,
    TurnChanged,
    Upload,
    deletion_key,
)
from bot.slack.desk import Desk
from bot.slack.guide import greeting
from bot.slack.home import view as home
from bot.slack.standups import calling
from bot.store import runs
from bot.store.crew import Crew
from bot.store.tables import InboxRow, RunRow
from bot.store.turns import giving_way

log = logging.getLogger(__name__)

WORKERS = 4
TRIES = 8
LONGEST_PAUSE = 64
CAPTIONS = {".vtt", ".srt", ".sbv"}
DOCUMENTS = {".txt", ".docx", ".md"}


class Intake:
    def __init__(self, desk: Desk, crew: Crew) -> None:
        self._desk, self._engine, self._crew = desk, desk.engine, crew
        self._inbox = desk.arrivals.inbox
        self._events: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
        self._arrived, self._closing = desk.arrivals.bell, threading.Event()
        self._busy: set[str] = set()

    @contextmanager
    def running(self) -> Iterator[None]:
        dispatcher = threading.Thread(target=self._dispatch, name="intake")
        dispatcher.start()
        try:
            yield
        finally:
            self._closing.set()
            self._arrived.set()
            dispatcher.join()

    def _dispatch(self) -> None:
        with ThreadPoolExecutor(WORKERS, "intake") as pool:
            while not (self._closing.is_set() or self._engine.winding_down):
                self._arrived.clear()
                try:
                    for key in self._inbox.due(WORKERS * self._crew.size) if self._has_room() else []:
                        if self._has_room() and self._crew.take(f"event {key}"):
                            self._busy.add(key)
                            pool.submit(self._take, key)
                except Exception:
                    log.exception("Could not read the inbox")
                self._arrived.wait(1)

    def _has_room(self) -> bool:
        return len(self._busy) < WORKERS

    @giving_way()
    def _take(self, key: str) -> None:
        try:
            # Another thread may have finished it between the listing and the lock.
            if row := self._inbox.still_due(key):
                self._try(row)
        finally:
            self._busy.discard(key)
            self._crew.release(f"event {key}")
            self._arrived.set()

    def _try(self, row: InboxRow) -> None:
        last_try = row.tries + 1 >= TRIES
        try:
            event = self._events.validate_json(row.body or "")
            if isinstance(event, Due):
                # Its key stops it from being enqueued again, so this is its only way through an outage.
                last_try = time.time() > event.good_until
            self._handle(row.key, event, last_try)
            self._inbox.done(row)
        except Wait as wait:
            self._inbox.postpone(row, wait.seconds, failed=False)
        except Exception as error:
            log.error("Could not handle %s (try %s): %r", row.key, row.tries + 1, error)
            if last_try:
                self._inbox.done(row)
            else:
                self._inbox.postpone(row, min(2**row.tries, LONGEST_PAUSE), failed=True)

    def _handle(self, key: str, event: Event, last_try: bool) -> None:
        match event:
            case Invitation():
                self._post(key, event.channel, None, greeting(offline=self._engine.claude is None))
            case Deletion():
                self._forget(event.file)
            case Departure():
                home.after_leaving(self._desk, event.user)
            case LostCards():
                self._desk.painter.post_again(event.channel, event.ts)
            case ShipRequest():
                shipping.start(self._desk, key, event)
            case DecisionRequest():
                discussions.start(self._desk, key, event)
            case BugReport():
                reporting.start(self._desk, key, event)
            case TurnChanged():
                calling.redraw(self._desk, event)
            case Due() if event.job in calling.JOBS:
                calling.on_time(self._desk, event)
            case Asking():
                if not any(map(self._is_transcript, event.files)):
                    asking.start(self._desk, key, event)
            case Due():
                rhythm.on_time(self._desk, key, event)
            case ResultsFile():
                experiments.on_file(self._desk, key, event, last_try)
            case Replan():
                shipping.plan_again(self._desk, event)
            case ThreadReply():
                shipping.hear(self._desk, key, event)
            case Upload():
                try:
                    self._upload(key, event)
                except Exception as error:
                    if last_try and not isinstance(error, Wait):
                        cause = str(error) if isinstance(error, Failure) else "Slack did not hand it over."
                        self._tell(
                            key, event, b.notice(f"I couldn't fetch this file. {cause} Upload it again.")
                        )
                    raise

    def _forget(self, file: str) -> None:
        with self._engine.database.read() as session:
            affected = runs.of_file(session, file)
        for run in affected:
            with suppress(Refused):
                control.forget(self._engine, run, "file deleted")

    def _upload(self, key: str, upload: Upload) -> None:
        name = ""
        try:
            file = self._desk.api.call("files.info", file=upload.file)["file"]
            name = file.get("name") or ""
            transcript = self._read(file, asked=bool(upload.asked_by))
        except Declined as refusal:
            if refusal.code == "missing_scope":
                self._tell(key, upload, b.notice("I can't open files: the app needs the files:read scope."))
            elif refusal.code not in ("file_not_found", "file_deleted"):
                raise
            elif upload.asked_by:
                self._tell(key, upload, b.notice("Slack no longer has that file. Upload it again."))
        except transcripts.Unreadable as why:
            if upload.asked_by or _meant_as_transcript(name, why):
                self._tell(key, upload, b.notice(f"I can't read {name}. {why}"))
        else:
            self._start(key, upload, name, transcript)

    def _is_transcript(self, file_id: str) -> bool:
        """If so, the words that came with it are its comment, and the upload gets the answer."""
        try:
            file = self._desk.api.call("files.info", file=file_id)["file"]
            self._read(file, asked=False)
        except Declined as refusal:
            return refusal.code == "missing_scope"
        except transcripts.Unreadable as why:
            return _meant_as_transcript(file.get("name") or "", why)
        return True

    def _read(self, file: dict[str, Any], asked: bool) -> Transcript:
        api, url = self._desk.api, file.get("url_private_download") or file.get("url_private") or ""
        if file.get("mimetype", "").startswith(("image/", "audio/", "video/")):
            raise transcripts.NotATranscript("It is a picture or a recording. Upload the transcript itself.")
        if not api.hosts(url):
            raise transcripts.NotATranscript("It is kept outside Slack. Download it, and upload that copy.")
        return transcripts.read(api.download(url, transcripts.MAX_BYTES), asked=asked)

    def _start(self, key: str, upload: Upload, name: str, transcript: Transcript) -> None:
        roster, channel = self._desk.roster, upload.channel
        content = digest([(line.speaker, line.text) for line in transcript.lines])
        allowed = roster.may_approve(upload.asked_by or upload.by, channel)
        uploaded = dt.datetime.fromtimestamp(float(upload.ts), roster.users.get(upload.by).zone).date()
        row = RunRow(origin=key, channel=channel, thread=upload.thread, file=upload.file, content=content)
        row.started_by, row.state = upload.by, "active" if allowed else "waiting"
        if self._inbox.has(deletion_key(upload.file)):
            return
        try:
            control.start(self._engine, row, describe(transcript, name, upload.comment, uploaded), transcript)
        except IntegrityError:
            with self._engine.database.read() as session:
                earlier = runs.with_content(session, channel, content)
            if earlier and earlier.origin != key:
                self._tell(key, upload, _read_before(self._desk.link_to(earlier)))
        # Its deletion may have been dealt with just before the run existed.
        if self._inbox.has(deletion_key(upload.file)):
            self._forget(upload.file)

    def _tell(self, key: str, upload: Upload, message: b.Message) -> None:
        self._post(key, upload.channel, upload.thread, message)

    def _post(self, key: str, channel: str, thread: str | None, message: b.Message) -> None:
        Ledger(self._engine.database).create(self._desk.api.posting(f"reply {key}", channel, thread, message))


def _read_before(url: str | None) -> b.Message:
    text = "I have read this transcript before"
    if url is None:
        return b.notice(f"{text}, but its thread is gone. Use /countersign forget, then upload it again.")
    link = b.paragraph(b.words(f"{text}: "), b.link(url, "open its thread"), b.words("."))
    return b.Message(f"{text}.", [b.rich(link)])


def _meant_as_transcript(name: str, why: transcripts.Unreadable) -> bool:
    """Whether a refusal would help. Any other file is none of our business."""
    suffix = PurePath(name).suffix.lower()
    if suffix in CAPTIONS or (suffix in DOCUMENTS and "transcript" in name.lower()):
        return True
    return suffix in DOCUMENTS and not isinstance(why, transcripts.NotATranscript)
