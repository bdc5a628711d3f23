"""Files that the bot attaches to a thread."""

from dataclasses import dataclass

from agents.records import digest


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str

    @property
    def hash(self) -> str:
        return digest([self.name, self.text])
