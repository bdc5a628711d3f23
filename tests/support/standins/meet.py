"""A stand-in for Google Meet, with Google's token endpoint and the one call to Drive.

tests/integrations/test_meet_discovery.py holds it to Google's discovery documents. The token endpoint, the
errors and the name of a transcript's document are model-written. `hold(document=...)` sets that name.
"""

import datetime as dt
import json
import operator
import re
import secrets
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.standins.loopback import Response, route
from tests.support.standins.meeting_service import PART_SECONDS, MeetingService, form_of, stamp

MEET_SCOPE = "https://www.googleapis.com/auth/meetings.space.readonly"
DRIVE_SCOPE = "https://www.googleapis.com/auth/drive.meet.readonly"
RECORD = r"/v2/(conferenceRecords/[\w-]+)"
USERS = ("signedinUser", "anonymousUser", "phoneUser")


@cache
def _key():
    return rsa.generate_private_key(65537, 2048)


class Meet(MeetingService):
    """Its credentials are a signed-in user's, or a service account's that may act as `organizer`."""

    def __init__(self, service_account=False):
        super().__init__()
        self.organizer, self.scopes = "ana@acme.example", {MEET_SCOPE, DRIVE_SCOPE}
        self._user = {
            "client_id": "cl1ent",
            "client_secret": "s3cr3t",
            "refresh_token": secrets.token_hex(16),
        }
        self._robot = "countersign@acme.iam.example"
        self._service_account = service_account

    def __enter__(self):
        self._folder = TemporaryDirectory()
        self.credentials = Path(self._folder.name) / "google.json"
        content = {"type": "authorized_user", **self._user}
        if self._service_account:
            pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
            key = _key().private_bytes(*pem).decode()
            content = {"type": "service_account", "client_email": self._robot, "private_key": key}
        self.credentials.write_text(json.dumps(content))
        return super().__enter__()

    def __exit__(self, *_):
        self._folder.cleanup()
        super().__exit__()

    @property
    def variables(self):
        return {
            "google_meet_credentials": str(self.credentials),
            "google_meet_api_url": f"{self.origin}/v2",
            "google_drive_api_url": f"{self.origin}/drive/v3",
            "google_token_url": f"{self.origin}/token",
        }

    @route("POST", "/token")
    def _token(self, request):
        form = form_of(request)
        if self.revoked:
            raise _refused("invalid_grant", "Token has been expired or revoked.")
        if form == {"grant_type": "refresh_token", **self._user}:
            return self._give_token(self.scopes)
        if form.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            raise _refused("invalid_grant", "Bad Request")
        try:
            expected = {"audience": "https://oauth2.googleapis.com/token", "issuer": self._robot}
            claims = jwt.decode(form["assertion"], _key().public_key(), ["RS256"], **expected)
        except jwt.InvalidTokenError:
            raise _refused("invalid_grant", "Invalid JWT Signature.") from None
        if claims.get("sub") != self.organizer or claims["exp"] - claims["iat"] > 3600:
            raise _refused("invalid_grant", "Invalid email or User ID")
        if not set(claims["scope"].split()) <= self.scopes:
            raise _refused("unauthorized_client", "Client is unauthorized to retrieve access tokens.", 401)
        return self._give_token(claims["scope"].split())

    @route("GET", r"/v2/spaces/([\w-]+)")
    def _space(self, request, code):
        if code not in self.rooms:
            raise self._error(404, "Requested entity was not found.")
        return {"name": _space_name(code), "meetingCode": code}

    @route("GET", "/v2/conferenceRecords")
    def _records(self, request):
        found = sorted(self._kept(), key=lambda one: one.start, reverse=True)
        for condition in filter(None, request.query.get("filter", "").split(" AND ")):
            if code := re.fullmatch(r'space\.meeting_code ?= ?"([a-z-]+)"', condition):
                found = [one for one in found if one.room == code[1]]
            elif time := re.fullmatch(r'start_time([<>])="([\d-]{10}T[\d:]{8}\.\d{3}Z)"', condition):
                holds = operator.ge if time[1] == ">" else operator.le
                found = [one for one in found if holds(one.start, dt.datetime.fromisoformat(time[2]))]
            else:
                raise self._error(400, "Invalid filter.")
        return self._list(request, "conferenceRecords", [_described(one) for one in found], 25, 100)

    @route("GET", RECORD)
    def _record(self, request, name):
        return _described(self._find(name))

    @route("GET", f"{RECORD}/participants")
    def _participants(self, request, name):
        people = [
            {"name": f"{name}/participants/{n}", USERS[n % 3]: {"displayName": person}}
            for n, person in enumerate(self._find(name).participants)
        ]
        return self._list(request, "participants", people[::-1], 100, 250)

    @route("GET", f"{RECORD}/transcripts")
    def _transcripts(self, request, name):
        meeting = self._find(name)
        done = {"state": "FILE_GENERATED", "docsDestination": {"document": name.partition("/")[2]}}
        sessions = [
            {"name": f"{name}/transcripts/{n}", **(done if n < meeting.finished else {"state": "ENDED"})}
            for n in range(len(meeting.parts))
        ]
        return self._list(request, "transcripts", sessions, 10, 100)

    @route("GET", rf"{RECORD}/transcripts/(\d+)/entries")
    def _entries(self, request, name, part):
        meeting, began = self._find(name), int(part) * PART_SECONDS
        places = {person: n for n, person in enumerate(meeting.participants)}
        entries = [
            {
                "name": f"{name}/transcripts/{part}/entries/{n}",
                "participant": f"{name}/participants/{places.get(speaker, 'gone')}",
                "text": words,
                "languageCode": "en-US",
                "startTime": stamp(meeting.start, began + 4 * n + 1),
                "endTime": stamp(meeting.start, began + 4 * n + 4),
            }
            for n, (speaker, words) in enumerate(
                meeting.parts[int(part)] if int(part) < meeting.finished else ()
            )
        ]
        return self._list(request, "transcriptEntries", entries, 10, 100)

    @route("GET", r"/drive/v3/files/([\w-]+)")
    def _document(self, request, id):
        meeting = self._find(f"conferenceRecords/{id}")
        usual = f"{meeting.title} - {meeting.start:%Y/%m/%d %H:%M} GMT - Transcript"
        return {"name": meeting.options.get("document", usual)}

    def _kept(self):
        oldest = dt.datetime.now(dt.UTC) - dt.timedelta(days=30)
        return [one for one in self.meetings if not one.deleted and (not one.end or one.end > oldest)]

    def _find(self, name):
        if not (found := [one for one in self._kept() if one.id == name]):
            raise self._error(404, "Requested entity was not found.")
        return found[0]

    def _list(self, request, field, items, default, most):
        page, token = self._page(request, items, "pageSize", "pageToken", default, most)
        return {name: value for name, value in {field: page, "nextPageToken": token}.items() if value}

    def _new_id(self):
        return f"conferenceRecords/{secrets.token_urlsafe(12)}"

    def _admit(self, request):
        if request.route == "token":
            return
        if (granted := self._scopes_of(request)) is None:
            raise self._error(401, "Request had invalid authentication credentials.")
        if (DRIVE_SCOPE if request.route == "document" else MEET_SCOPE) not in granted:
            raise self._error(403, "Request had insufficient authentication scopes.")

    def _error(self, status, message):
        return Response(status, {"error": {"code": status, "message": message}})


def _refused(error, description, status=400):
    return Response(status, {"error": error, "error_description": description})


def _space_name(code):
    return f"spaces/{code.replace('-', '').upper()}"


def _described(meeting):
    ended = {"endTime": stamp(meeting.end)} if meeting.end else {}
    return {
        "name": meeting.id,
        "space": _space_name(meeting.room),
        "startTime": stamp(meeting.start),
        **ended,
    }
