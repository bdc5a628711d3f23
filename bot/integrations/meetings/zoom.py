"""The meetings held under one Zoom meeting id, with their cloud recordings' transcripts or AI Companion's."""

import datetime as dt
from base64 import b64encode
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

from pydantic import AwareDatetime, BaseModel

from agents.base import Failure
from agents.records.transcript import Transcript
from bot import transcripts
from bot.integrations.http import address, credential
from bot.integrations.meetings import webvtt
from bot.integrations.meetings.api import Api, Page, SignIn
from bot.integrations.meetings.room import RoomSource
from bot.integrations.meetings.waiting import WHILE_PROCESSING, wait_for_transcript
from bot.settings import MappedMeeting, Settings
from bot.transcripts.sources import Missing

SCOPES = (
    "meeting:read:list_past_instances:admin",
    "meeting:read:past_meeting:admin",
    "meeting:read:list_past_participants:admin",
    "cloud_recording:read:list_recording_files:admin",
    "cloud_recording:read:meeting_transcript:admin",
)
SETUP = (
    "At marketplace.zoom.us, build and activate a Server-to-Server OAuth app with the scopes "
    f"{', '.join(SCOPES)}. Its App Credentials page has ZOOM_ACCOUNT_ID, ZOOM_CLIENT_ID and "
    "ZOOM_CLIENT_SECRET."
)
WAIT = dt.timedelta(hours=24)
"""For a transcript of which there is no sign. Zoom answers alike for a late one and for none."""
WAIT_FOR_PART = dt.timedelta(hours=6)
"""For the rest, when a recording has a transcript for only some of its parts. A silent part gets none."""
PERSONAL_ROOM = 4


class _Instance(BaseModel):
    uuid: str
    start_time: AwareDatetime


class _Instances(BaseModel):
    meetings: list[_Instance] = []


class _Meeting(BaseModel):
    topic: str = ""
    type: int | None = None
    start_time: AwareDatetime
    end_time: AwareDatetime


class _Participant(BaseModel):
    name: str = ""
    status: str = ""


class _Participants(Page):
    participants: tuple[_Participant, ...] = ()


class _File(BaseModel):
    """While it is being processed, most fields are empty."""

    file_type: str = ""
    recording_type: str = ""
    recording_start: AwareDatetime
    status: str = ""
    download_url: str = ""


class _Recording(BaseModel):
    recording_files: list[_File] = []

    @property
    def processing(self) -> bool:
        return any(file.status == "processing" for file in self.recording_files)

    @property
    def transcripts(self) -> list[_File]:
        files = (one for one in self.recording_files if one.file_type == "TRANSCRIPT" and one.download_url)
        return sorted(
            (one for one in files if one.status != "processing"), key=lambda one: one.recording_start
        )

    @property
    def is_transcribed(self) -> bool:
        """Whether each part has its transcript. Each time that recording restarts, every view gets a file."""
        views = Counter(one.recording_type for one in self.recording_files if one.file_type in ("MP4", "M4A"))
        return not self.processing and len(self.transcripts) >= max(views.values(), default=1)


class _Companion(BaseModel):
    """AI Companion's transcript, which needs no recording."""

    can_download: bool = False
    download_url: str | None = None
    download_restriction_reason: str | None = None


@dataclass(frozen=True)
class _App(SignIn):
    setting = "ZOOM_TOKEN_URL"
    account: str

    def form(self) -> dict[str, str]:
        return {"grant_type": "account_credentials", "account_id": self.account}

    def authorization(self) -> str:
        return f"Basic {self.secrets[0]}"


class Zoom(RoomSource):
    def __init__(self, settings: Settings, mapped: MappedMeeting) -> None:
        super().__init__(mapped)
        url = address(settings.zoom_api_url, "ZOOM_API_URL")
        advice = f"Check that the account is a paid one, and that the app has the scopes {', '.join(SCOPES)}."
        self._api = Api("Zoom", url, "ZOOM_API_URL", _app(settings), advice)

    def read(self, reference: str, asked: bool) -> Transcript:
        uuid = self._id_in(reference)
        ended = self._meeting(uuid).end_time
        recording = self._recording(uuid)
        if recording.is_transcribed:
            return self._read_parts(recording)
        companion = self._companion(uuid)
        held_back = companion.download_restriction_reason
        if companion.can_download and companion.download_url and not held_back:
            return transcripts.read(self._download(companion.download_url), asked)
        if recording.processing or held_back == "NOT_READY":
            wait_for_transcript("Zoom", ended, WHILE_PROCESSING)
        if recording.transcripts:
            wait_for_transcript("Zoom", ended, WAIT_FOR_PART)
            return self._read_parts(recording)
        if held_back == "DELETED_OR_TRASHED" and not recording.recording_files:
            raise Missing("Its transcript was deleted in Zoom.")
        wait_for_transcript("Zoom", ended, WAIT)
        raise Missing(
            "Zoom has no transcript of it. Record to the cloud with Create audio transcript on, or have "
            "AI Companion keep transcripts."
        )

    def check(self) -> str:
        held, count = self._recent()
        # A meeting id stands for its latest meeting, and tries a scope also before the first is held.
        latest = self._id_in(held[-1].reference) if held else self._room.id
        self._find_meeting(latest)
        self._api.find(_Participants, f"past_meetings/{_encoded(latest)}/participants", "list participants")
        self._recording(latest)
        self._companion(latest)
        return f"“{self.name(held[-1].reference)}”, {count}" if held else count

    def _ended(self, since: dt.datetime) -> list[tuple[str, dt.datetime]]:
        return list(self._starts().items())

    def _starts(self) -> dict[str, dt.datetime]:
        path = f"past_meetings/{self._room.id}/instances"
        if not (found := self._api.find(_Instances, path, "list past meetings")):
            raise Failure(
                f"This Zoom account has no meeting {self._room.id}. Check its id: a "
                "meeting that is scheduled anew gets a new one."
            )
        return {one.uuid: one.start_time for one in found.meetings}

    def _details(self, id: str) -> tuple[str, dt.datetime, list[str]]:
        meeting, path = self._meeting(id), f"past_meetings/{_encoded(id)}/participants"
        pages = self._api.pages(_Participants, path, "list participants", "next_page_token", page_size=300)
        names = [one.name for page in pages for one in page.participants if one.status != "in_waiting_room"]
        return meeting.topic, meeting.start_time, names

    def _meeting(self, uuid: str) -> _Meeting:
        if meeting := self._find_meeting(uuid):
            return meeting
        # A meeting may be listed before its details are there.
        if start := self._starts().get(uuid):
            wait_for_transcript("Zoom", start, WAIT)
        raise Missing("Zoom no longer has that meeting.")

    def _find_meeting(self, uuid: str) -> _Meeting | None:
        meeting = self._api.find(_Meeting, f"past_meetings/{_encoded(uuid)}", "describe a meeting")
        if meeting and meeting.type == PERSONAL_ROOM and not self._mapped.personal_room:
            raise Failure(
                f"{self._room.id} is a Personal Meeting ID, so its owner's other calls would be posted too. "
                "Schedule the meeting with an id of its own, or set personal_room for it in countersign.toml."
            )
        return meeting

    def _recording(self, uuid: str) -> _Recording:
        path = f"meetings/{_encoded(uuid)}/recordings"
        return self._api.find(_Recording, path, "list a recording's files") or _Recording()

    def _companion(self, uuid: str) -> _Companion:
        path = f"meetings/{_encoded(uuid)}/transcript"
        return self._api.find(_Companion, path, "look for a transcript") or _Companion()

    def _read_parts(self, recording: _Recording) -> Transcript:
        files = recording.transcripts
        began = files[0].recording_start
        parts = (
            ((one.recording_start - began).total_seconds(), self._download(one.download_url)) for one in files
        )
        transcript = transcripts.read(webvtt.joined(parts), asked=True)
        return transcript.model_copy(update={"partial": not recording.is_transcribed})

    def _download(self, url: str) -> bytes:
        file = self._api.download(url, "send a transcript")
        if file.lstrip().startswith(b"<"):
            raise Failure(
                "Zoom sent a web page in place of a transcript. Check that the account's recording settings "
                "let the app download, also from this machine's address."
            )
        return file


def _app(settings: Settings) -> _App:
    names = "ZOOM_ACCOUNT_ID, ZOOM_CLIENT_ID and ZOOM_CLIENT_SECRET"
    if not (settings.zoom_account_id and settings.zoom_client_id and settings.zoom_client_secret):
        raise Failure(f"Zoom needs {names}. Run countersign init, which says where to get them.")
    secret = credential(settings.zoom_client_secret.get_secret_value(), "ZOOM_CLIENT_SECRET")
    basic = b64encode(f"{credential(settings.zoom_client_id, 'ZOOM_CLIENT_ID')}:{secret}".encode()).decode()
    return _App(
        address(settings.zoom_token_url, _App.setting),
        f"Check {names}, and that the app is activated.",
        (basic, secret),
        credential(settings.zoom_account_id, "ZOOM_ACCOUNT_ID"),
    )


def _encoded(uuid: str) -> str:
    """Encode a UUID for a path: twice, as Zoom requires, if it would otherwise make an empty segment."""
    once = quote(uuid, safe="")
    return quote(once, safe="") if uuid.startswith("/") or "//" in uuid else once
