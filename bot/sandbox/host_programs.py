"""Finds the programs on the bot's PATH, behind any version manager's shim."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import get_args

from bot.sandbox.toolchains import Language, Toolchain, described, libraries, search_script


@dataclass(frozen=True)
class HostPrograms:
    programs: dict[str, Path]
    paths: tuple[Path, ...]
    """All that the programs need beyond the system's own folders."""


def host_programs() -> HostPrograms:
    """Return the programs that every command has, unless its installation asks for other versions."""
    return _on(os.environ.get("PATH", os.defpath))


def host_toolchains(language: Language, prefixes: tuple[Path, ...] = ()) -> list[Toolchain]:
    """Return a language's versions. One that someone installs is found within a minute, with no restart."""
    return _search(language, prefixes, (frozenset(os.environ.items()), time.monotonic() // 60))


def output_of(program: str, *arguments: str) -> str:
    """Return what one of the host's own programs prints, or nothing if it is absent or fails."""
    try:
        ran = subprocess.run([program, *arguments], cwd="/", capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if ran.returncode else ran.stdout


def _bash(script: str, *arguments: str) -> str:
    fallback = shlex.quote(f":/usr/bin:/bin:{Path(sys.executable).parent}")
    return output_of("/bin/bash", "-c", f"PATH+={fallback}\n{script}", "bash", *arguments)


@lru_cache(maxsize=16)
def _search(language: Language, prefixes: tuple[Path, ...], _circumstances: object) -> list[Toolchain]:
    return described(language, _bash(search_script(language), *map(str, prefixes)))


@cache
def _on(path: str) -> HostPrograms:
    programs: dict[str, Path] = {}
    paths: list[Path] = []
    for language in get_args(Language):
        for toolchain in described(language, _bash(search_script(language, only_on_path=True))):
            programs |= toolchain.programs
            paths += toolchain.paths
    for name in ("git", "golangci-lint", "npm", "npx"):
        if name not in programs and (found := shutil.which(name, path=path)):
            programs[name] = Path(found).resolve()
            paths += [*(libraries(programs[name].parent.parent) if name == "git" else ()), programs[name]]
    return HostPrograms(programs, tuple(dict.fromkeys(path for path in paths if path.exists())))
