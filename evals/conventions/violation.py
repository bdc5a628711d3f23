"""One line of the linter's output."""

from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Violation:
    file: str
    """From the root of the checkout."""
    line: int
    rule: str
    wrong: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.rule}: {self.wrong}. Fix: {self.fix}."
