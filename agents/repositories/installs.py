"""Decides whether a branch's dependencies may be installed. A person must have allowed those very changes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from agents.base import Remark
from agents.code.diffs import FileDiff, masked_diff
from agents.records import short_hash
from agents.text import clipped
from agents.text.credentials import masked
from agents.tools import LimitReached

RISK = "Installing them runs the packages' own code in the sandbox."
_ANSWER = r"install(?: [0-9a-f]{12})+"
_OPENING = "This changes the dependencies"
_ENTRY = re.compile(r"""(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[^,\[\]{}\n])+""")


class NeedsApproval(LimitReached):
    """A person must approve an installation. The work is kept while they are asked this message."""


def described(files: Iterable[FileDiff]) -> tuple[str, ...]:
    """Return each changed manifest with what is new in it, for a plan's card."""
    found = []
    for file in files:
        new = _entries(file.path, file.after or "") - _entries(file.path, file.before or "")
        found.append(clipped(masked(f"{file.path}: {', '.join(new)}" if new else file.path), 300))
    return tuple(found)


def unapproved(files: Iterable[FileDiff], allowed: Collection[str]) -> list[FileDiff]:
    """Return the changes to the dependencies whose fingerprints nobody has approved."""
    return [file for file in files if fingerprint(file) not in allowed]


def fingerprint(file: FileDiff) -> str:
    return short_hash([file.path, file.after, file.unified if file.special else None])[:12]


def question(files: Sequence[FileDiff]) -> str:
    """Ask for approval of the changes.

    Each is shown whole, the shortest first, so that a lock comes after its manifest.
    """
    return (
        f"{_OPENING}. {RISK} "
        f"Approve exactly this (“install {' '.join(map(fingerprint, files))}”), or say what to do instead."
        f"\n\n{''.join(sorted(map(_shown, files), key=len))}"
    ).strip()


def approval_of(asked: str) -> str | None:
    """Return the answer that approves the installation, if that is what a step has asked about."""
    found = re.search(f"“({_ANSWER})”", asked.partition("\n")[0]) if asked.startswith(_OPENING) else None
    return found[1] if found else None


def approves(asked: str, answer: str) -> bool:
    """Return whether a step asked to install something, and this answer allows it."""
    return approval_of(asked) == answer.strip("“”\"'` .")


def _approves(remark: Remark) -> bool:
    return approves(remark.question or "", remark.text)


def other_than_approvals(remarks: Iterable[Remark]) -> list[Remark]:
    """Return the remarks that a model should read. An approval only lets its last call go through."""
    return [remark for remark in remarks if not _approves(remark)]


def allowed_by(remarks: Iterable[Remark]) -> set[str]:
    answers = (approval_of(remark.question or "") for remark in remarks if _approves(remark))
    return {word for answer in answers for word in (answer or "").split()[1:]}


def _entries(path: str, text: str) -> Counter[str]:
    """Return the lines of a file. For JSON and TOML, its keys and values, in whatever layout."""
    parts = _ENTRY.findall(text) if path.endswith((".json", ".toml")) else text.splitlines()
    if path.endswith("go.mod"):
        parts = [part.strip().removeprefix("require").strip("() ") for part in parts]
    tidy = (re.sub(r" ?([:=]) ?", r"\1", " ".join(part.split())) for part in parts)
    return Counter(filter(None, tidy))


def _shown(file: FileDiff) -> str:
    if file.after is None or file.special == "binary":
        return f"{file.path}: {'deleted' if file.after is None else 'a new version of a binary file'}\n"
    return f"{file.path}\n@@" + masked_diff(file).partition("\n@@")[2]
