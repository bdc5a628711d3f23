"""Shows a pull request's diff to a check for conflicts, with every row numbered so that it can be cited."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.base import Context
from agents.code.diffs import FileDiff
from agents.code.listing import Listed, latest_text
from agents.records.findings import By, Finding
from agents.repositories.change import ProposedChange
from agents.repositories.passages import QUOTE, Quote
from agents.repositories.repeated_findings import still_open, with_anchors
from agents.text import clipped, lines_of
from agents.text.credentials import masked, secrets_in
from agents.text.markdown import flat

_VERBS = {"+": "adds", "-": "removes"}


@dataclass(frozen=True)
class _Row:
    file: FileDiff
    line: int
    """The line's number. For a removed line, that of the line above it."""
    text: str


class ChangedLines:
    def __init__(self, proposal: ProposedChange, files: Sequence[Listed], by: By = "architecture") -> None:
        self._proposal, self._by = proposal, by
        self._rows: dict[int, _Row] = {}
        self._shown: list[str] = []
        diffs = {file.path: file for file in proposal.diff}
        for file in files:
            self._shown.append(f"File {flat(file.path)} ({file.change})")
            line = 1
            for row in lines_of(file.diff):
                number, tab, text = row.partition("\t")
                if not tab or not (number.isdigit() or not number):
                    self._shown.append(flat(row))
                    continue
                line = int(number or line)
                self._rows[len(self._rows) + 1] = _Row(diffs[file.path], line, text)
                self._shown.append(f"[{len(self._rows)}] {text[:1]} {flat(text[1:])}")

    def as_draft(self, ctx: Context) -> str:
        rejected = [saved.record for saved in ctx.run.rejected(Finding) if saved.record.by == self._by]
        heard = (
            f"{label}: {flat(one.path)}: {flat(one.text)}"
            for label, findings in (("Rejected", rejected), ("Open", still_open(self._proposal)))
            for one in findings
        )
        return "\n".join(
            [f"Draft 1 (pull request): {flat(clipped(self._proposal.intent, 600))}", *self._shown, *heard]
        )

    def finding(self, number: int, theirs: Quote, reason: str) -> Finding | None:
        """Return the finding of a conflict with a document."""
        cited = f"{theirs.document}, line {theirs.line}: “{masked(theirs.words)}”"
        return self.conflict(number, cited, theirs.marks, reason)

    def conflict(self, number: int, cited: str, grounds: tuple[str, ...], reason: str) -> Finding | None:
        """Return a finding at the numbered row, or None if there is no such row."""
        if not (row := self._rows.get(number)):
            return None
        words = row.text[1:].strip()
        # The whole files are searched, as one line of a key does not look like one.
        secrets = secrets_in(f"{row.file.before or ''}\n{row.file.after or ''}")
        ours = "[secret]" if any(words in one for one in secrets if "\n" in one) else masked(words)
        text = (
            f"Conflicts with {cited} "
            f"This {_VERBS.get(row.text[:1], 'has')}: “{clipped(ours, QUOTE)}” {clipped(masked(reason), 400)}"
        )
        finding = Finding(
            by=self._by,
            severity="blocker",
            path=row.file.path,
            line=row.line,
            text=text.strip(),
            grounds=grounds,
        )
        return with_anchors(finding, latest_text(row.file))
