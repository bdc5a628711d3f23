"""Lets a model read and rewrite a file whose credentials it is not shown, without losing them."""

import re
from collections import defaultdict

from agents.text.credentials import MASK, masked, masked_lines
from agents.tools import Misuse

AMBIGUOUS = (
    f"It is not clear which credential each {MASK} stands for, so nothing was written. "
    "Change or remove one such line at a time, with edit_file."
)
COPIED = (
    f"Nothing was written, as {MASK} only stands for a credential that you are not shown, and would be "
    "committed as those eight characters. Read the value from a setting, or in a test or an example use a "
    "plain one such as `password`. If you do mean that very text, write it with `run`."
)
_SAMPLE = "x7Kq2Zm9Xw4Rt8Lv"


def require_no_copied_mask(before: str, after: str) -> None:
    """Refuse a text that has gained a mask in the place of a value, unless the file has such already."""
    if _has_mask_as_value(after) and not _has_mask_as_value(before):
        raise Misuse(COPIED)


def _has_mask_as_value(text: str) -> bool:
    """Return whether a mask stands for a value, as it does not in `cache[secret]` or a TOML table's name."""
    if MASK not in text:
        return False
    filled = text.replace(MASK, _SAMPLE)
    quoted = re.search(rf"""["'`]{re.escape(MASK)}["'`]""", text)
    return bool(quoted) or masked(filled).count(_SAMPLE) < filled.count(_SAMPLE)


class MaskedFile:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._masked = masked_lines(self._lines)[0]
        self.shown = "\n".join(self._masked)
        """The text with its credentials masked, line for line."""

    def edited(self, old: str, new: str) -> str:
        """Return the whole text, with the one passage that is shown as `old` replaced."""
        start = self.shown.index(old)
        first = self.shown.count("\n", 0, start)
        end = first + old.count("\n") + 1
        passage = "\n".join(self._masked[first:end]).replace(old, new)
        return "\n".join([*self._lines[:first], self._restored(passage, first, end), *self._lines[end:]])

    def rewritten(self, text: str) -> str:
        """Return a new text for the whole file, with its credentials put back."""
        return self._restored(text, 0, len(self._lines))

    def _restored(self, text: str, first: int, end: int) -> str:
        """Put the credentials back into a passage.

        A line that is kept gets its own credentials back. So does one that is changed, if no other is.
        """
        before: dict[str, list[list[str]]] = defaultdict(list)
        for line, shown in zip(self._lines[first:end], self._masked[first:end], strict=True):
            if MASK in shown:
                before[shown.strip()].append(_hidden(line, shown))
        lines, after = text.split("\n"), defaultdict(list)
        for number, line in enumerate(lines):
            if MASK in line:
                after[line.strip()].append(number)
        pairs = [(numbers, before[shown]) for shown, numbers in after.items() if shown in before]
        changed = [number for shown in after if shown not in before for number in after[shown]]
        gone = [values for shown in before if shown not in after for values in before[shown]]
        if changed and (gone := [values for values in gone if set(values) != {MASK}]):
            pairs.append((changed, gone))
            if len(changed) > 1 or lines[changed[0]].count(MASK) != len(gone[0]):
                raise Misuse(AMBIGUOUS)
        for numbers, hidden in pairs:
            if all(values == hidden[0] for values in hidden):
                hidden = hidden[:1] * len(numbers)
            if len(numbers) != len(hidden):
                raise Misuse(AMBIGUOUS)
            for number, values in zip(numbers, hidden, strict=True):
                parts = zip(lines[number].split(MASK), [*values, ""], strict=False)
                lines[number] = "".join(part + value for part, value in parts)
        return "\n".join(lines)


def _hidden(line: str, shown: str) -> list[str]:
    """Return what each mask in a line stands for."""
    match = re.fullmatch("(.*?)".join(map(re.escape, shown.split(MASK))), line, re.DOTALL)
    assert match
    return list(match.groups())
