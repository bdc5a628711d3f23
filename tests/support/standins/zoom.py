"""A stand-in for Zoom's API, model-written from Zoom's documentation and from other clients of it.

Options of `hold`: `recorded=False` gives AI Companion's transcript in place of a recording's, `personal`
makes the room a Personal Meeting ID, `waiting` names people who were never let in, and `file` sets the bytes.
"""

import secrets
from base64 import b64encode
from urllib.parse import unquote

from tests.support.standins.loopback import Loopback, Response, route
from tests.support.standins.meeting_service import PART_SECONDS, MeetingService, form_of, stamp

SCOPES = {
    "instances": "meeting:read:list_past_instances:admin",
    "participants": "meeting:read:list_past_participants:admin",
    "meeting": "meeting:read:past_meeting:admin",
    "recordings": "cloud_recording:read:list_recording_files:admin",
    "transcript": "cloud_recording:read:meeting_transcript:admin",
}


class Storage(Loopback):
    """The other host, to which a download is redirected."""

    def __init__(self):
        super().__init__()
        self.files = {}

    @route("GET", r"/signed/(\w+)")
    def _file(self, request, key):
        return Response(200, self.files[key], {"Content-Type": "text/vtt"})

    def _admit(self, request):
        if request.headers["Authorization"]:
            raise self._error(400, "Only one auth mechanism allowed")

    def _error(self, status, message):
        return Response(status, f"<Error><Message>{message}</Message></Error>".encode())


class Zoom(MeetingService):
    def __init__(self):
        super().__init__()
        self.account, self.client, self.secret = "acc0unt", "cl1ent", secrets.token_hex(16)
        self.scopes = set(SCOPES.values())
        self.storage = Storage()

    def __enter__(self):
        self.storage.__enter__()
        return super().__enter__()

    def __exit__(self, *_):
        self.storage.__exit__()
        super().__exit__()

    @property
    def variables(self):
        return {
            "zoom_account_id": self.account,
            "zoom_client_id": self.client,
            "zoom_client_secret": self.secret,
            "zoom_api_url": f"{self.origin}/v2",
            "zoom_token_url": f"{self.origin}/oauth/token",
        }

    @route("POST", "/oauth/token")
    def _token(self, request):
        basic = b64encode(f"{self.client}:{self.secret}".encode()).decode()
        if self.revoked or request.headers["Authorization"] != f"Basic {basic}":
            return Response(400, {"reason": "Invalid client_id or client_secret", "error": "invalid_client"})
        if form_of(request) != {"grant_type": "account_credentials", "account_id": self.account}:
            return Response(400, {"reason": "Bad Request", "error": "invalid_request"})
        return self._give_token(self.scopes)

    @route("GET", r"/v2/past_meetings/(\d+)/instances")
    def _instances(self, request, room):
        if room not in self.rooms:
            raise self._error(404, f"Meeting does not exist: {room}.", 3001)
        ended = [one for one in self.meetings if one.room == room and one.end]
        # Zoom promises no order.
        ended.sort(key=lambda one: one.id)
        return {"meetings": [{"uuid": one.id, "start_time": stamp(one.start)} for one in ended]}

    @route("GET", "/v2/past_meetings/(.+)/participants")
    def _participants(self, request, id):
        meeting = self._find(id, 3001)
        # Whoever rejoins is listed again.
        people = [
            {"name": name, "status": "in_meeting"} for name in meeting.participants + meeting.participants[:1]
        ]
        people += [{"name": name, "status": "in_waiting_room"} for name in meeting.options.get("waiting", ())]
        page, token = self._page(request, people, "page_size", "next_page_token", 30, 300)
        return {"total_records": len(people), "next_page_token": token, "participants": page}

    @route("GET", "/v2/past_meetings/(.+)")
    def _meeting(self, request, id):
        meeting = self._find(id, 3001)
        return {
            "uuid": meeting.id,
            "id": int(meeting.room),
            "type": 4 if meeting.options.get("personal") else 8,
            "topic": meeting.title,
            "start_time": stamp(meeting.start),
            "end_time": stamp(meeting.end),
        }

    @route("GET", "/v2/meetings/(.+)/recordings")
    def _recordings(self, request, id):
        meeting = self._find(id, 3301)
        if meeting.deleted or not (meeting.parts and meeting.options.get("recorded", True)):
            raise self._error(404, "This recording does not exist.", 3301)
        files = []
        for part in range(len(meeting.parts)):
            began = {"recording_start": stamp(meeting.start, part * PART_SECONDS)}
            kinds = {"MP4": "shared_screen_with_speaker_view", "M4A": "audio_only"}
            kinds |= {"TRANSCRIPT": "audio_transcript"} if part < meeting.finished else {}
            for kind, view in kinds.items():
                url = self._link(meeting, part if kind == "TRANSCRIPT" else "media")
                about = {"file_type": kind, "recording_type": view, "download_url": url}
                files.append({"id": secrets.token_hex(8), "status": "completed", **began, **about})
            files.append({"file_type": "CC", "download_url": self._link(meeting, "media"), **began})
        return {"uuid": meeting.id, "topic": meeting.title, "recording_files": files[::-1]}

    @route("GET", "/v2/meetings/(.+)/transcript")
    def _transcript(self, request, id):
        meeting = self._find(id, 3322)
        if not meeting.parts or meeting.options.get("recorded", True):
            raise self._error(404, "This meeting transcript does not exist.", 3322)
        reason = "DELETED_OR_TRASHED" if meeting.deleted else None if meeting.finished else "NOT_READY"
        url = None if reason else self._link(meeting, 0)
        return {"can_download": not reason, "download_url": url, "download_restriction_reason": reason}

    @route("GET", r"/rec/download/(\d+)/(\d+)")
    def _download(self, request, place, part):
        meeting, key = self.meetings[int(place)], secrets.token_hex(8)
        self.storage.files[key] = meeting.options.get("file") or _vtt(meeting.parts[int(part)])
        return Response(302, b"", {"Location": f"{self.storage.origin}/signed/{key}"})

    def _link(self, meeting, part):
        return f"{self.origin}/rec/download/{self.meetings.index(meeting)}/{part}"

    def _find(self, id, code):
        """Return the meeting with this UUID, or a room's latest. The path has been decoded once."""
        found = [one for one in self.meetings if one.end and unquote(id) in (one.id, one.room)]
        if not found or id.startswith("/") or "//" in id:
            raise self._error(404, f"Meeting does not exist: {id}.", code)
        return max(found, key=lambda one: one.start)

    def _new_id(self):
        return b64encode(secrets.token_bytes(16)).decode()

    def _admit(self, request):
        if request.route == "token":
            return
        if (granted := self._scopes_of(request)) is None:
            raise self._error(401, "Invalid access token.", 124)
        if request.route in SCOPES and (scope := SCOPES[request.route]) not in granted:
            raise self._error(400, f"Invalid access token, does not contain scopes:[{scope}].", 4711)

    def _error(self, status, message, code=None):
        return Response(status, {"code": code or status, "message": message})


def _vtt(said):
    def clock(seconds):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.000"

    cues = (
        f"{n + 1}\r\n{clock(4 * n + 1)} --> {clock(4 * n + 4)}\r\n{speaker}: {words}\r\n\r\n"
        for n, (speaker, words) in enumerate(said)
    )
    return f"WEBVTT\r\n\r\n{''.join(cues)}".encode()
