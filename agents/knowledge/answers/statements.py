"""Checks a model's statement against the sources that it cites, and says how far it is approved."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable, Sequence

from agents.knowledge.answers.sources import SAID, Source, Standing, in_brackets
from agents.records import Fact, joined
from agents.records.transcript import FROM_NOTES
from agents.text import terms
from agents.text.figures import unsaid

MAX_STATEMENT = 500
ID = r"(?i)\b[a-z][a-z0-9]+-\d+\b"


def unsupported(text: str, cited: Sequence[Source]) -> list[str]:
    """Return what keeps a statement from being shown. It is sound if there is nothing."""
    if not cited:
        return ["it cites no source"]
    if not 0 < len(text.strip()) <= MAX_STATEMENT:
        return [f"it must have 1 to {MAX_STATEMENT} characters"]
    words, headings = " · ".join(one.words for one in cited), " ".join(one.heading for one in cited)
    dates = [date for one in cited for date in one.dates]
    return [f"its sources lack {one}" for one in missing(text, words, headings, dates)]


def missing(text: str, words: str, names: str = "", dates: Iterable[dt.date] = ()) -> list[str]:
    """Return the ids, quotations and figures of a text that are not in the words.

    `names` may bear out an id or a quotation, and `dates` a date, but neither bears out any other figure.
    """
    known = terms.folded(f"{words} {names}")
    # A transcript writes RFC-9110 as RFC9110 or RFC 9110.
    ids = re.findall(ID, terms.folded(text))
    absent = [name.upper() for name in ids if not re.search(rf"\b{name.replace('-', '[- ]?')}\b", known)]
    absent += [f"“{phrase}”" for phrase in terms.quoted(text) if phrase.strip(".,") not in known]
    for date in set(dates):
        month, nth = rf"{date:%b}[a-z]*\.?", rf"\b{date.day}(?:st|nd|rd|th)?\b"
        text = re.sub(rf"{date}|(?:{nth} (?:of )?{month}|{month} {nth})(?:,? {date.year})?", "", text)
    return absent + unsaid(re.sub(ID, "", unicodedata.normalize("NFKC", text)), re.sub(ID, "", words))


def stated(text: str, cited: Sequence[Source]) -> Fact:
    """Return a sound statement between its label and its links."""
    # A line that adds nothing to the record which quotes it would make that read as unapproved.
    records = {one.cite.id for one in cited}
    bare = (SAID,), (SAID, FROM_NOTES)
    needed = [one for one in cited if not (records.intersection(one.records) and one.marks in bare)]
    if not unsupported(text, needed):
        cited = needed
    only_lines = all(SAID in one.marks for one in cited)
    links: list[Fact] = []
    for link in dict.fromkeys(one.cite for one in cited):
        marks = [mark for one in cited if one.cite == link for mark in one.marks]
        links.append((link, in_brackets([mark for mark in marks if not (only_lines and mark == SAID)])))
    standings = {one.standing for one in cited} - {"observed"}
    label = _document_label(standings) + _approval_label(standings, any(one.records for one in cited))
    return f"{label}{' '.join(text.split())} — ", *joined(", ", links)


def _document_label(standings: set[Standing]) -> str:
    """Return the words that say that a statement rests on a document, which nobody approved in Slack."""
    if not (written := standings & {"document", "outdated document"}):
        return ""
    what = "a document that is out of date" if "outdated document" in written else "the team's documents"
    return f"From {what}: " if written == standings else f"Partly from {what}. "


def _approval_label(standings: set[Standing], quoted: bool) -> str:
    """Return the words that say how far a statement is approved. They go first, so that nobody misses them.

    `quoted` is whether an approved record quotes one of its lines.
    """
    approved = "approved" in standings
    if "turned down" in standings:
        return "Partly turned down: " if approved or quoted else "Said, but turned down: "
    if "draft" in standings:
        return "Partly not yet approved: " if approved else "Not yet approved: "
    if "outdated" in standings and not approved:
        return "No longer current: "
    # Approving minutes approves none of the items in them, and a rejected one may be out of sight.
    if "outdated minutes" in standings:
        return "From minutes that no longer all stand: "
    if "minutes" in standings:
        return "From the minutes: "
    if "said" in standings:
        return "Partly only said: " if approved else f"{SAID.capitalize()}: "
    return ""
