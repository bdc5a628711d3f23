"""`/countersign list`: an exact list that only its sender sees, and that needs no model."""

import re
from typing import get_args

from agents.interfaces.lookup import Kind, ListRecords, StatusFilter
from agents.interfaces.lookup_results import Listing
from agents.knowledge.answers.lists import left_out, line
from agents.records import Section
from agents.text import counted
from agents.tools import Misuse
from bot.engine.run import Refused
from bot.slack import blocks as b
from bot.slack.blocks import Message
from bot.slack.cards import titled_list
from bot.slack.commands import COMMAND, Command
from bot.slack.services import SlackServices

PAGE = 15
"""With their links, this many lines fit in a message."""

KINDS = [kind for kind in get_args(Kind) if kind]
PRIORITIES = [one for one in get_args(ListRecords.model_fields["priority"].annotation) if one]
FILTERS = {
    **{word: ("kind", kind) for kind in KINDS for word in (kind, f"{kind}s")},
    **{status: ("status", status) for status in get_args(StatusFilter)},
    **{word.lower(): ("priority", one) for one in PRIORITIES for word in (one, f"{one}s")},
    **{weight: ("weight", weight) for weight in ("key", "minor")},
    "all": ("status", "any"),
    "mine": ("owner", "me"),
}
"""The field and the value that each word sets."""
USAGE = (
    f"As in: {COMMAND} list actions mine open\n"
    f"Kinds: {', '.join(f'{kind}s' for kind in KINDS)}.\n"
    f"Statuses: {', '.join(get_args(StatusFilter))}.\n"
    f"Also: mine, {', '.join(PRIORITIES)}, key, minor, a meeting such as MTG-003, and page 2."
)


def on_command(services: SlackServices, command: Command) -> Message:
    lookup = services.service(command.user, command.channel).lookup
    query = query_in(command.text)
    try:
        listing = lookup.list_records(query, PAGE)
    except Misuse as why:
        raise Refused(str(why)) from None
    drawn = _drawn(listing, command.text, with_project=len(lookup.projects) > 1)
    if minor := sum(one.total for one in left_out(lookup, query)):
        note = f"Not listed: {counted(minor, 'smaller point')}. See: {COMMAND} list only said"
        return Message(drawn.summary, [*drawn.blocks, b.context(b.plain(note))])
    return drawn


def query_in(text: str) -> ListRecords:
    """Read the filters, in any order. Raises Refused rather than leave one out."""
    fields: dict[str, object] = {}
    phrases = "|".join(["page [1-9][0-9]{0,5}", *(word for word in FILTERS if " " in word)])
    for word in re.findall(rf"(?:{phrases})(?![^\s,])|[^\s,]+", " ".join(text.lower().split())):
        field, value = _filter(word)
        if fields.setdefault(field, value) != value:
            raise Refused(f"A list takes one {field} at a time.")
    return ListRecords.model_validate(fields)


def _filter(word: str) -> tuple[str, object]:
    if word in FILTERS:
        return FILTERS[word]
    if word.startswith("page "):
        return "page", int(word.removeprefix("page "))
    if re.fullmatch(r"[a-z]+-\d+", word):
        return "meeting", word.upper()
    raise Refused(f"I can't list by “{b.clip(word, 40)}”. {USAGE}")


def _drawn(listing: Listing, typed: str, with_project: bool) -> Message:
    if not listing.total:
        return b.notice(f"{listing.title}: none.")
    title = f"{listing.title} ({listing.total:,})"
    facts = tuple(line(record, with_project) for record in listing.records)
    blocks = [b.rich(*titled_list(Section(title=title, facts=facts)))]
    if listing.pages > 1:
        again = " ".join([COMMAND, "list", *re.sub(r"(?i)page\s+\d+", "", typed).split()])
        more = f" Next: {again} page {listing.page + 1}" if listing.page < listing.pages else ""
        blocks.append(b.context(b.plain(f"Page {listing.page} of {listing.pages}.{more}")))
    return Message(title, blocks)
