"""A checkout to work in, whose dependencies follow its manifests as they are edited."""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from agents.base import Failure, Stopped, Unavailable
from agents.code.diffs import Change, FileDiff
from agents.interfaces.repository import Checkout, CommandResult
from agents.records.commit import Commit
from agents.repositories import installs
from agents.repositories.branch import Branch
from agents.ship.conflicts import require_resolved
from agents.tools import Misuse

LEFT_OUT_SHOWN = 20
REINSTALLED = "The changed dependencies were installed first, so files that git ignores are gone."
NOT_INSTALLED = (
    "This ran with the earlier dependencies. If your changes to them are in the work that you hand in, a "
    "person is then asked to approve installing them."
)


class WorkingCopy:
    """A checkout that can be given other dependencies. Close it after use."""

    def __init__(self, branch: Branch) -> None:
        self._branch, self._open = branch, ExitStack()
        self._installed: tuple[FileDiff, ...] = ()
        self._check_out()

    def close(self) -> None:
        self._open.close()

    def save(self) -> str:
        return json.dumps([self.patch(), sorted(self._branch.allowed)])

    def restore(self, saved: str) -> None:
        """Drop the work so far, and put the saved work in its place."""
        patch, allowed = json.loads(saved)
        self._branch = replace(self._branch, allowed=self._branch.allowed | set(allowed))
        if self.changed():
            self.close()
            self._check_out()
        self.apply(patch)

    def commit(self, message: str, files: Collection[str]) -> tuple[Commit, Branch]:
        """Commit these changed files, with the locks that they outdate. Return it, and the branch with it.

        Raises NeedsApproval or Misuse.
        """
        before = self._branch
        change = Change(message=message, patch=self.patch(sorted(files)), at=int(time.time()))
        after = before.plus(change)
        require_resolved(before, after)
        if updates := _lock_updates(after, before.head):
            files = set(files) - updates.keys()
            change = change.model_copy(
                update={"patch": self.patch(sorted(files)) + "".join(updates.values())}
            )
            after = before.plus(change).allowing(updates)
        locks = tuple(path for path, patch in updates.items() if patch)
        commit = Commit(
            change=after.changes[-1],
            files=tuple(sorted({*files, *locks})),
            tested="",
            left_out=tuple(sorted(set(self.changed()) - {*files, *locks}))[:LEFT_OUT_SHOWN],
            allowed=tuple(sorted(after.allowed)),
            locks=locks,
        )
        return commit, replace(after, locks=after.locks | set(locks))

    def install(self) -> str:
        """Install what its files now ask for, and return a note if anything was installed.

        Raises NeedsApproval or Misuse.
        """
        wanted = branch = self._branch
        with _as_misuse():
            changed = self.changed()
            # A manifest with conflict markers can't be read.
            if changed and (branch.conflicts or branch.repository.manifests(branch.head, changed)):
                wanted = branch.plus(Change(message="Work so far", patch=self.patch(), at=0))
            if wanted.dependencies.files == self._installed:
                return ""
        # Some tools refuse to run beside a lock that is out of date.
        updates = _lock_updates(wanted, wanted.head)
        locks = Change(message="Update the locks", patch="".join(updates.values()), at=0)
        with ExitStack() as fresh:
            checkout = fresh.enter_context(approved_checkout(wanted, branch.head))
            checkout.apply(self.patch())
            checkout.apply(locks.patch)
            self.close()
            self._checkout, self._open = checkout, fresh.pop_all()
        wanted = wanted.plus(locks).allowing(updates)
        self._branch, self._installed = replace(branch, allowed=wanted.allowed), wanted.dependencies.files
        return REINSTALLED

    def try_to_install(self) -> str:
        """Install what needs no approval.

        This is for a command of the model's own, which decides nothing and so need not wait for a person.
        """
        try:
            return self.install()
        except installs.NeedsApproval:
            return NOT_INSTALLED
        except Misuse as refusal:
            return f"This ran with the earlier dependencies. {refusal}"

    def run(self, line: str) -> CommandResult:
        return self._checkout.run(line)

    def read(self, path: str) -> str:
        return self._checkout.read(path)

    def write(self, path: str, text: str) -> None:
        self._checkout.write(path, text)

    def delete(self, path: str) -> None:
        self._checkout.delete(path)

    def changed(self) -> list[str]:
        return self._checkout.changed()

    def patch(self, paths: Sequence[str] | None = None) -> str:
        return self._checkout.patch(paths)

    def apply(self, patch: str) -> None:
        self._checkout.apply(patch)

    def _check_out(self) -> None:
        self._checkout = self._open.enter_context(self._branch.checkout())
        self._installed = () if self._branch.unapproved else self._branch.dependencies.files


@contextmanager
def approved_checkout(branch: Branch, commit: str) -> Iterator[Checkout]:
    """Return a fresh checkout of the commit, with the branch's dependencies.

    Raises NeedsApproval or Misuse.
    """
    with ExitStack() as stack:
        with _as_misuse():
            _require_approval(branch)
            checkout = branch.repository.checkout(branch.base, commit, dependencies_of=branch.head)
            opened = stack.enter_context(checkout)
        yield opened


def _lock_updates(branch: Branch, parent: str) -> dict[str, str]:
    """Call `Repository.lock_updates`, if the dependencies are approved. Raises NeedsApproval or Misuse."""
    with _as_misuse():
        _require_approval(branch)
        return branch.repository.lock_updates(branch.base, branch.head, parent)


def _require_approval(branch: Branch) -> None:
    if branch.unapproved:
        raise installs.NeedsApproval(installs.question(branch.unapproved))


@contextmanager
def _as_misuse() -> Iterator[None]:
    """Turn a failed installation into a message for the model.

    The model can often mend a manifest that does not install.
    """
    try:
        yield
    except (Unavailable, Stopped):
        raise
    except Failure as failure:
        raise Misuse(f"The changed dependencies could not be installed. {failure}") from None
