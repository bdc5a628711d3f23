"""Finds the open actions that a stand-up answer says are done, and that its writer may close."""

import re
from collections.abc import Iterable

from agents.interfaces.memory import Entry
from agents.records import Record
from agents.records.minutes import Action
from agents.text.record_ids import id_pattern
from bot.service import Service

MOST = 10

_ID = id_pattern(Action.prefix)
_IDS = rf"{_ID}(?:(?:,? and |, ?| ?& ?| ){_ID})*"
_DONE = r"(?:done|finished|completed?|closed)"
_AT_LAST = r"(?:(?:now|just|also|finally|all|both) )*"
# A claim is a whole clause. Any other word in it, such as "not", "almost" or "by Friday", may take it back.
_CLAUSE = r"(?:^\W*|[.,;:!] |\b(?:and|but) )(?:(?:yesterday|today) )?"
_END = r"(?: (?:now|today|yesterday|already|too))?(?=[^\w?]*$|[.,;!] | and )"
_CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_CLAUSE}(?P<ids>{_IDS})(?: (?:is|are|was|were)|:| [-–—])? {_AT_LAST}{_DONE}{_END}",
        rf"{_CLAUSE}(?:(?:I|we)(?:['’]ve|['’]m| have| am)? )?{_AT_LAST}"
        rf"(?:done|finished|completed|closed)(?: with|:| [-–—])? (?P<ids>{_IDS}){_END}",
        # A line of the drafted answer, which they have marked.
        rf"^\W*(?P<ids>{_ID}) (?:(?!{_ID}).)*(?:\({_DONE}\)| [-–—] {_DONE})\.?$",
    )
]


def said_done(text: str) -> list[str]:
    """Return the ids of the actions that the text says are done."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    claims = (found["ids"] for line in lines for claim in _CLAIMS for found in claim.finditer(line))
    numbers = dict.fromkeys(int(number) for ids in claims for number in re.findall(_ID, ids))
    return [f"{Action.prefix}-{number:03}" for number in numbers]


def closable(service: Service, answers: Iterable[str]) -> list[Entry[Record]]:
    """Return those that are open, that the stand-up's channel may see, and that the writer may close."""
    memory = service.memory
    entries = (memory.entry(name) for name in said_done("\n".join(answers))[:MOST])
    return [entry for entry in entries if entry and _is_open(entry) and _may_close(service, entry)]


def _is_open(entry: Entry[Record]) -> bool:
    return entry.state in ("approved", "draft") and entry.current and not (entry.closed or entry.edited)


def _may_close(service: Service, entry: Entry[Record]) -> bool:
    owner = entry.record.owner if isinstance(entry.record, Action) else None
    return bool(owner and owner.user == service.user) or service.may_approve(entry.origin.channel)
