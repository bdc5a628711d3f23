"""Reads Zoom's chat, from the cloud or saved on a laptop."""

import re
from collections import Counter
from collections.abc import Sequence

from bot.transcripts import markup, names, times
from bot.transcripts.turns import Kind, ParsedFile, Turn

_TIME = r" {0,8}(?:(?P<date>\d{4}-\d\d-\d\d) )?(?P<time>\d\d?:\d\d:\d\d)"
_SAVED = re.compile(rf"{_TIME}\s{{1,8}}From\s{{1,4}}(?P<who>.{{1,200}}?) ?:(?:\s|$)")
_CLOUD = re.compile(rf"{_TIME}(?: ?\t ?| {{2,8}})(?P<who>[^\t]{{1,200}}?):(?:\s|$)")
_ANY = re.compile(rf"{_TIME}\s{{1,8}}(?P<who>[^\t]{{1,200}}?) ?:(?:\s|$)")
_REACTION = re.compile(
    r"Reacted to .{1,2000} with \S{1,20}|Removed an? \S{1,20} reaction from .{1,2000}", re.S
)
_QUOTE = re.compile(r"Replying to [\"“].{0,2000}?[\"”](?::?(?:\n|$)|: )", re.S)


def read(rows: Sequence[str]) -> ParsedFile | None:
    as_written, rows = rows, _in_english(rows)
    first = next((at for at, row in enumerate(rows[:6]) if _head(row)), None)
    if first is None or markup.opens_quotation(rows[:first]):
        return None
    messages: list[Turn] = []
    for row in rows[first:]:
        if head := _head(row):
            messages.append(Turn(head["who"], start=times.seconds(head["time"]), kind=Kind.MESSAGE))
            row = row[head.end() :]
        messages[-1].rows.append(row.strip())
    saved = _SAVED.match(rows[first])
    certain = bool(saved and rows is as_written) or any(
        _own_words(message.text) != message.text for message in messages
    )
    if not certain and sum(_is_person(message.speaker or "") for message in messages) < len(messages) / 2:
        return None
    if saved or times.is_time_of_day(messages):
        times.count_from_first(messages)
    for message in messages:
        message.speaker = names.public_sender(message.speaker or "", addressed=bool(saved))
        message.rows = [_own_words(message.text.strip())]
    header = [*rows[:first], (saved and saved["date"]) or ""]
    return ParsedFile("zoom-chat", [message for message in messages if message.speaker], header, certain)


def _in_english(rows: Sequence[str]) -> Sequence[str]:
    """Translate headers such as "Von Ana an Alle", known by their structure, or return `rows` itself.

    "Everyone" is the commonest recipient that never writes and has no remark such as "(Privat)".
    """
    if not any(map(_ANY.match, rows[:6])):
        return rows
    heads = {at: head for at, row in enumerate(rows) if (head := _ANY.match(row))}
    labels = [head["who"].split() for head in heads.values()]
    if len({word for label in labels for word in label[:1]} - {"From"}) != 1 or labels[0][:1] == ["From"]:
        return rows
    to = next((w for w in labels[0][2:-1] if w.islower() and all(w in one[2:-1] for one in labels)), None)
    if to is None or all(label == labels[0] for label in labels):
        return rows
    pairs = [" ".join(label[1:]).split(f" {to} ", 1) for label in labels]
    senders = {sender for sender, _ in pairs}
    public = Counter(whom for _, whom in pairs if whom not in senders and not whom.endswith(")"))
    everyone, rewritten = max(public, key=public.__getitem__, default=None), list(rows)
    for (at, head), (sender, whom) in zip(heads.items(), pairs, strict=True):
        who = f"From {sender} to {'Everyone' if whom == everyone else 'someone'}"
        rewritten[at] = rows[at][: head.start("who")] + who + rows[at][head.end("who") :]
    return rewritten


def _head(row: str) -> re.Match[str] | None:
    return _SAVED.match(row) or _CLOUD.match(row)


def _is_person(label: str) -> bool:
    return names.could_be_name(label) and not names.is_heading(label.split()[0])


def _own_words(message: str) -> str:
    if _REACTION.fullmatch(message):
        return ""
    return message[quote.end() :] if (quote := _QUOTE.match(message)) else message
