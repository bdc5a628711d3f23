"""Fetches a commit's submodules into mirrors of their own, from only those places that are allowed."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from agents.base import Alive, Failure, Unavailable, Unworkable
from agents.text.credentials import masked
from bot.integrations.git.mirror import NESTED, Mirror, Remote
from bot.integrations.git.process import GitProcess
from bot.sandbox.allowlist import Address, addresses_of
from bot.sandbox.work_tree import Submodule

DEEPEST = 5
MOST = 200

_SSH = re.compile(
    r"(?:(?:git\+)?ssh|git)://(?:[^@/]+@)?([\w.-]+)(?::\d+)?/(.*)|(?:[^@/:]+@)?([\w.-]+):(?!//)(.*)"
)


@dataclass(frozen=True)
class _Parent:
    """A repository, or a submodule, whose own submodules are wanted."""

    mirror: Mirror
    url: str
    """Where relative addresses start."""
    modules: Path | None
    """For a local repository, the folder in which git keeps its submodules."""
    path: str = ""
    depth: int = 0


@dataclass(frozen=True)
class Submodules:
    folder: Path
    """Where their mirrors are kept."""
    remote: Remote
    hosts: Sequence[str]
    """The repository's `setup_hosts`."""
    alive: Alive

    def of(self, mirror: Mirror, commit: str, base: str) -> tuple[Submodule, ...]:
        """Return a commit's submodules, each before those within it. Raise Unworkable if one can't be had.

        Their addresses are the base commit's, so that a branch can't choose where the bot connects.
        """
        if not _recorded(mirror, commit):
            return ()
        found: list[Submodule] = []
        for submodule in self._within(_Parent(mirror, self.remote.url, self._local_modules()), commit, base):
            found.append(submodule)
            if len(found) > MOST:
                raise _unavailable(submodule.path, f"the repository has over {MOST} submodules.")
        return tuple(found)

    def _within(self, parent: _Parent, commit: str, declaring: str) -> Iterator[Submodule]:
        """`declaring` is the parent's commit as the base has it, which gives the addresses."""
        commits, in_base = _recorded(parent.mirror, commit), _recorded(parent.mirror, declaring)
        for name, settings in self._settings(parent.mirror, declaring).items() if commits else ():
            recorded = commits.pop(settings.get("path", ""), None)
            if not recorded or settings["path"] not in in_base or settings.get("update") == "none":
                continue
            path = posixpath.join(parent.path, settings["path"])
            if parent.depth == DEEPEST:
                raise _unavailable(path, f"it is nested over {DEEPEST} deep.")
            url = _over_https(_absolute(settings.get("url", ""), parent.url))
            declared = in_base[settings["path"]]
            child = self._fetched(parent, name, path, url, (recorded, declared))
            yield Submodule(path, recorded, child.mirror.origin(recorded))
            yield from self._within(child, recorded, declared)

    def _settings(self, mirror: Mirror, commit: str) -> dict[str, dict[str, str]]:
        """Return what a commit's .gitmodules says of each submodule, by its name."""
        text = "".join(mirror.texts(mirror.entries_at(commit, [".gitmodules"]).values()).values())
        git = GitProcess(self.folder, self.alive, None)
        listing = git.run("config", "--file=-", "--no-includes", "--null", "--list", stdin=text.encode())
        if listing.code:
            raise Unworkable(f"The .gitmodules of {commit[:7]} is not valid: {listing.cause}")
        settings: dict[str, dict[str, str]] = {}
        for row in listing.out.decode(errors="replace").split("\0"):
            if found := re.fullmatch(r"submodule\.(.+)\.(\w+)\n((?s:.*))", row):
                settings.setdefault(found[1], {})[found[2]] = found[3]
        return settings

    def _fetched(self, parent: _Parent, name: str, path: str, url: str, commits: Sequence[str]) -> _Parent:
        """Fetch a submodule's commits from the local repository's own copy, or else from its address."""
        local = _folder_within(parent.modules, name)
        remote = self._allowed(url)
        causes = [] if remote else [_refusal(url)]
        for source in filter(None, (Remote(str(local)) if local else None, remote)):
            folder = self.folder / hashlib.sha256(source.url.encode()).hexdigest()[:20]
            mirror = Mirror(folder, source, self.alive)
            try:
                for commit in commits:
                    mirror.fetch_commit(commit)
            except Unavailable:
                raise
            except Failure as failure:
                causes.append(f"{source.url} did not give {commit[:7]} ({failure}).")
            else:
                return _Parent(mirror, url, local / "modules" if local else None, path, parent.depth + 1)
        if self.remote.local:
            causes.append(f"Run `git submodule update --init --recursive` in {self.remote.url}.")
        raise _unavailable(path, " ".join(causes))

    def _allowed(self, url: str) -> Remote | None:
        """Return the remote at an address, if it is on the repository's own host or among `setup_hosts`."""
        if not (address := _address(url)):
            return None
        # Each is rebuilt from its parts, so that git can't read another host in it.
        parts, own = urlsplit(url), urlsplit(self.remote.url)
        if address.host == own.hostname and parts.port in (None, own.port):
            return replace(self.remote, url=f"{own.scheme}://{own.netloc}{parts.path}")
        listed = address in addresses_of(self.hosts)
        return Remote(f"{parts.scheme}://{address.authority}{parts.path}") if listed else None

    def _local_modules(self) -> Path | None:
        if not self.remote.local:
            return None
        # .git is a file in a linked work tree, and absent from a bare repository.
        git = GitProcess(Path(self.remote.url, ".git").absolute(), self.alive, None)
        found = git.run("rev-parse", "--git-path", "modules")
        return None if found.code else Path(found.out.decode(errors="replace").strip())


def _recorded(mirror: Mirror, commit: str) -> dict[str, str]:
    """Return each submodule's commit, by its path."""
    return {path: entry.blob for path, entry in mirror.entries(commit).items() if entry.mode == NESTED}


def _absolute(url: str, parent: str) -> str:
    """Return a submodule's address. A relative one starts from its parent's, as though that were a folder."""
    if not url.startswith(("./", "../")):
        return url
    root = re.match(r"\w+://[^/]*/|[^/]*:|", parent)
    assert root
    return root[0] + posixpath.normpath(f"/{parent[root.end() :]}/{url}").lstrip("/" if root[0] else "")


def _over_https(url: str) -> str:
    """Return an ssh or git address as the web address that forges also serve, since the bot has no key."""
    found = _SSH.fullmatch(url)
    return f"https://{found[1] or found[3]}/{(found[2] or found[4] or '').lstrip('/')}" if found else url


def _refusal(url: str) -> str:
    if host := _address(url):
        return f'It is on {host}. To allow that, add "{host}" to the repository\'s `setup_hosts`.'
    return f"Its address, {masked(url)[:200]!r}, is not on a host that the bot may reach."


def _address(url: str) -> Address | None:
    try:
        return Address.of(url) if url.startswith(("http://", "https://")) and url.isprintable() else None
    except ValueError:
        return None


def _folder_within(modules: Path | None, name: str) -> Path | None:
    """Return a submodule's git folder, unless its name or a link would lead somewhere else."""
    if modules is None:
        return None
    folder = modules.resolve() / name
    inside = folder.resolve() == folder and modules.resolve() in folder.parents
    return folder if inside and folder.is_dir() else None


def _unavailable(path: str, cause: str) -> Unworkable:
    return Unworkable(
        f"The submodule {path} could not be fetched. {cause[0].upper()}{cause[1:]} "
        "If the tests need no submodule, set the repository's `submodules = false`."
    )
