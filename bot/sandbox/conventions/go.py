"""The set-up and checks of a Go module."""

import re

from agents.interfaces.repository import Command
from bot.sandbox.conventions.installation import Installation, Step, Tree, named_paths

MANIFEST = r"go\.mod"

_VET = "go vet ./..."
_TEST = "go test -race -short -count=1 -timeout 120s ./..."
_COMPILE_ONLY = f"{_VET}; go test -race -count=1 -exec true ./..."


def checks(tree: Tree) -> list[Command]:
    if "go.mod" not in tree.blobs:
        return []
    lint = [Command("lint", "golangci-lint run")] if tree.matching(r"\.golangci\.(ya?ml|toml|json)") else []
    return [Command("build", _VET), Command("test", _TEST), *lint]


def installation(tree: Tree) -> Installation:
    """Download the modules and fill the build cache, so that no checkout compiles the standard library."""
    if "go.mod" not in tree.blobs:
        return Installation()
    requires = any(re.search(r"^require\b", tree.text(path), re.M) for path in reads(tree))
    downloads = requires and "vendor/modules.txt" not in tree.blobs
    # go.mod does not yet list what a newly required module imports, and a checkout can download nothing.
    download = "go mod download all" if _has_new_module(tree) else "go mod download"
    first = Step(download, online=True) if downloads else Step("go version")
    return Installation((first, Step(_COMPILE_ONLY, optional=True)), tree.hashes(r"(.*/)?go\.(mod|sum|work)"))


def _has_new_module(tree: Tree) -> bool:
    """Return whether go.mod requires a version that go.sum does not know, and does not replace it."""
    manifest, sums = tree.text("go.mod"), tree.text("go.sum")
    manifest = re.sub(r"(?ms)^exclude\s*\(.*?\)", "", manifest)
    replaced = re.findall(r"(\S+)(?: v\S+)? +=>", manifest)
    required = re.findall(r"(?m)^(?:require)?[ \t]+(\S+) (v\S+)", manifest)
    return any(module not in replaced and f"{module} {version}" not in sums for module, version in required)


def reads(tree: Tree) -> set[str]:
    """Return the module's files, and those of the folders that it replaces modules with or works beside."""
    if "go.mod" not in tree.blobs:
        return set()
    folders = named_paths(f"{tree.text('go.mod')}\n{tree.text('go.work')}")
    nested = {f"{folder}/{name}" for folder in folders for name in ("go.mod", "go.sum")}
    return {"go.mod", "go.sum", "go.work", "go.work.sum", *nested} & tree.blobs.keys()
