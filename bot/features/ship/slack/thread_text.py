"""Reads a Slack thread and its text files as a ticket, and lists what it leaves out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import indent

from agents.base import Failure, Unavailable
from agents.repositories.material import abridged
from agents.text import clipped, counted, shares
from agents.text.credentials import masked
from bot.engine.run import Refused
from bot.features.ship.tasks import ThreadTicket
from bot.slack.api import Payload
from bot.slack.message_text import author_of, full_text, plain_text, warn_authors_of_credentials
from bot.slack.services import SlackServices
from bot.store import runs
from bot.transcripts import NotATranscript, Unreadable
from bot.transcripts.decoding import rows_of

# Together these stay within the characters of a ticket that the planner is shown.
MESSAGES_ROOM = 15_000
MESSAGE_ROOM = 4_000
FILES_ROOM = 11_000
MAX_FILES = 10
MAX_MB = 1
NOT_TEXT = ("image/", "audio/", "video/", "application/pdf", "application/vnd.slack-docs")


class _LeftOut(Exception):
    """A file is not read. The message follows its name and "which"."""


def read_thread(
    services: SlackServices, channel: str, thread: str, picked: str, by: str, bot: str
) -> ThreadTicket:
    """Read what everyone but the bot has said. `picked` is the message on which the user `by` asked."""
    replies = services.api.each("conversations.replies", "messages", channel=channel, ts=thread)
    # Each page begins with the thread's first message.
    written = {one["ts"]: one for one in replies if full_text(one).strip() or one.get("files")}
    others = {ts: one for ts, one in written.items() if one.get("user") != bot}
    by_importance = [others[ts] for ts in dict.fromkeys((thread, picked, *reversed(others))) if ts in others]
    said = dict(_fitting_messages(services, by_importance, picked if picked != thread else None))
    kept = by_importance[: len(said)]
    warn_authors_of_credentials(services, channel, kept, but=by)
    files, notes = _read_files(services, kept)
    first_words = (_words(services, others[ts]) for ts in sorted(said))
    title = next(filter(None, first_words), None) or next((heading for heading, _ in files), None)
    if not title:
        raise Refused("Nobody but me has written any text in that thread. Use /ship with your own words.")
    if own := len(written) - len(others):
        notes.insert(0, f"{counted(own, 'message')} of my own")
    if older := len(others) - len(kept):
        notes.insert(
            0, f"{counted(older, 'older reply', 'older replies')}, past {MESSAGES_ROOM:,} characters"
        )
    if long := sum(len(_indented(_words(services, one))) > MESSAGE_ROOM for one in kept):
        notes.append(f"the middle of {counted(long, 'message')} of over {MESSAGE_ROOM:,} characters")
    parts = [
        "A discussion in Slack, oldest message first. What someone wrote is indented under their name.",
        *(said[ts] for ts in sorted(said)),
        *(f"{heading}:\n{text}" for heading, text in files),
        *([f"Countersign left out: {'; '.join(notes)}."] if notes else []),
    ]
    url = services.api.permalink(channel, thread)
    return ThreadTicket(
        f"{channel} {thread}", url, title.partition("\n")[0], "\n\n".join(parts), tuple(notes)
    )


def _fitting_messages(
    services: SlackServices, messages: Sequence[Payload], picked: str | None
) -> Iterator[tuple[str, str]]:
    """Yield each message's timestamp, and its words under their author, until the room is used."""
    room = MESSAGES_ROOM
    for message in messages:
        mark = ", in the message that was chosen to be shipped" * (message["ts"] == picked)
        words = abridged(_indented(_words(services, message) or "(a file)"), MESSAGE_ROOM)
        text = f"{_speaker(services, message)}{mark}:\n{words}"
        if (room := room - len(text) - 2) < 0:
            return
        yield message["ts"], text


def _words(services: SlackServices, message: Payload) -> str:
    return masked(plain_text(services, full_text(message))).strip()


def _speaker(services: SlackServices, message: Payload) -> str:
    name = clipped(author_of(services, message), 80)
    if message.get("bot_id") or not message.get("user"):
        return f"{name} (an app)"
    return name if services.members.users.get(message["user"]).insider else f"{name} (a guest)"


def _indented(text: str) -> str:
    """Indent every line, so that none can pass for another person's name."""
    return indent(text, "  ")


def _read_files(
    services: SlackServices, messages: Sequence[Payload]
) -> tuple[list[tuple[str, str]], list[str]]:
    """Return a heading and a text for each file that is read, and a note on each that is not read whole."""
    shared = [(file, message) for message in messages for file in message.get("files", ())]
    shared.sort(key=lambda pair: pair[0].get("mimetype", "").startswith(NOT_TEXT))
    read, notes = [], []
    for file, message in shared[:MAX_FILES]:
        try:
            file = _details(services, file)
            read.append((_name(file), _speaker(services, message), _indented(_text_of(services, file))))
        except _LeftOut as why:
            notes.append(f"{_name(file)}, which {why}")
    files = []
    for (name, speaker, text), room in zip(read, shares([one[2] for one in read], FILES_ROOM), strict=True):
        files.append((f"The file {name}, from {speaker}", abridged(text, room)))
        if len(text) > room:
            notes.append(f"the middle of {name}, as files share {FILES_ROOM:,} characters")
    if more := len(shared[MAX_FILES:]):
        notes.append(f"{counted(more, 'more file')}, past the limit of {MAX_FILES}")
    return files, notes


def _name(file: Payload) -> str:
    return clipped(file.get("name") or "a file", 60)


def _details(services: SlackServices, file: Payload) -> Payload:
    """Return all that Slack says of a file. In a channel shared with outsiders, a message has only its id."""
    if file.get("file_access") != "check_file_info":
        return file
    with _left_out_if_refused():
        details: Payload = services.api.call("files.info", file=file["id"])["file"]
    return details


def _text_of(services: SlackServices, file: Payload) -> str:
    url, limit = file.get("url_private_download") or file.get("url_private"), MAX_MB * 2**20
    if not url:
        raise _LeftOut("Slack no longer has")
    if file.get("mimetype", "").startswith(NOT_TEXT):
        raise _LeftOut("is not text")
    if not services.api.hosts(url):
        raise _LeftOut("is kept outside Slack")
    with services.engine.database.read() as session:
        # A copy of a meeting would leave its channel unapproved, and outlast `forget`.
        if any(runs.transcript(session, run) for run in runs.of_file(session, file["id"])):
            raise _LeftOut("is a meeting's transcript")
    with _left_out_if_refused():
        data = services.api.download(url, limit)
    if len(data) > limit:
        raise _LeftOut(f"is over {MAX_MB} MB")
    try:
        return masked("\n".join(rows_of(data)))
    except NotATranscript:
        raise _LeftOut("is not text") from None
    except Unreadable:
        raise _LeftOut("is empty or could not be opened") from None


@contextmanager
def _left_out_if_refused() -> Iterator[None]:
    try:
        yield
    except Unavailable:
        raise
    except Failure:
        raise _LeftOut("Slack would not give me") from None
