"""The set-up and checks of Go modules: those of a go.work, or else one and the tested ones below it."""

import posixpath
import re
import shlex

from agents.interfaces.repository import Command
from bot.sandbox.conventions.declared import declared
from bot.sandbox.conventions.declared.shell import without_options
from bot.sandbox.conventions.installation import Installation, Step, Tree, in_folder, named_paths
from bot.sandbox.conventions.locks import Lock
from bot.sandbox.conventions.projects import product_folders
from bot.sandbox.toolchains import Toolchain

MANIFEST = r"go\.(mod|work)"

_VET = "go vet ./..."
_TEST = "go test -v -race -short -count=1 -timeout 120s ./..."
_COMPILE_ONLY = f"{_VET}; go test -race -count=1 -exec true ./..."
_FILES = r"(.*/)?go\.(mod|sum|work|work\.sum)"


def checks(tree: Tree) -> list[Command]:
    found = []
    for folder in _modules(tree):
        found.append(Command("build", in_folder(folder, _VET)))
        if not folder or _has_tests(tree, folder):
            line = declared(tree.under(folder) if folder else tree, MANIFEST, _as_test_command).line
            found.append(Command("test", in_folder(folder, line or _TEST)))
        if tree.matching(r"\.golangci\.(ya?ml|toml|json)"):
            found.append(Command("lint", in_folder(folder, "golangci-lint run")))
    return found


def _as_test_command(words: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return a `go test` that names each test and writes no report, or None for any other command."""
    if words[:2] != ("go", "test") or any(word.startswith(("-bench", "-fuzz")) for word in words):
        return None
    rest = without_options(words[2:], "-(?:v|json|cover|failfast)", "-(?:cover(?:profile|mode|pkg)|count)")
    return "go", "test", "-v", "-count=1", *rest


def installation(tree: Tree) -> Installation:
    """Download the modules and fill the build cache, so that no checkout compiles the standard library."""
    if not (modules := _modules(tree)):
        return Installation()
    downloads = [Step(in_folder(folder, "go mod download"), online=True) for folder in modules]
    first = downloads if _downloads(tree) else [Step("go version")]
    warm = (Step(in_folder(folder, _COMPILE_ONLY), optional=True) for folder in modules)
    return tools(tree) + Installation((*first, *warm), tree.root.hashes(_FILES), kept=(r"go\.work\.sum",))


def tools(tree: Tree) -> Installation:
    """Return what any commands for the project need: its Go, and a C compiler for the race detector."""
    if not tree.matching(MANIFEST):
        return Installation()
    # conda's Go names a compiler that is not installed with it.
    return Installation(toolchains=_go(tree), environment={"CC": "gcc"})


def _go(tree: Tree) -> tuple[Toolchain, ...]:
    """Return the Go on PATH, unless the `toolchain` or `go` line asks for a newer one that is here."""
    text = f"{tree.text('go.work')}\n{tree.text('go.mod')}"
    for line in (r"^toolchain +go([\d.]+)", r"^go +([\d.]+)"):
        if asked := re.search(line, text, re.M):
            least = tuple(map(int, re.findall(r"\d+", asked[1])))
            if chosen := next((one for one in tree.toolchains("go") if one.numbers >= least), None):
                return (chosen,)
    return ()


def lock(tree: Tree) -> Lock | None:
    """Add the checksums and indirect requirements that the base's code and each new module's packages need.

    `go mod tidy` would drop a new module, as set-up does not have the code that imports it.
    """
    if "go.mod" not in tree.blobs or not _downloads(tree):
        return None
    packages = shlex.join(f"{module}/...@{version}" for module, version in _new_modules(tree))
    lines = [
        *([f"go get {packages}"] if packages else []),
        "go list -mod=mod -e -deps -test ./... >/dev/null",
    ]
    # A workspace's module may require another member at a version that was never published.
    works = bool(tree.root.matching(r"(.*/)?go\.work"))
    steps = tuple(Step(f"GOWORK=off {line}", online=True, optional=works) for line in lines)
    return Lock(("go.mod", "go.sum"), tools(tree) + Installation(steps, tree.root.hashes(_FILES)))


def reads(tree: Tree) -> set[str]:
    """Return the modules' files, and those of the folders that they replace other modules with."""
    folders = set(_modules(tree))
    for folder in _modules(tree):
        folders |= named_paths(tree.text(posixpath.join(folder, "go.mod")), folder)
    folders |= named_paths(tree.text("go.work"))
    files = {posixpath.join(folder, name) for folder in folders for name in ("go.mod", "go.sum")}
    return set(filter(tree.has, ("go.work", "go.work.sum", *files)))


def _modules(tree: Tree) -> list[str]:
    """Return each module's folder. `./...` stops where another module begins, so each is checked alone."""
    if "go.work" in tree.blobs:
        uses = re.findall(r"(?ms)^use\s*(\(.*?\)|\S+)", re.sub(r"//.*", "", tree.text("go.work")))
        folders = {posixpath.normpath(word) for word in re.findall(r'[^\s()"]+', " ".join(uses))}
        named = sorted("" if folder == "." else folder for folder in folders)
        return [folder for folder in named if posixpath.join(folder, "go.mod") in tree.blobs]
    if "go.mod" not in tree.blobs:
        return []
    return ["", *(folder for folder in product_folders(tree, r"go\.mod") if _has_tests(tree, folder))]


def _has_tests(tree: Tree, folder: str) -> bool:
    return bool(tree.matching(rf"{re.escape(folder)}/.*_test\.go"))


def _downloads(tree: Tree) -> bool:
    requires = any(re.search(r"^require\b", tree.text(path), re.M) for path in reads(tree))
    return requires and "vendor/modules.txt" not in tree.blobs


def _new_modules(tree: Tree) -> list[tuple[str, str]]:
    """Return the modules that go.mod requires directly, at a version whose code go.sum does not know."""
    manifest, sums = re.sub(r"(?ms)^exclude\s*\(.*?\)", "", tree.text("go.mod")), tree.text("go.sum")
    replaced = re.findall(r"(\S+)(?: v\S+)? +=>", manifest)
    required = re.findall(r"(?m)^(?:require)?[ \t]+(\w\S*) (v\S+)[ \t]*(?!.*indirect)(?://.*)?$", manifest)
    return [(name, at) for name, at in required if name not in replaced and f"{name} {at} " not in sums]
