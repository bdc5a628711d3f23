"""Finds the languages' programs on the bot's PATH, behind any version manager's shim."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Each prints where it really is, or for Go, its root.
_WHERE = {
    "python3": ("-Ic", "import sys; print(sys._base_executable)"),
    "node": ("-p", "process.execPath"),
    "go": ("env", "GOROOT"),
}


@dataclass(frozen=True)
class Toolchains:
    programs: dict[str, Path]
    paths: tuple[Path, ...]
    """All that the programs need beyond the system's own folders."""


def toolchains() -> Toolchains:
    return _on(os.environ.get("PATH", os.defpath))


def output_of(program: str, *arguments: str) -> str:
    """Return what one of the host's own programs prints, or nothing if it is absent or fails."""
    try:
        ran = subprocess.run([program, *arguments], cwd="/", capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if ran.returncode else ran.stdout.strip()


@cache
def _on(path: str) -> Toolchains:
    found = {name: output_of(name, *question) for name, question in _WHERE.items()}
    found["python3"] = found["python3"] or sys.executable
    found |= {name: shutil.which(name, path=path) or "" for name in ("git", "golangci-lint")}
    programs = {name: Path(place).resolve() for name, place in found.items() if place}
    paths = []
    if root := programs.pop("go", None):
        paths.append(root)
        programs |= {name: root / "bin" / name for name in ("go", "gofmt")}
    # Never a whole prefix, which may be ~/.local or the home folder itself.
    for name in ("python3", "node", "git"):
        if name in programs:
            paths += [programs[name].parent.parent / part for part in ("lib", "lib64", "libexec", "include")]
    paths += programs.values()
    for name in ("npm", "npx"):
        beside = programs["node"].with_name(name) if "node" in programs else None
        if script := beside if beside and beside.exists() else shutil.which(name, path=path):
            programs[name] = Path(script).resolve()
    programs["python"] = programs["python3"]
    return Toolchains(programs, tuple(dict.fromkeys(path for path in paths if path.exists())))
