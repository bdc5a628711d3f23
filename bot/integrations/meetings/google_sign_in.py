"""Reads the credentials for Google from the one file that the settings name. No other place is searched."""

import json
import time
from dataclasses import dataclass

from agents.base import Failure
from bot.integrations.http import address
from bot.integrations.meetings.api import SignIn
from bot.settings import MappedMeeting, Settings

MEET_SCOPE = "https://www.googleapis.com/auth/meetings.space.readonly"
DRIVE_SCOPE = "https://www.googleapis.com/auth/drive.meet.readonly"
SETUP = (
    "In a Google Cloud project, enable the Meet and Drive APIs, make a service account, and download its "
    "JSON key for GOOGLE_MEET_CREDENTIALS. In the Admin console, under Domain-wide delegation, give its "
    f"client ID the scope {MEET_SCOPE}, and {DRIVE_SCOPE} for meetings' titles. The authorized_user file of "
    "an organizer who granted those scopes also works."
)
_AUDIENCE = "https://oauth2.googleapis.com/token"


@dataclass(frozen=True)
class _User(SignIn):
    setting = "GOOGLE_TOKEN_URL"
    client: str

    def form(self) -> dict[str, str]:
        secret, token = self.secrets
        app = {"client_id": self.client, "client_secret": secret}
        return {"grant_type": "refresh_token", "refresh_token": token, **app}


@dataclass(frozen=True)
class _ServiceAccount(SignIn):
    setting = "GOOGLE_TOKEN_URL"
    email: str
    acts_as: str
    scope: str

    def form(self) -> dict[str, str]:
        from google.auth import crypt, jwt

        now = int(time.time())
        who = {"iss": self.email, "sub": self.acts_as, "scope": self.scope}
        claims = {**who, "aud": _AUDIENCE, "iat": now, "exp": now + 3600}
        try:
            signer = crypt.RSASigner.from_string(self.secrets[0])  # type: ignore[no-untyped-call]
            assertion = jwt.encode(signer, claims)  # type: ignore[no-untyped-call]
        except (ValueError, TypeError):
            raise Failure("The key in GOOGLE_MEET_CREDENTIALS is damaged. Download a new one.") from None
        return {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion.decode()}


def sign_in(settings: Settings, mapped: MappedMeeting, scope: str) -> SignIn:
    """Return how to sign in for one scope. Google refuses a token if any of its scopes is not granted."""
    url = address(settings.google_token_url, _User.setting)
    match _credentials(settings):
        case {"client_id": str(client), "client_secret": str(secret), "refresh_token": str(token)}:
            advice = "Sign in again, and replace the file that GOOGLE_MEET_CREDENTIALS names."
            return _User(url, advice, (secret, token), client)
        case {"client_email": str(email), "private_key": str(key)}:
            if not mapped.organizer:
                raise Failure(
                    f"A service account reads {mapped.room} as its organizer. Give their email address as "
                    "organizer in countersign.toml."
                )
            advice = (
                "Check the meeting's organizer in countersign.toml, that the key in GOOGLE_MEET_CREDENTIALS "
                f"is active, and that its account has domain-wide delegation for {scope}."
            )
            return _ServiceAccount(url, advice, (key,), email, mapped.organizer, scope)
    raise Failure(
        "GOOGLE_MEET_CREDENTIALS must name the JSON key of a service account, or an authorized_user file."
    )


def _credentials(settings: Settings) -> object:
    """Return the file's JSON. The errors omit its path, which may be a key that was pasted by mistake."""
    if not settings.google_meet_credentials:
        raise Failure("Meet needs GOOGLE_MEET_CREDENTIALS. Run countersign init, which says where to get it.")
    try:
        return json.loads(settings.google_meet_credentials.expanduser().read_bytes())
    except OSError as error:
        raise Failure(f"GOOGLE_MEET_CREDENTIALS must be the path of a file: {error.strerror}.") from None
    except ValueError:
        return None
