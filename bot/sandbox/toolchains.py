"""Finds the versions of each language that the machine, or a container's image, has."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Language = Literal["python", "node", "rust", "go"]

# For each language: its program, the others that come with it, a command that prints where the one on PATH
# really is, and where version managers and distributions keep more.
_SEARCHES: dict[Language, tuple[str, str, str, str]] = {
    "python": (
        "python3",
        "",
        "python3 -Ic 'import sys; print(sys._base_executable)'",
        """{"${PYENV_ROOT:-$HOME/.pyenv}"/versions,"${UV_PYTHON_INSTALL_DIR:-$data/uv/python}",\
{"$asdf","$mise"}/python,/opt/python}/*/bin/python3 /usr{/local,}/bin/python3.+([0-9]) "${pythons[@]}\"""",
    ),
    "node": (
        "node",
        "npm npx corepack",
        "node -p process.execPath",
        """{"${NVM_DIR:-$HOME/.nvm}"/versions/node,"$asdf"/nodejs,"$mise"/node}/*/bin/node \
/usr{/local,}/bin/node""",
    ),
    "rust": (
        "rustc",
        "cargo rustdoc rustfmt cargo-fmt cargo-clippy clippy-driver",
        'echo "$(RUSTUP_AUTO_INSTALL=0 rustc --print sysroot)/bin/rustc"',
        """{"${RUSTUP_HOME:-$HOME/.rustup}",/usr/local/rustup}/toolchains/*/bin/rustc""",
    ),
    "go": (
        "go",
        "gofmt",
        'echo "$(go env GOROOT)/bin/go"',
        """{"$HOME"/sdk/go*,"$asdf"/golang/*/go,"$mise"/go/*,/usr/local/go,/usr/lib/go-*}/bin/go""",
    ),
}
_PRELUDE = r"""
shopt -s extglob nullglob
data=${XDG_DATA_HOME:-$HOME/.local/share}
asdf=${ASDF_DATA_DIR:-$HOME/.asdf}/installs mise=${MISE_DATA_DIR:-$data/mise}/installs
IFS=: read -ra folders <<<"$PATH"
for folder in "${folders[@]}"; do
    [[ $folder == /* && $folder != */shims ]] && pythons+=("$folder"/python3.+([0-9]))
done
describe() {
    test -x "$1" && ! test -e "${1%/bin/*}/pyvenv.cfg" || return 0
    real=$(realpath "$1")
    about=$("$real" --version || "$real" version)
    [[ $about && $about != *PyPy* ]] || return 0
    printf '%s\t%s' "${about%%$'\n'*}" "$real"
    for name in $others; do
        test -e "${real%/*}/$name" && printf '\t%s=%s' "$name" "$(realpath "${real%/*}/$name")"
    done
    echo
}
"""


@dataclass(frozen=True)
class Toolchain:
    """One installed version of a language."""

    language: Language
    version: str
    """As it calls itself, such as 3.12.1, 3.14.0rc1, 20.11.0 or 1.87.0-nightly."""
    program: Path
    """Its interpreter or compiler, which has the same path inside the sandbox."""
    others: tuple[tuple[str, Path], ...] = ()
    """The programs that come with it, such as npm, each with its name."""

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"(?:^|\.)(\d+)", self.version)[:3]))

    @property
    def programs(self) -> dict[str, Path]:
        """Each of its programs, by its name on PATH."""
        names = ("python3", "python") if self.language == "python" else _SEARCHES[self.language][:1]
        return dict.fromkeys(names, self.program) | dict(self.others)

    @property
    def paths(self) -> list[Path]:
        """All that it needs beyond the system's own folders."""
        prefix = self.program.parent.parent
        return [prefix] if self.language == "go" else [*libraries(prefix), *self.programs.values()]


Toolchains = Callable[[Language], Sequence[Toolchain]]
"""Returns a language's versions: the one on PATH, and then the others, newest first."""


def libraries(prefix: Path) -> list[Path]:
    """Return what a program needs of its prefix, which as a whole may be ~/.local or the home folder."""
    return [prefix / part for part in ("lib", "lib64", "libexec", "include")]


def search_script(language: Language, *, only_on_path: bool = False) -> str:
    """Return a bash script that describes a language's versions. Its arguments are further prefixes."""
    name, others, on_path, elsewhere = _SEARCHES[language]
    rest = "" if only_on_path else f'for one in "${{@/%//bin/{name}}}" {elsewhere}; do describe "$one"; done'
    return f'{_PRELUDE}others="{others}"\ndescribe "$({on_path})"\necho\n{rest}'


def described(language: Language, output: str) -> list[Toolchain]:
    """Return the toolchains in the output of `search_script`, one for each version."""
    on_path, _, elsewhere = f"\n{output}".partition("\n\n")
    rest = sorted(_parse(language, elsewhere), key=lambda one: one.numbers, reverse=True)
    by_version: dict[str, Toolchain] = {}
    for toolchain in (*_parse(language, on_path), *rest):
        by_version.setdefault(toolchain.version, toolchain)
    return list(by_version.values())


def _parse(language: Language, lines: str) -> Iterator[Toolchain]:
    for about, *paths in (line.split("\t") for line in lines.splitlines()):
        if paths and (version := re.search(r"\d+\.\d+[\w.-]*", about)):
            others = tuple((name, Path(path)) for name, _, path in (one.partition("=") for one in paths[1:]))
            yield Toolchain(language, version[0], Path(paths[0]), others)
