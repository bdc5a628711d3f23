"""Chooses a Node project's installer and its version: npm, pnpm, Yarn 1, a later Yarn, or Bun."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bot.sandbox.conventions.installation import Step, Tree
from bot.sandbox.conventions.locks import without_mirror
from bot.sandbox.conventions.node_package import field, package

_NPM_REGISTRY = "https://registry.npmjs.org"
"""In a lock, npm reads this as whichever registry is configured."""
_YARN_REGISTRY = "https://registry.yarnpkg.com"
# Yarn 1 downloads from the addresses in its lock, whichever registry is configured.
_YARN_BY_MIRROR = (
    r'test -z "$npm_config_registry" || ! test -f yarn.lock || sed -Ei '
    r'"s#https?://registry\.(yarnpkg\.com|npmjs\.org)/#${npm_config_registry%/}/#" yarn.lock'
)


@dataclass(frozen=True)
class Installer:
    program: str
    locks: tuple[str, ...]
    frozen: str
    """The arguments that install exactly what the lock says."""
    unlocked: str
    """Those that install without a lock."""
    update: str
    """Those that update the lock, running no package's scripts."""
    package: str
    """Its own package on the npm registry."""
    version: str = ""
    """A version or a range. With none, the machine's own program is used."""
    public: str = _NPM_REGISTRY
    first: tuple[str, ...] = ()
    """What must run before it does."""

    @property
    def _folder(self) -> str:
        return f"/deps/installers/{self.program}-{re.sub(r'[^0-9.]+', '', self.version)}"

    @property
    def download(self) -> tuple[Step, ...]:
        """The step that installs the installer. Of several with one name, the first is on PATH."""
        if not self.version:
            return ()
        get = f"npm install -g --no-audit --no-fund --allow-scripts={self.package} --prefix {self._folder}"
        line = f"{get} {shlex.quote(f'{self.package}@{self.version}')}"
        if self.package == _YARN.package and self.version[0].isdigit() and "." in self.version:
            # The registry lacks a few of Yarn's releases.
            line = f"{line} || {get} {self.package}@{_major(self.version)}"
        return (Step(f"{line} && {self.link('/deps/installers/bin')}", online=True, listed=False),)

    def link(self, folder: str) -> str:
        """Return a command that links its programs into a folder that lacks them."""
        return f"mkdir -p {folder} && {{ ln -s {self._folder}/bin/* {folder} 2>/dev/null || true; }}"

    def steps(self, arguments: str, *, on_path: bool = True) -> tuple[Step, ...]:
        path = f"PATH={self._folder}/bin:$PATH " if self.version and not on_path else ""
        lines = (*self.first, f"{path}{self.program} {arguments}")
        return tuple(Step(line, online=True) for line in lines)

    def lock(self, tree: Tree) -> str | None:
        return next((name for name in self.locks if name in tree.blobs), None)

    def portable(self, old: str, new: str, settings: Mapping[str, str]) -> str:
        """Remove the machine's registry and the sandbox's name for the folder, unless the lock had them."""
        public = _NPM_REGISTRY if f"{_NPM_REGISTRY}/" in old and self.public not in old else self.public
        new = without_mirror(old, new, settings.get("npm_config_registry", _NPM_REGISTRY), public)
        if self.program == "bun" and f'"{public}/' not in old:
            return re.sub(rf'"{re.escape(public)}/[^"]*\.tgz"', '""', new)  # Any registry.
        if self.program == "npm" and (name := re.match(r'\{\s*"name": *(".*?")', old)):
            return re.sub(r'\A(\{\s*"name": *)"bench"', lambda start: start[1] + name[1], new)
        return new


_NPM = Installer(
    "npm",
    ("npm-shrinkwrap.json", "package-lock.json"),
    frozen="ci --no-audit --no-fund",
    unlocked="install --no-audit --no-fund",
    update="install --package-lock-only --ignore-scripts --no-audit --no-fund",
    package="npm",
)
_PNPM = Installer(
    "pnpm",
    ("pnpm-lock.yaml",),
    frozen="install --frozen-lockfile",
    unlocked="install --no-frozen-lockfile",
    update="install --lockfile-only --no-frozen-lockfile --ignore-scripts",
    package="pnpm",
    version="10",
)
_YARN_1 = Installer(
    "yarn",
    ("yarn.lock",),
    frozen="install --frozen-lockfile --ignore-engines",
    unlocked="install --ignore-engines",
    update="install --ignore-scripts --ignore-engines",
    package="yarn",
    version="1",
    public=_YARN_REGISTRY,
    first=(_YARN_BY_MIRROR,),
)
_YARN = Installer(
    "yarn",
    ("yarn.lock",),
    frozen="install --immutable",
    unlocked="install --no-immutable",
    update="install --no-immutable --mode=update-lockfile",
    package="@yarnpkg/cli-dist",
    version="4",
)
_BUN = Installer(
    "bun",
    ("bun.lock", "bun.lockb"),
    frozen="install --frozen-lockfile",
    unlocked="install",
    update="install --lockfile-only --ignore-scripts",
    package="bun",
    version="1",
)
_INSTALLERS = (_PNPM, _YARN_1, _BUN, _NPM)
LOCKS = tuple(name for installer in _INSTALLERS for name in installer.locks)
SETTINGS = (".npmrc", "pnpm-workspace.yaml", ".pnpmfile.cjs", ".yarnrc", ".yarnrc.yml", "bunfig.toml")

_PNPM_BY_FORMAT = {"5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8"}
# It kept the format's number, but gives a patch only its hash, and may begin with a second document.
_WRITTEN_BY_PNPM_11 = re.compile(r"\A---|\npatchedDependencies:\n  \S+: \w")
_YARN_BY_FORMAT = {"4": "2", "5": "3.1", "6": "3", "8": "4.13"}


def installer(tree: Tree) -> Installer:
    """Return the one that package.json names, or else the one whose lock or settings are there."""
    fields = package(tree)
    engine = "@".join(field(fields, "devEngines", "packageManager", key) for key in ("name", "version"))
    name, _, version = (field(fields, "packageManager") or engine).partition("+")[0].partition("@")
    configured = {"pnpm-workspace.yaml": _PNPM, ".yarnrc.yml": _YARN_1, "bunfig.toml": _BUN}
    chosen = [
        *(one for one in _INSTALLERS if one.program == name),
        *(one for one in _INSTALLERS if one.lock(tree)),
        *(one for path, one in configured.items() if path in tree.blobs),
        _NPM,
    ][0]
    # Anything else could be the address of another package.
    asked = version if chosen.program == name and re.fullmatch(r"[\^~>= ]*\d[\w.<>=|^~ -]*", version) else ""
    return _at_version(chosen, asked, tree)


def _at_version(chosen: Installer, asked: str, tree: Tree) -> Installer:
    """Return the installer at the version asked for, or else at one that writes its lock's format."""
    lock = tree.text(chosen.lock(tree) or "")
    written = re.search(r"""(?:lockfileVersion"?|__metadata:\s+version): *['"]?([\d.]+)""", lock)
    form = written[1] if written else ""
    match chosen.program:
        case "npm":
            same = f" --lockfile-version {form}" if form in ("1", "2", "3") else ""
            return replace(chosen, version=asked, update=chosen.update + same)
        case "pnpm":
            version = asked or _pnpm_in_ci(tree) or _PNPM_BY_FORMAT.get(form, chosen.version)
            version = "11" if version == "10" and _WRITTEN_BY_PNPM_11.search(lock) else version
            # Of that version, this package brings the new Node that it needs for itself.
            return replace(chosen, version=version, package="@pnpm/exe" if _major(version) == 11 else "pnpm")
        case "yarn" if _major(asked) > 1 if asked else form or ".yarnrc.yml" in tree.blobs:
            version = asked or _YARN_BY_FORMAT.get(form, _YARN.version)
            update = "install --no-immutable --skip-builds" if _major(version) == 2 else _YARN.update
            return replace(_YARN, version=version, update=update)
    return replace(chosen, version=asked or chosen.version)


def _pnpm_in_ci(tree: Tree) -> str:
    workflows = "\n".join(map(tree.root.text, tree.root.matching(r"\.github/(workflows|actions)/.*\.ya?ml")))
    named = re.search(r"""pnpm/action-setup@.*(?:\n *[^-\s].*)*?\n *version: *['"]?(\d[\d.x]*)""", workflows)
    return named[1] if named else ""


def uses_plug_and_play(tree: Tree) -> bool:
    """Return whether Yarn makes no node_modules, so that only it can start a program of a package."""
    linker = re.search(r"""(?m)^nodeLinker: *['"]?([\w-]+)""", tree.text(".yarnrc.yml"))
    return installer(tree).package == _YARN.package and (not linker or linker[1] == "pnp")


def _major(version: str) -> int:
    return int(re.findall(r"\d+", version)[0])
