"""Decides whether a branch's dependencies may be installed: the plan named them, or a person allowed them."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from agents.base import Remark
from agents.code.diffs import FileDiff, masked_diff
from agents.interfaces.repository import Repository
from agents.records import short_hash
from agents.records.plan import Plan
from agents.text import clipped
from agents.text.credentials import masked
from agents.tools import LimitReached

_ANSWER = r"install(?: [0-9a-f]{12})+"
_OPENING = "This changes the dependencies in a way that the approved plan did not name."
_ENTRY = re.compile(r"""(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|[^,\[\]{}\n])+""")


class NeedsApproval(LimitReached):
    """A person must approve an installation. The work is kept while they are asked this message."""


def named_by(plan: Plan, repository: Repository) -> tuple[str, ...]:
    """Return each manifest that a plan changes, with what is new in it, for the plan's card."""
    found = []
    for path in repository.manifests(plan.base.commit, plan.paths):
        old = _entries(path, repository.read(plan.base.commit, path) or "")
        codes = plan.code_for(path)
        new = dict.fromkeys(entry for code in codes for entry in _entries(path, code) if entry not in old)
        found.append(clipped(masked(f"{path}: {', '.join(new)}" if new else path), 300))
    return tuple(found)


def unapproved(files: Iterable[FileDiff], plan: Plan, allowed: Collection[str]) -> list[FileDiff]:
    """Return the changes to the dependencies that neither the plan nor a person has approved.

    `allowed` holds the fingerprints that people have approved.
    """
    # A go.sum has only the checksums of what go.mod asks for, and no plan could spell those out.
    choosing = (file for file in files if posixpath.basename(file.path) != "go.sum")
    return [file for file in choosing if not (_planned(file, plan) or fingerprint(file) in allowed)]


def fingerprint(file: FileDiff) -> str:
    return short_hash([file.path, file.after, file.unified if file.special else None])[:12]


def question(files: Sequence[FileDiff]) -> str:
    """Ask for approval of the changes.

    Each is shown whole, the shortest first, so that a lock comes after its manifest.
    """
    return (
        f"{_OPENING} Installing it runs the packages' own code in the sandbox. "
        f"Approve exactly this (“install {' '.join(map(fingerprint, files))}”), or say what to do instead."
        f"\n\n{''.join(sorted(map(_shown, files), key=len))}"
    ).strip()


def approval_of(asked: str) -> str | None:
    """Return the answer that approves the installation, if that is what a step has asked about."""
    found = re.search(f"“({_ANSWER})”", asked.partition("\n")[0]) if asked.startswith(_OPENING) else None
    return found[1] if found else None


def approves(remark: Remark) -> bool:
    return approval_of(remark.question or "") == remark.text.strip("“”\"'` .")


def allowed_by(remarks: Iterable[Remark]) -> set[str]:
    answers = (approval_of(remark.question or "") for remark in remarks if approves(remark))
    return {word for answer in answers for word in (answer or "").split()[1:]}


def _planned(file: FileDiff, plan: Plan) -> bool:
    """Return whether the plan's steps for a file spell out all that it gains, and name all that it loses."""
    if file.after is None:
        return any(
            (one.path, one.change) == (file.path, "delete") for task in plan.tasks for one in task.files
        )
    steps = [step for task in plan.tasks for step in task.steps if step.path == file.path]
    if file.special or not steps:
        return False
    before, after = _entries(file.path, file.before or ""), _entries(file.path, file.after)
    written = [_entries(file.path, step.code) for step in steps]
    if after in written:
        return True
    named = set(_words(" ".join(f"{step.text} {step.code} {step.command}" for step in steps)))
    gained, lost = after - before, before - after
    return all(any(entry in code for code in written) for entry in gained) and all(
        set(_words(entry)[:1]) <= named for entry in lost
    )


def _entries(path: str, text: str) -> Counter[str]:
    """Return the lines of a file or a fragment.

    For JSON and TOML, its keys and values, in whatever layout.
    """
    parts = _ENTRY.findall(text) if path.endswith((".json", ".toml")) else text.splitlines()
    if path.endswith("go.mod"):
        parts = [part.strip().removeprefix("require").strip("() ") for part in parts]
    tidy = (re.sub(r" ?([:=]) ?", r"\1", " ".join(part.split())) for part in parts)
    return Counter(filter(None, tidy))


def _words(text: str) -> list[str]:
    return [word.rstrip(".") for word in re.findall(r"[\w@][\w@./-]*", text)]


def _shown(file: FileDiff) -> str:
    if file.after is None or file.special == "binary":
        return f"{file.path}: {'deleted' if file.after is None else 'a new version of a binary file'}\n"
    return f"{file.path}\n@@" + masked_diff(file).partition("\n@@")[2]
