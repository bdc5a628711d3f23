"""Slack's Web API, with its errors sorted by what they tell us, and Retry-After obeyed."""

import logging
import re
import ssl
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

import httpx2
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from agents.base import Failure, Unavailable
from bot.engine.ledger import WriteRequest
from bot.events.handlers import NotYet
from bot.guards import require_ledger_write
from bot.slack.blocks import Message
from bot.store.disk import fault_in

log = logging.getLogger(__name__)

TIMEOUT = 10
PAGE = 999
BETWEEN_POSTS = 1
"""Seconds. Slack allows a burst, so posts are spaced only from its first refusal until the next lull."""
MARKER = "countersign_message"
MAY_HAVE_ACTED = {"internal_error", "fatal_error", "request_timeout", "service_unavailable"}
BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
TOKEN_CHECKS = {"auth.test", "apps.connections.open"}
"""Their callers ask whether a token is good. Any other call waits for a token that is."""
_CREATES = re.compile(
    r"chat\.(postMessage|meMessage|scheduleMessage|startStream)"
    r"|files\.(upload|getUploadURLExternal|completeUploadExternal|remote\.share)"
    r"|.*\.(add|create|invite)"
)
"""Views and ephemeral messages are gone on reload, and a repeated update or deletion does no harm."""

Payload = dict[str, Any]


class SlackRefusal(Failure):
    """Slack refused a call, so nothing happened."""

    def __init__(self, method: str, code: str, pointers: tuple[str, ...] = ()) -> None:
        where = f" at {', '.join(pointers)}" if pointers else ""
        super().__init__(f"Slack answered {method} with {code}{where}.")
        self.code, self.pointers = code, pointers
        """Which parts of the request were wrong, such as /blocks/2/text."""


class RateLimited(NotYet):
    """Slack's rate limit is reached. Nothing happened, and nothing will for this long."""

    def __init__(self, seconds: float) -> None:
        super().__init__("Slack is limiting how fast I may call it.", seconds)


def is_temporary(error: Exception) -> bool:
    """Return whether an error is a fault of a service or of the disk, which should pass by itself."""
    return isinstance(error, Unavailable | SlackApiError | OSError | HTTPException) or bool(fault_in(error))


def paged(
    call: Callable[..., Payload], method: str, field: str, limit: int, **arguments: Any
) -> Iterator[Any]:
    """Yield the items of a list, asking for each page only when it is needed."""
    cursor = None
    while True:
        page = call(method, limit=limit, cursor=cursor, **arguments)
        yield from page[field]
        if not (cursor := next_cursor(page)):
            return


def next_cursor(page: Payload) -> str | None:
    return page.get("response_metadata", {}).get("next_cursor") or None


def has_marker_block(message: dict[str, Any], marker: str) -> bool:
    """Return whether a block's id is this marker. That is how a file is marked, as it takes no metadata."""
    return any(block.get("block_id") == marker for block in message.get("blocks", ()))


def _pointers(response: SlackResponse) -> tuple[str, ...]:
    """Return where a request was wrong, without Slack's sentences, which may quote what was sent."""
    messages = (response["response_metadata"] or {}).get("messages", ())
    found = [pointer for one in messages for pointer in re.findall(r"\[json-pointer:(/[\w/]*)\]$", one)]
    found += [
        one["pointer"] for one in response["errors"] or () if isinstance(one, dict) and "pointer" in one
    ]
    return tuple(dict.fromkeys(found))


def refusal_in(response: SlackResponse) -> str | None:
    """Return the code of a refusal. None if Slack has failed, or a proxy has answered in its place."""
    code = str(response["error"]) if isinstance(response.data, dict) and response.status_code < 500 else ""
    return code if re.fullmatch(r"[a-z0-9_]+", code) and code not in MAY_HAVE_ACTED else None


@contextmanager
def _file_transfer_errors() -> Iterator[None]:
    """Translate the errors of a file's upload or download, either of which is safe to repeat."""
    try:
        yield
    except httpx2.TransportError:
        raise Unavailable("Slack's file server could not be reached.") from None
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        kind = Unavailable if status >= 500 or status in (408, 429) else Failure
        raise kind(f"Slack's file server answered with error {status}.") from None


@cache
def _tls() -> ssl.SSLContext:
    """Return one shared context, since loading the certificate authorities takes longer than a click."""
    return ssl.create_default_context()


class _Client(WebClient):
    """A WebClient that creates nothing outside the ledger."""

    def api_call(self, api_method: str, **arguments: Any) -> SlackResponse:
        if _CREATES.fullmatch(api_method):
            require_ledger_write(api_method)
        return super().api_call(api_method, **arguments)


class Api:
    def __init__(self, token: str, url: str) -> None:
        # The SDK would send a post again after a dropped connection, and so post it twice.
        self.client = _Client(token, url, timeout=TIMEOUT, ssl=_tls(), retry_handlers=[])
        self._limited_until: dict[str, float] = {}
        """When a rate limit ends, by method, or for posts by channel."""
        self._pauses: dict[str, float] = {}
        self.rate_limits: Counter[str] = Counter()
        self._trouble: str | None = None

    def trouble(self) -> str | None:
        """Return what the latest call found wrong with the Web API or the token, in one sentence."""
        return self._trouble

    def check(self) -> str | None:
        """Ask Slack, and return what is wrong. An idle bot makes no other call that would find out."""
        with suppress(Exception):
            self.call("auth.test")
        return self._trouble

    def require_turn_to_post(self, channel: str) -> None:
        """Raise the RateLimited that a post would, before anything is claimed for it."""
        if (wait := self._limited_until.get(channel, 0) - time.monotonic()) > 0:
            raise RateLimited(wait)

    def call(self, method: str, **arguments: Any) -> dict[str, Any]:
        """Call a method. After any error that is not a Failure, it is unknown whether Slack acted."""
        posts = method == "chat.postMessage"
        limit = arguments["channel"] if posts else method
        if (wait := self._limited_until.get(limit, 0) - time.monotonic()) > 0:
            raise RateLimited(wait)
        if -wait > self._pauses.get(limit, 0):
            self._pauses.pop(limit, None)
        try:
            answer: dict[str, Any] = getattr(self.client, method.replace(".", "_"))(**arguments).data
        except SlackApiError as error:
            response = error.response
            if response.status_code == 429:
                self.rate_limits[method] += 1
                wait = float({name.lower(): v for name, v in response.headers.items()}.get("retry-after", 1))
                self._limited_until[limit] = time.monotonic() + wait
                if posts:
                    self._pauses[limit] = min(wait, BETWEEN_POSTS)
                raise RateLimited(wait) from None
            if not (code := refusal_in(response)):
                self._trouble = "Slack's API is failing."
                raise
            raise self._refusal(method, code, _pointers(response)) from None
        except (OSError, HTTPException):
            self._trouble = "Slack's API can't be reached."
            raise
        self._trouble = None
        if pause := self._pauses.get(limit):
            self._limited_until[limit] = max(self._limited_until[limit], time.monotonic() + pause)
        return answer

    def _refusal(self, method: str, code: str, pointers: tuple[str, ...]) -> Failure:
        if pointers:
            log.warning("Slack answered %s with %s at %s", method, code, ", ".join(pointers))
        trouble = f"Slack refuses the bot's token ({code})." if code in BAD_TOKEN else None
        self._trouble = trouble
        if trouble and method not in TOKEN_CHECKS:
            return Unavailable(trouble)
        return SlackRefusal(method, code, pointers)

    def each(self, method: str, field: str, **arguments: Any) -> Iterator[Any]:
        return paged(self.call, method, field, PAGE, **arguments)

    def posting(
        self, key: str, channel: str, thread: str | None, message: Message, run: int | None = None
    ) -> WriteRequest:
        """Return the ledger's request to post a message. Its receipt is the message's timestamp."""

        def send(marker: str) -> str:
            answer = self.call(
                "chat.postMessage",
                channel=channel,
                thread_ts=thread,
                reply_broadcast=True if thread and message.broadcast else None,
                text=message.text,
                blocks=message.blocks,
                parse="none",
                unfurl_links=False,
                unfurl_media=False,
                metadata={"event_type": MARKER, "event_payload": {"marker": marker}},
            )
            return str(answer["ts"])

        return WriteRequest(key, send, partial(self.find, channel, thread), TIMEOUT, True, run, message.hash)

    def find(self, channel: str, thread: str | None, marker: str) -> str | None:
        """Return the timestamp of the message with this marker, or the id of the file."""
        for message in self.since(channel, thread, marker):
            if message.get("metadata", {}).get("event_payload", {}).get("marker") == marker:
                return str(message["ts"])
            if message.get("files") and has_marker_block(message, marker):
                return str(message["files"][0]["id"])
        return None

    def since(self, channel: str, thread: str | None, marker: str) -> Iterator[Any]:
        """Yield the messages that may have this marker, which begins with the time at which it was made."""
        where = {"channel": channel, "oldest": str(int(marker.split("-")[0]) - 300)} | (
            {"ts": thread} if thread else {}
        )
        method = "conversations.replies" if thread else "conversations.history"
        return self.each(method, "messages", include_all_metadata=True, **where)

    def delete(self, channel: str, ts: str | None) -> None:
        try:
            self.call("chat.delete", channel=channel, ts=ts)
        except SlackRefusal as refusal:
            if refusal.code != "message_not_found":
                raise

    def post_ephemeral(self, channel: str, thread: str | None, user: str, message: Message) -> None:
        fields = {"text": message.text, "blocks": message.blocks}
        self.call("chat.postEphemeral", channel=channel, thread_ts=thread, user=user, **fields)

    def permalink(self, channel: str, ts: str) -> str:
        return str(self.call("chat.getPermalink", channel=channel, message_ts=ts)["permalink"])

    def hosts(self, url: str) -> bool:
        """Return whether the bot's token may go to this address. A linked file's can be anyone's."""
        target, api = urlsplit(url), urlsplit(self.client.base_url)
        if (target.scheme, target.netloc) == (api.scheme, api.netloc):
            return True
        return target.scheme == "https" and target.netloc == f"files.{api.netloc}"

    def upload(self, url: str, data: bytes) -> None:
        """Send a file's bytes. The address is permission enough, so the token is not sent."""
        require_ledger_write("An upload to Slack")
        if not self.hosts(url):
            raise Failure("The address for the upload is not Slack's.")
        with _file_transfer_errors():
            httpx2.post(url, content=data, timeout=TIMEOUT, verify=_tls()).raise_for_status()

    def download(self, url: str, limit: int) -> bytes:
        """Return a file's bytes, stopping once there are more than `limit`."""
        data = bytearray()
        headers = {"Authorization": f"Bearer {self.client.token}"}
        with (
            _file_transfer_errors(),
            httpx2.stream(
                "GET", url, headers=headers, timeout=TIMEOUT, verify=_tls(), follow_redirects=True
            ) as response,
        ):
            response.raise_for_status()
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > limit:
                    break
        return bytes(data)
