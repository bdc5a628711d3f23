"""Names an ADR's file the way that a repository names its own, with a number that nobody else has."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from agents.code.documents import adr_folder, adr_number
from agents.records.minutes import Decision

FOLDER = "docs/decisions"
SLUG = 60


@dataclass(frozen=True)
class Series:
    """A repository's numbered ADR files."""

    folder: str
    paths: dict[int, str]
    """The files, by number."""

    @classmethod
    def among(cls, paths: Iterable[str], folder: str | None = None) -> "Series":
        # Our own decisions lie in a folder whose name is also that of many an ADR folder.
        theirs = [path for path in paths if not PurePosixPath(path).name.startswith(f"{Decision.prefix}-")]
        folder = folder or adr_folder(theirs) or FOLDER
        numbered = ((adr_number(path), path) for path in sorted(theirs) if path.startswith(f"{folder}/"))
        return cls(folder, {number: path for number, path in numbered if number is not None})

    @property
    def last(self) -> int:
        return max(self.paths, default=0)

    def path(self, number: int, title: str) -> str:
        latest = PurePosixPath(self.paths.get(self.last, "0001-title.md")).stem
        prefix, digits, rest = re.split(r"(\d+)", latest, maxsplit=1)
        joint = re.match(r"[-_ .]*", rest)
        assert joint
        between = "_" if "_" in rest and "-" not in rest[joint.end() :] else "-"
        named = f"{joint[0]}{between.join(_words(title))}" if rest else ""
        return f"{self.folder}/{prefix}{number:0{len(digits)}}{named}.md"


def _words(title: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower().replace("'", "")
    words = " ".join(re.findall(r"[a-z0-9]+", plain))
    return (words if len(words) <= SLUG else words[: SLUG + 1].rsplit(" ", 1)[0][:SLUG]).split() or [
        "decision"
    ]
