"""The bot's own bare copy of a repository. It is a cache: whatever is missing is fetched or built again."""

import io
import posixpath
import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Semaphore
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from agents.base import Alive, Failure
from agents.code.diffs import Base, Change, FileDiff, base_after
from bot.integrations.git.process import GitProcess, failure
from bot.integrations.masking import masked_plain
from bot.sandbox.checkout import PATCH_ENCODING
from bot.sandbox.folders import locked
from bot.sandbox.process import MB, ProcessResult
from bot.sandbox.work_tree import Origin, path_text

NAME, EMAIL = "Countersign", "countersign@localhost"
PATCH_MB = 5
FILES_MB = 20
BATCH_MB = 16
NAMED_PATHS = 200
"""The most paths that are given to git as arguments."""
LISTINGS = 4
USUAL_DEFAULTS = ("main", "master", "trunk", "develop", "default")

_OVERHEAD = 2048
"""Bytes counted for each file beside its content. This also keeps a batch's names within one command line."""
_LINK, NESTED = "120000", "160000"
_USAGE = 129
"""The exit code of a git that does not know an option."""
# Configuration from the environment does not reach the other side of a local push.
_QUIET_RECEIVER = (
    "git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c receive.denyCurrentBranch=refuse "
    "-c receive.autogc=false receive-pack"
)

Item = TypeVar("Item")


@dataclass(frozen=True)
class Remote:
    url: str
    """A local path, or an http(s) address."""
    token: str | None = field(default=None, repr=False)

    @property
    def local(self) -> bool:
        return not self.url.startswith(("http://", "https://"))


class Entry(NamedTuple):
    """A file in a commit."""

    mode: str
    blob: str
    size: int


@dataclass(frozen=True)
class Heads:
    default: Base
    branches: Mapping[str, str]
    """Each branch's commit."""


class _SharedDiff(list[FileDiff]):
    """A diff that the first to ask for it fills in, while the others wait."""

    def __init__(self) -> None:
        self.filling = Lock()


_diffs_in_use: WeakValueDictionary[tuple[Path, str, str], _SharedDiff] = WeakValueDictionary()
_diffs_lock = Lock()
_searching = Semaphore(2)
"""A search of a large repository keeps a processor busy for seconds, so only a few run at a time."""


class Mirror:
    def __init__(self, folder: Path, remote: Remote, alive: Alive = lambda: True) -> None:
        self._folder, self._remote, self._alive = folder.absolute(), remote, alive
        self._url = str(Path(remote.url).absolute()) if remote.local else remote.url
        self._git = GitProcess(self._folder, alive, remote.token)
        self._present: set[str] = set()
        self.entries = lru_cache(LISTINGS)(self._entries)

    def latest(self, branch: str | None = None) -> Base:
        """Fetch and return the head of a branch, which is the default one unless it is named."""
        refs = self._listing()
        branch, ref = (branch, _ref_of(branch, refs)) if branch else self._default(refs)
        if not ref:
            raise Failure(f"The repository has no branch called {branch}.")
        return Base(branch=branch, commit=self._fetch(ref))

    def has_branch(self, branch: str) -> bool:
        return bool(_ref_of(branch, self._listing()))

    def checked_out(self) -> Base | None:
        """Fetch and return the remote's HEAD, on a branch or not. None if it has no commit."""
        if "HEAD" not in (refs := self._remote_refs("HEAD")):
            return None
        return Base(branch=refs.get("->HEAD", "HEAD").removeprefix("refs/heads/"), commit=self._fetch("HEAD"))

    def tree(self, commit: str) -> str:
        """Return the hash of a commit's files, which does not depend on its message or history."""
        self._require_commit(commit)
        return self._git.text("rev-parse", f"{commit}^{{tree}}")

    def remote_head(self, branch: str) -> str | None:
        return self._remote_refs(f"refs/heads/{branch}").get(f"refs/heads/{branch}")

    def heads(self) -> Heads:
        """List the remote's branches, without fetching any."""
        refs = self._listing()
        name, ref = self._default(refs)
        branches = {
            one.removeprefix("refs/heads/"): refs[one] for one in refs if one.startswith("refs/heads/")
        }
        return Heads(Base(branch=name, commit=refs[ref]), branches)

    def tip(self, branch: str, commit: str) -> str:
        """Return the commit at which a branch was seen, or else fetch the branch and return its head."""
        return self._fetch(f"refs/heads/{branch}") if self._lacks(commit) else commit

    def fetch_pull(self, number: int, commit: str) -> None:
        """Fetch a pull request's commit, which may be on no branch here.

        A later push to it is not fetched.
        """
        ref = f"refs/pull/{number}/head"
        self._create()
        if self._lacks(commit) and self._remote_refs(ref).get(ref) == commit:
            self._fetch(ref)
        self._require_commit(commit)

    def fetch_commit(self, commit: str) -> None:
        """Fetch a commit by its hash alone, as a submodule's repository may have no branch with it."""
        self._create()
        if self._lacks(commit):
            self._fetch(commit)

    def fork(self, one: str, other: str) -> str:
        """Return the last commit that the two have in common."""
        self._require_commit(one)
        self._require_commit(other)
        return one if one == other else self._git.text("merge-base", one, other)

    def start_of_merged(self, number: int, head: str, into: str, merge: str) -> str | None:
        """Fetch a merged pull request, and return the commit at which it left its base branch.

        That is the same for a merge, a squash and a rebase. None if the remote no longer has its commits.
        """
        self._create()
        if self._lacks(merge) and self.has_branch(into):
            self.latest(into)
        ref = f"refs/pull/{number}/head"
        if self._lacks(head) and ref in self._remote_refs(ref):
            self._fetch(ref)
        if self._lacks(merge) or self._lacks(head):
            return None
        # It finds none if the branch's history has been rewritten since.
        return self._git.run("merge-base", f"{merge}^", head).out.decode().strip() or None

    def author(self, commit: str, path: str) -> str | None:
        """Return the last person to change a file, leaving out the bot."""
        self._require_commit(commit)
        log = self._git.text("log", "-20", "--format=%ae%x00%an", commit, "--", f":(literal){path}")
        people = (line.partition("\0") for line in log.split("\n"))
        return next((name for email, _, name in people if email != EMAIL), None)

    def holding(self, commit: str, pattern: str, files: str) -> list[str]:
        """Return the paths, among those that match `files`, with a line that matches the pattern."""
        self._require_commit(commit)
        found = self._git.run("grep", "-lzIE", "-e", pattern, commit, "--", files).out
        return [path_text(path.partition(b":")[2]) for path in found.split(b"\0")[:-1]]

    def occurrences(self, commit: str, words: Collection[str]) -> dict[str, Counter[str]]:
        """Return how often each text file has each of these lower-case words, in one pass over the commit."""
        if not words:
            return {}
        paths = self.entries(commit)
        # One expression is several times faster than a list of fixed strings.
        pattern = "|".join(re.sub(r"[\\.^$*+?()[{|]", r"\\\g<0>", word) for word in words)
        with _searching:
            result = self._git.run(
                "grep", "--threads=1", "-zIiEo", "--heading", "--break", "-e", pattern, commit
            )
        if result.code > 1:
            raise failure("The repository could not be searched", result)
        found = {}
        for section in result.out.split(b"\n\n"):
            heading, _, matches = section.partition(b"\n")
            if (path := path_text(heading.partition(b":")[2])) in paths:
                found[path] = Counter(matches.decode(errors="replace").lower().splitlines())
        return found

    def entries_at(self, commit: str, paths: Collection[str]) -> dict[str, Entry]:
        """Return the files at these paths. Unless they are many, it does not list the rest of the commit."""
        if not paths:
            return {}
        found = self.entries(commit) if len(paths) > NAMED_PATHS else self._entries(commit, paths)
        return {path: found[path] for path in paths if path in found}

    def changed_paths(self, before: str, after: str) -> set[str]:
        self._require_commit(before)
        self._require_commit(after)
        if before == after:
            return set()
        listing = self._git.output("diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after)
        return set(map(path_text, listing.split(b"\0")[:-1]))

    def contents(self, entries: Sequence[Entry]) -> list[bytes]:
        """Return the bytes of these files, starting git once for each batch."""
        found = []
        for batch in _batches(entries, lambda entry: entry.size):
            asked = "".join(f"{entry.blob}\n" for entry in batch).encode()
            stream = io.BytesIO(self._git.output("cat-file", "--batch=", "--buffer", stdin=asked))
            found += [stream.read(entry.size + 2)[1:-1] for entry in batch]
        return found

    def texts(self, entries: Iterable[Entry]) -> dict[Entry, str]:
        """Return the text of each of these files that is not binary or huge. A link's text is its target."""
        small = [entry for entry in set(entries) if entry.mode != NESTED and entry.size <= FILES_MB * MB]
        read = zip(small, self.contents(small), strict=True)
        return {entry: data.decode(errors="replace") for entry, data in read if b"\0" not in data}

    def diff(self, before: str, after: str) -> list[FileDiff]:
        """Return the changes between two commits, in a list that must not be altered.

        A pull request's agents all ask at once, so they share one diff, which lasts while any holds it.
        """
        with _diffs_lock:
            shared = _diffs_in_use.setdefault((self._folder, before, after), _SharedDiff())
        with shared.filling:
            if not shared:
                shared.extend(self._diff(before, after))
        return shared

    def _diff(self, before: str, after: str) -> list[FileDiff]:
        old, new = self.entries(before), self.entries(after)
        paths = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
        sides = {path: (old.get(path), new.get(path)) for path in paths}
        texts = self.texts(side for pair in sides.values() for side in pair if side)
        batches = list(_batches(paths, lambda path: sum(side.size for side in sides[path] if side)))
        patches: dict[str, str] = {}
        for batch in batches:
            patches |= self._patches(before, after, batch if len(batches) > 1 else ())
        return [_file_diff(path, *sides[path], texts, patches.get(path, "")) for path in paths]

    def origin(self, commit: str) -> Origin:
        self._require_commit(commit)
        tags = self._git.output("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        return Origin(self._folder / "objects", tags, self._folder / "shallow")

    def build(self, base: Base, changes: Sequence[Change]) -> str:
        self._require_commit(base.commit)
        head = base.commit
        with TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self._git.output("read-tree", head, env=index)
            for change in changes:
                if merging := change.merges.commit if change.merges else None:
                    self._require_commit(merging)
                    self._git.output("read-tree", merging, env=index)
                head = self._commit(head, change, index, merging)
        if changes:
            self._require_safe_change(self.entries(base_after(base, changes).commit), self.entries(head))
        return head

    def patch(self, before: str, after: str) -> str:
        self._require_commit(before)
        self._require_commit(after)
        return self._git.output("diff-tree", "--binary", "--no-renames", before, after).decode(PATCH_ENCODING)

    def merge(self, ours: str, theirs: str) -> tuple[str, bytes]:
        """Return a commit of the merged files, markers included, and git's report of any conflicts."""
        self._require_commit(ours)
        self._require_commit(theirs)
        result = self._git.run(
            "merge-tree", "--write-tree", "--allow-unrelated-histories", "-z", ours, theirs
        )
        tree, _, report = result.out.partition(b"\0")
        if result.code == _USAGE:
            raise Failure("Merging needs git 2.38 or later.")
        if result.code not in (0, 1) or not tree:
            raise failure("git could not merge", result)
        return self._git.text("commit-tree", "-m", "Merge", tree.decode(), env=_identity(0)), report

    def contains(self, commit: str, other: str) -> bool:
        self._require_commit(commit)
        self._require_commit(other)
        return not self._git.run("merge-base", "--is-ancestor", other, commit).code

    def is_all_ours(self, commit: str, base: Base) -> bool:
        """Return whether the bot made each of a branch's commits. What it has merged in does not count."""
        people = self._git.text("log", "--first-parent", "--format=%ae%n%ce", f"{base.commit}..{commit}")
        return set(people.splitlines()) <= {EMAIL}

    def commit_files(
        self, parent: str, files: Mapping[str, str | Entry | None], message: str, merging: str | None = None
    ) -> str:
        """Commit these files, deleting those that are None. Return the commit, or the parent if nothing
        changes.

        With `merging`, that commit is a second parent, and every other file is as it is there.
        """
        before = self.entries_at(parent, files)
        with TemporaryDirectory() as folder:
            blobs = self._store({text for text in files.values() if isinstance(text, str)}, Path(folder))
            lines = (f"{_index_entry(new, before.get(path), blobs)}\t{path}\0" for path, new in files.items())
            listing = "".join(lines).encode()
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            self._git.output("read-tree", merging or parent, env=index)
            self._git.output("update-index", "-z", "--index-info", stdin=listing, env=index)
            if not (merging or self._git.run("diff-index", "--cached", "--quiet", parent, env=index).code):
                return parent
            return self._commit(
                parent, Change(message=message, patch="", at=int(time.time())), index, merging
            )

    def push(self, commit: str, branch: str, base: Base, onto: str | None = None) -> None:
        """Push a commit to a branch that is neither the default nor its base, overwriting nobody's work.

        `onto` is the branch's commit that this one was built on, which may be anyone's.
        """
        ref, heads = f"refs/heads/{branch}", self.heads()
        for role, name in (("default", heads.default.branch), ("base", base.branch)):
            if branch.casefold() == name.casefold():
                raise Failure(f"{branch} is the {role} branch, and nothing is ever pushed to it.")
        if self._git.run("check-ref-format", ref).code or branch == "HEAD":
            raise Failure(f"{branch!r} can't be a branch's name.")
        self._require_commit(commit)
        if (there := heads.branches.get(branch)) == commit:
            return
        if there and there != onto and not self.is_all_ours(there := self._fetch(ref), base):
            raise Failure(f"Nothing was pushed, because someone else has pushed to {branch}.")
        receiver = [f"--receive-pack={_QUIET_RECEIVER}"] if self._remote.local else []
        lease = f"--force-with-lease={ref}:{there or ''}"
        result = self._git.run("push", "--quiet", lease, *receiver, self._url, f"{commit}:{ref}")
        if b"(stale info)" in result.err:
            raise Failure(f"Nothing was pushed, because someone else has pushed to {branch}.")
        if b"currently checked out" in result.err:
            raise Failure(f"Nothing was pushed, because {branch} is checked out. Switch to another branch.")
        if re.search(rb"without `workflows?` (scope|permission)", result.err):
            raise Failure(
                "Nothing was pushed, because GITHUB_TOKEN may not edit .github/workflows. Give it the "
                "workflow scope, or Workflows: read and write if it is fine-grained, then retry."
            )
        _require_pushed(result)

    def require_right_to_push(self) -> None:
        """Start a push of nothing, as the remote checks the token first. A local folder asks for none."""
        if self._remote.local:
            return
        self._create()
        result = self._git.run("push", "--dry-run", self._url, "refs/nothing/*:refs/nothing/*")
        if b"No refs in common" not in result.err:
            _require_pushed(result)

    def _entries(self, commit: str, paths: Iterable[str] = ()) -> Mapping[str, Entry]:
        self._require_commit(commit)
        listing = self._git.output("ls-tree", "-rlz", commit, "--", *(f":(literal){path}" for path in paths))
        rows = (row.split(b"\t", 1) for row in listing.split(b"\0")[:-1])
        entries = {}
        for about, path in rows:
            mode, _, blob, size = about.decode().split()
            entries[path_text(path)] = Entry(mode, blob, 0 if mode == NESTED else int(size))
        return entries

    def _listing(self) -> dict[str, str]:
        return self._remote_refs("HEAD", "refs/heads/*", "refs/remotes/origin/*")

    def _default(self, refs: Mapping[str, str]) -> tuple[str, str]:
        """Return the default branch's name, and the ref to fetch."""
        head = [refs["->HEAD"].removeprefix("refs/heads/")] if "->HEAD" in refs else []
        names = [*head, *USUAL_DEFAULTS]
        if self._remote.local and Path(self._url, ".git").exists():
            # Here HEAD is only whatever someone happens to be working on.
            upstream = refs.get("->refs/remotes/origin/HEAD", "").removeprefix("refs/remotes/origin/")
            names = [upstream, *USUAL_DEFAULTS, *head]
        for name in names:
            if ref := _ref_of(name, refs):
                return name, ref
        raise Failure("The repository has no default branch with a commit on it.")

    def _remote_refs(self, *patterns: str) -> dict[str, str]:
        """Return each ref's commit, and under "->" and its name, a symbolic ref's target."""
        self._create()
        result = self._git.run("ls-remote", "--symref", self._url, *patterns)
        if b"terminal prompts disabled" in result.err:
            raise Failure("The repository refused the token. Check GITHUB_TOKEN and its access to contents.")
        if result.code:
            raise failure("The repository could not be read", result)
        rows = re.findall(r"^(ref: )?(\S+)\t(\S+)$", result.out.decode(errors="replace"), re.M)
        return {f"->{ref}" if symbolic else ref: value for symbolic, value, ref in rows}

    def _create(self) -> None:
        if not (self._folder / "ready").exists():
            self._present.clear()
            with self._locked():
                self._git.output("init", "--quiet", "--bare", "--template=")
                (self._folder / "ready").touch()

    def _fetch(self, source: str) -> str:
        # One flat ref for each source, so that branches `a` and `a/b` can't collide.
        ref = f"refs/fetched/{source.replace('/', '%')}"
        with self._locked():
            self._git.output("fetch", "--quiet", "--update-shallow", self._url, f"+{source}:{ref}")
            return self._git.text("rev-parse", ref)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with locked(self._folder, self._alive):
            # A git that was killed leaves these, and the next would refuse to go on.
            for stale in (*self._folder.glob("*.lock"), *self._folder.glob("refs/**/*.lock")):
                stale.unlink(missing_ok=True)
            yield

    def _require_commit(self, commit: str) -> None:
        if not re.fullmatch("[0-9a-f]{40}", commit):
            raise Failure(f"{commit[:50]!r} is not a commit's hash.")
        self._create()
        if self._lacks(commit):
            self.latest()
            if self._lacks(commit):
                self._fetch(commit)

    def _lacks(self, commit: str) -> bool:
        if commit not in self._present and not self._git.run("cat-file", "-e", f"{commit}^{{commit}}").code:
            self._present.add(commit)
        return commit not in self._present

    def _store(self, texts: Collection[str], folder: Path) -> dict[str, str]:
        """Write these texts as blobs, by way of files in an empty folder, and return each one's hash."""
        if not texts:
            return {}
        for number, text in enumerate(texts):
            (folder / str(number)).write_bytes(text.encode())
        names = "".join(f"{folder}/{number}\n" for number in range(len(texts))).encode()
        hashes = self._git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names)
        return dict(zip(texts, hashes.split(), strict=True))

    def _commit(self, parent: str, change: Change, index: dict[str, str], merging: str | None = None) -> str:
        if len(change.patch) > PATCH_MB * MB:
            raise Failure(f"The change is too large: its patch is over {PATCH_MB} MB.")
        if change.patch:
            patch = change.patch.encode(PATCH_ENCODING)
            # Binary files are compressed, so a small patch can stand for more than there is memory for.
            if sum(map(int, re.findall(rb"^(?:literal|delta) (\d{1,20})$", patch, re.M))) > 2 * FILES_MB * MB:
                raise Failure(f"The change is too large: its files come to over {FILES_MB} MB.")
            # git itself refuses paths that lead into .git, out of the tree or through a link.
            self._git.output("apply", "--cached", "--whitespace=nowarn", stdin=patch, env=index)
        message = f"{masked_plain(change.message).strip()}\n".encode(errors="replace")
        tree = self._git.text("write-tree", env=index)
        parents = ["-p", parent, *(["-p", merging] if merging else [])]
        return self._git.text("commit-tree", *parents, tree, stdin=message, env=_identity(change.at))

    def _require_safe_change(self, old: Mapping[str, Entry], new: Mapping[str, Entry]) -> None:
        changed = {path: entry for path, entry in new.items() if old.get(path) != entry}
        if sum(entry.size for entry in changed.values()) > FILES_MB * MB:
            raise Failure(f"The change is too large: its files come to over {FILES_MB} MB.")
        targets = self.texts(entry for entry in changed.values() if entry.mode == _LINK)
        for path, entry in changed.items():
            if entry.mode == NESTED:
                raise Failure(f"The change puts a nested repository at {path}, which is not allowed.")
            if entry.mode == _LINK and _may_escape(path, targets.get(entry) or "/"):
                raise Failure(f"The change makes {path} a link that may lead outside the repository's files.")

    def _patches(self, before: str, after: str, paths: Sequence[str]) -> dict[str, str]:
        """Return the unified diff of each of these paths, or of all that differ if none is given."""
        only = [f":(literal){path}" for path in paths]
        out = self._git.output("diff-tree", "-p", "--raw", "-z", "--no-renames", before, after, "--", *only)
        # A listing comes first, with the names unquoted and in the order of the patches.
        listing, _, whole = out.partition(b"\0\0")
        sections = re.split(rb"\n(?=diff --git )", whole.removesuffix(b"\n")) if whole else []
        # A file that becomes a link has two sections under the same first line.
        files = groupby(sections, key=lambda section: section.partition(b"\n")[0])
        return {
            path_text(name): (b"\n".join(parts) + b"\n").decode(errors="replace")
            for name, (_, parts) in zip(listing.split(b"\0")[1::2], files, strict=True)
        }


def _identity(at: int) -> dict[str, str]:
    person = {"NAME": NAME, "EMAIL": EMAIL, "DATE": f"@{at} +0000"}
    return {f"GIT_{role}_{key}": person[key] for role in ("AUTHOR", "COMMITTER") for key in person}


def _batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Group files so that what git prints for each group stays within the limit on a process's output."""
    batch: list[Item] = []
    total = 0
    for item in items:
        weight = size(item) + _OVERHEAD
        if batch and total + weight > BATCH_MB * MB:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += weight
    if batch:
        yield batch


def _file_diff(
    path: str, old: Entry | None, new: Entry | None, texts: Mapping[Entry, str], unified: str
) -> FileDiff:
    sides = [side for side in (old, new) if side]
    link, binary = any(side.mode == _LINK for side in sides), any(side not in texts for side in sides)
    before, after = (texts.get(side, "") if side else None for side in (old, new))
    return FileDiff(path, before, after, unified, "symlink" if link else "binary" if binary else None)


def _index_entry(new: str | Entry | None, was: Entry | None, blobs: Mapping[str, str]) -> str:
    """Return a file's mode and blob as git's index takes them. Mode 0 deletes it."""
    if isinstance(new, str):
        return f"{was.mode if was and was.mode.startswith('100') else '100644'} {blobs[new]}"
    return f"{new.mode} {new.blob}" if new else f"0 {'0' * 40}"


def _ref_of(branch: str, refs: Mapping[str, str]) -> str | None:
    """Return the listed ref of a branch. A name is only looked up, so git never reads it as an expression."""
    candidates = () if branch == "HEAD" else (f"refs/heads/{branch}", f"refs/remotes/origin/{branch}")
    return next((ref for ref in candidates if ref in refs), None)


def _require_pushed(result: ProcessResult) -> None:
    if b"returned error: 403" in result.err:
        raise Failure(
            "GITHUB_TOKEN may not push to the repository. Give its account write access, and the token "
            f"the repo scope, or Contents: read and write if it is fine-grained. Git said: {result.cause}"
        )
    if result.code:
        raise failure("git push failed", result)


def _may_escape(link: str, target: str) -> bool:
    """Return whether a link may lead outside the files.

    A `..` after a name counts, as that name might itself be a link.
    """
    parts = posixpath.normpath(posixpath.join(posixpath.dirname(link), target)).lower().split("/")
    descent = re.sub(r"^(?:\.\.?(?:/|$))*", "", target).split("/")
    return parts[0] in ("", "..") or ".git" in parts or ".." in descent
