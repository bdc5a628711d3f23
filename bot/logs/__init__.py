"""Writes the log: one JSON object a line, or text for a person."""

import datetime as dt
import json
import logging
import sys
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import Any

from bot.logs.redaction import OUR_PACKAGES, is_ours, message_of, traceback_of

log = logging.getLogger(__name__)

FIELDS = ("run", "step", "agent", "outcome", "seconds")
"""What `about`, or a call's `extra`, may add to a line."""
SHORTEST_SECRET = 6
"""Hiding a shorter one would garble ordinary words, and so give it away."""

_about: ContextVar[Mapping[str, object]] = ContextVar("about", default=MappingProxyType({}))


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Put these fields on every line that this thread writes meanwhile, a library's included."""
    token = _about.set({**_about.get(), **fields})
    try:
        yield
    finally:
        _about.reset(token)


def begin() -> None:
    """Start logging warnings. Call it before any library is loaded, since some add their own handlers."""
    logging.setLoggerClass(_RootOnlyLogger)
    logging.captureWarnings(True)
    # A line that could not be written would be printed raw, with its arguments.
    logging.raiseExceptions = False
    # It logs each fault that it raises, and we report those ourselves.
    logging.getLogger("slack_sdk.web").setLevel(logging.CRITICAL)
    _install(Lines(as_json=False))


def for_service(form: str, level: str, secrets: Collection[str]) -> None:
    """Set up the running bot's log. `level` is for our own lines; a library's are shown from warnings up."""
    _install(Lines(form == "json" or (form == "auto" and not sys.stderr.isatty()), secrets))
    set_level(level)
    sys.excepthook = lambda _, error, __: _uncaught(error)
    threading.excepthook = lambda raised: _uncaught(raised.exc_value)
    sys.unraisablehook = lambda raised: _uncaught(raised.exc_value)


def set_level(level: str) -> None:
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())


def name_worker(worker: str) -> None:
    for handler in logging.root.handlers:
        if isinstance(handler.formatter, Lines):
            handler.formatter.worker = worker


class Lines(logging.Formatter):
    def __init__(self, as_json: bool, secrets: Collection[str] = ()) -> None:
        super().__init__()
        self.worker: str | None = None
        self._as_json = as_json
        self._secrets = sorted((one for one in secrets if len(one) >= SHORTEST_SECRET), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        time = dt.datetime.fromtimestamp(record.created, dt.UTC).isoformat(timespec="milliseconds")
        message = self._without_secrets(message_of(record))
        error = record.exc_info[1] if record.exc_info else None
        trace = self._without_secrets(traceback_of(error)) if error else None
        given = {**_about.get(), **(vars(record) if is_ours(record) else {})}
        fields = _without_none({"worker": self.worker, **{name: given.get(name) for name in FIELDS}})
        if self._as_json:
            head = {"time": time, "level": record.levelname.lower(), "logger": record.name}
            return json.dumps(_without_none({**head, "message": message, **fields, "traceback": trace}))
        tail = "".join(f" {name}={value}" for name, value in fields.items())
        return "\n".join(filter(None, (f"{time} {record.levelname} {record.name}: {message}{tail}", trace)))

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


class _RootOnlyLogger(logging.Logger):
    """A logger that uses only the root's handlers. DBOS, PyGithub and Hugging Face add unredacted ones."""

    def callHandlers(self, record: logging.LogRecord) -> None:
        if is_ours(record) or record.levelno >= logging.WARNING:
            logging.root.callHandlers(record)


def _install(lines: Lines) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(lines)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)


def _uncaught(error: BaseException | None) -> None:
    log.critical("Nothing caught this, in thread %s", threading.current_thread().name, exc_info=error)


def _without_none(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
