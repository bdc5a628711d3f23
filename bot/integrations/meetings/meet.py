"""The meetings held under one Google Meet code, with their transcripts."""

import datetime as dt
import re
from collections.abc import Iterator
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from agents.base import Failure, Unavailable
from agents.records.transcript import Transcript
from agents.text.credentials import masked
from bot import transcripts
from bot.integrations.http import address
from bot.integrations.meetings import webvtt
from bot.integrations.meetings.api import Api, Page, Paged
from bot.integrations.meetings.google_sign_in import DRIVE_SCOPE, MEET_SCOPE, sign_in
from bot.integrations.meetings.room import RoomSource
from bot.integrations.meetings.waiting import WHILE_PROCESSING, wait_for_transcript
from bot.settings import MappedMeeting, Settings
from bot.transcripts.sources import Missing

WAIT = dt.timedelta(hours=1)
"""For a transcript of which there is no sign. Meet lists one from the moment that it is started."""

_DATED = re.compile(r"(?:(.*)(?: [-–] | \()|.*)\d{4}[-/]\d\d[-/]\d\d.*")
"""A transcript's name in Drive, such as "Billing sync - 2027/01/04 10:00 CET - Transcript"."""


class _Reply(BaseModel):
    """Google leaves out a field that is empty."""

    model_config = ConfigDict(alias_generator=to_camel)


class _Named(_Reply):
    name: str


class _Record(_Named):
    start_time: AwareDatetime
    end_time: AwareDatetime | None = None


class _Records(_Reply, Page):
    conference_records: list[_Record] = []


class _Document(_Reply):
    document: str = ""


class _Session(_Named):
    """One stretch of a meeting during which transcription was on."""

    state: str = ""
    docs_destination: _Document = _Document()


class _Sessions(_Reply, Page):
    transcripts: list[_Session] = []


class _Entry(_Reply):
    participant: str = ""
    text: str = ""
    start_time: AwareDatetime
    end_time: AwareDatetime


class _Entries(_Reply, Page):
    transcript_entries: list[_Entry] = []


class _User(_Reply):
    display_name: str = ""


class _Participant(_Named):
    signedin_user: _User | None = None
    anonymous_user: _User | None = None
    phone_user: _User = _User()

    @property
    def called(self) -> str:
        return (self.signedin_user or self.anonymous_user or self.phone_user).display_name


class _Participants(_Reply, Page):
    participants: list[_Participant] = []


class Meet(RoomSource):
    def __init__(self, settings: Settings, mapped: MappedMeeting) -> None:
        super().__init__(mapped)

        def api(service: str, url: str, setting: str, scope: str) -> Api:
            advice = (
                f"Check that the {service} API is enabled, and that GOOGLE_MEET_CREDENTIALS signs in as the "
                f"meeting's organizer, with the scope {scope}."
            )
            return Api(service, address(url, setting), setting, sign_in(settings, mapped, scope), advice)

        self._api = api("Google Meet", settings.google_meet_api_url, "GOOGLE_MEET_API_URL", MEET_SCOPE)
        self._drive = api("Google Drive", settings.google_drive_api_url, "GOOGLE_DRIVE_API_URL", DRIVE_SCOPE)

    def read(self, reference: str, asked: bool) -> Transcript:
        record = self._record(self._id_in(reference))
        ended, sessions = record.end_time or dt.datetime.now(dt.UTC), self._sessions(record.name)
        if not sessions:
            wait_for_transcript("Google Meet", ended, WAIT)
            raise Missing("Google Meet has no transcript of it. Turn on Transcribe the meeting in its event.")
        if unfinished := any(session.state != "FILE_GENERATED" for session in sessions):
            wait_for_transcript("Google Meet", ended, WHILE_PROCESSING)
        file, empty = bytearray(webvtt.HEADER), {session.name for session in sessions}
        for session, cue in self._cues(record, sessions):
            file += cue
            empty.discard(session.name)
            if len(file) > transcripts.MAX_BYTES:
                break
        if empty:
            # A session's entries may lag behind its document.
            wait_for_transcript("Google Meet", ended, WAIT)
        transcript = transcripts.read(bytes(file), asked=True)
        return transcript.model_copy(update={"partial": unfinished or bool(empty)})

    def check(self) -> str:
        # A code that nobody has would list no meetings, just as one that is yet to be used.
        if not self._api.find(_Named, f"spaces/{self._room.id}", "describe a meeting"):
            raise Failure(f"Google Meet has no meeting {self._room.id}. Check its code.")
        held, count = self._recent()
        title, fault = self._title(self._id_in(held[-1].reference)) if held else ("", None)
        if fault:
            return f"{count}, but without titles. {fault} Or give it a title in countersign.toml."
        return f"“{masked(title)}”, {count}" if title else count

    def _ended(self, since: dt.datetime) -> list[tuple[str, dt.datetime]]:
        moment = f"{since.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%S}.000Z"
        wanted = f'space.meeting_code = "{self._room.id}" AND start_time>="{moment}"'
        pages = self._pages(_Records, "conferenceRecords", "list past meetings", filter=wanted)
        return [
            (one.name, one.start_time) for page in pages for one in page.conference_records if one.end_time
        ]

    def _details(self, id: str) -> tuple[str, dt.datetime, list[str]]:
        start, (title, _) = self._record(id).start_time, self._title(id)
        return title, start, list(self._participants(id).values())

    def _title(self, record: str) -> tuple[str, Failure | None]:
        """Return the calendar event's title, after which Meet names the transcript's document in Drive.

        Access to Drive is optional, so its refusal is returned and not raised.
        """
        if self._mapped.title:
            return self._mapped.title, None
        documents = (session.docs_destination.document for session in self._sessions(record))
        if not (document := next(filter(None, documents), None)):
            return "", None
        path = f"files/{quote(document, safe='')}"
        try:
            file = self._drive.get(_Named, path, "name a transcript", fields="name", supportsAllDrives="true")
        except Unavailable:
            raise
        except Failure as refusal:
            return "", refusal
        title = (dated[1] or "") if (dated := _DATED.fullmatch(file.name)) else file.name
        return "" if title == self._room.id else title, None

    def _record(self, name: str) -> _Record:
        if not (record := self._api.find(_Record, name, "describe a meeting")):
            raise Missing("Google Meet no longer has that meeting. It keeps each for 30 days.")
        return record

    def _sessions(self, record: str) -> list[_Session]:
        pages = self._pages(_Sessions, f"{record}/transcripts", "list transcripts")
        return [session for page in pages for session in page.transcripts]

    def _participants(self, record: str) -> dict[str, str]:
        pages = self._pages(_Participants, f"{record}/participants", "list participants")
        return {one.name: one.called for page in pages for one in page.participants}

    def _cues(self, record: _Record, sessions: list[_Session]) -> Iterator[tuple[_Session, bytes]]:
        names = self._participants(record.name)
        for session in sessions:
            for page in self._pages(_Entries, f"{session.name}/entries", "send a transcript"):
                for entry in page.transcript_entries:
                    start, end = (
                        (at - record.start_time).total_seconds() for at in (entry.start_time, entry.end_time)
                    )
                    yield session, webvtt.cue(names.get(entry.participant, ""), start, end, entry.text)

    def _pages(self, reply: type[Paged], path: str, purpose: str, **query: str) -> Iterator[Paged]:
        return self._api.pages(reply, path, purpose, "pageToken", pageSize=100, **query)
