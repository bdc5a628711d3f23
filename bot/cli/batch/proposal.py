"""Writes a meeting's drafts as record files, and lists what to check before merging them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from agents.interfaces import memory
from agents.interfaces.memory import Link, Origin
from agents.knowledge import markdown_text, pages
from agents.knowledge.page_reader import CLOSED, KINDS, ON_MERGE
from agents.records import Record, Ref
from agents.records.meeting import Meeting
from agents.records.minutes import Closure, Minutes
from agents.text import clipped, day
from agents.text.markdown import literal, unlinked
from bot.cli.batch.existing_records import LINKS
from bot.cli.batch.ids import id_of
from bot.cli.drafting import Draft, ProcessedMeeting
from bot.cli.report import in_one_line, quoted, related
from bot.engine.card_views import CardView

MERGING = "Merging this file is its approval. Until then, nobody has approved it."
ASSUMED = "The meeting's date is assumed, and deadlines are counted from it. Put the date in the file's name."
HOW = (
    "Read each statement against its quotes, and edit what is wrong. To drop a record, delete its file and "
    "what the minutes say of it, summary included. To drop them all, close this pull request."
)
ROTATE = "**Rotate these credentials.** They are masked here, but the transcript's own file still has them."
SMALLER = "These were only said. They are in no file, so merging does not approve them."
MAX_BODY = 60_000
"""The most characters in a pull request's body. GitHub takes 65,536."""


class Proposal:
    def __init__(self, result: ProcessedMeeting, card_views: Sequence[CardView], hash: str) -> None:
        """`result` must already have its lasting ids. `hash` is that of its transcript."""
        self._result = result
        origin = Origin(id_of(Meeting, result, hash), result.title, result.date, run=0)
        drafts = [*result.overview, *result.items]
        # Merging approves every file, and a minor point needs no record.
        self._shown = [one for one in drafts if one.weight == "key"]
        self._minor = [one for one in drafts if one.weight == "minor"]
        self._records = {
            shown.id: _record(shown, card_view, origin)
            for shown, card_view in zip(drafts, card_views, strict=True)
            if shown.weight == "key"
        }
        self.paths = {
            id: pages.path_of(entry) for id, entry in self._records.items() if isinstance(entry.record, KINDS)
        }
        counts = Counter(warning for shown in self._shown for warning in shown.warnings)
        self._common_warnings = [warning for warning, n in counts.items() if n > max(2, len(self._shown) / 2)]

    @property
    def title(self) -> str:
        return unlinked(f"Records of {self._result.title}, {day(self._result.date)}")

    def page(self, id: str, paths: dict[str, str]) -> str:
        """Return the text of one record's file. `paths` has every file that it may link to."""
        entry, shown = self._records[id], next(one for one in self._shown if one.id == id)
        warnings = [MERGING, *map(related, shown.relations), *shown.warnings]
        if not isinstance(entry.record, Minutes):
            return pages.render(entry, status=ON_MERGE, paths=paths, warnings=warnings)
        fileless = [one for one in self._shown if one.id not in self.paths]
        warnings += self._common_warnings + [ASSUMED] * self._result.date_assumed
        warnings += [f"{one.id}: {warning}" for one in fileless for warning in self._warnings_of(one)]
        items, warnings = list(self._records.values()), list(dict.fromkeys(warnings))
        text = pages.render(entry, status=ON_MERGE, items=items, paths=paths, warnings=warnings)
        closed = markdown_text.bullets(list(self._closed()))
        return f"{text}\n## {CLOSED}\n\n{closed}\n" if closed else text

    @property
    def checklist(self) -> str:
        lines = list(self._checklist())
        fitting = sum(total <= MAX_BODY for total in accumulate(len(line) + 1 for line in lines))
        return "\n".join(lines[:fitting] + ["", "The rest is in the files."] * (fitting < len(lines))) + "\n"

    def _checklist(self) -> Iterator[str]:
        result = self._result
        how = "by Claude" if result.mode == "model" else "**offline, by plain rules,**"
        yield f"Drafted {how} from {literal(result.file)}. **Merging is the approval.**"
        yield ""
        yield HOW
        if result.masked:
            yield from ("", ROTATE, "", *(f"- {literal(str(one))}" for one in result.masked))
        if common := self._common_warnings + [ASSUMED] * result.date_assumed:
            yield from ("", *(f"- {literal(warning)}" for warning in common))
        for heading, has_warnings in (("Look closely", True), ("No warnings of their own", False)):
            if entries := [one for one in self._shown if bool(self._warnings_of(one)) == has_warnings]:
                yield from ("", f"## {heading}", "")
            for one in entries:
                yield f"- [ ] **{literal(' · '.join((one.id, *one.labels)))}** {literal(clipped(one.text))}"
                yield from (f"  - {literal(line)}" for line in (*self._warnings_of(one), *self._unfiled(one)))
        if self._minor:
            yield from ("", "## Smaller points", "", SMALLER, "")
            yield from (f"- {literal(clipped(in_one_line(one), 300))}" for one in self._minor)
        if aside := len(result.set_aside):
            yield from ("", f"Set aside by the checks, and in no file: {aside}.")

    def _warnings_of(self, shown: Draft) -> list[str]:
        return [
            *map(related, shown.relations),
            *(one for one in shown.warnings if one not in self._common_warnings),
        ]

    def _unfiled(self, shown: Draft) -> list[str]:
        """Return the facts and the first quote of a draft that has no file of its own to show them."""
        if shown.id in self.paths:
            return []
        said = [clipped(quoted(evidence), pages.QUOTE_LENGTH) for evidence in shown.evidence[:1]]
        return [*(f"{label}: {value}" for label, value in shown.facts), *said]

    def _closed(self) -> Iterator[str]:
        for shown in self._shown:
            if isinstance(closure := self._records[shown.id].record, Closure):
                said = (f" “{clipped(one.quote, pages.QUOTE_LENGTH)}”" for one in closure.evidence[:1])
                outcome = clipped(f"{closure.outcome.capitalize()}. {closure.text}{''.join(said)}", 1500)
                yield from (f"{other.id}: {outcome}" for other in shown.relations)


def _record(shown: Draft, card_view: CardView, origin: Origin) -> memory.Entry[Record]:
    links = (
        Link(shown.id, relation, one.id) if outgoing else Link(one.id, relation, shown.id)
        for one in shown.relations
        for how, (relation, outgoing) in LINKS.items()
        if how == one.relation
    )
    ref, notes = Ref(id=shown.id, hash=card_view.row.hash), tuple(card_view.notes.values())
    return memory.Entry(ref, card_view.record, "draft", origin, notes=notes, links=tuple(links))
