"""What came before an inquiry: its thread's meeting, and the earlier questions with their answers."""

from dataclasses import dataclass
from typing import Self

from agents.interfaces.memory import Memory
from agents.records import Cite
from agents.records.answer import Answer
from agents.records.bulletin import Bulletin
from agents.records.inquiry import Inquiry
from agents.text import clipped
from agents.text.markdown import flat

MAX_REPLY = 3000


@dataclass(frozen=True)
class Turn:
    by: str
    question: str
    reply: Bulletin | None
    """An answer or a proposal. None if there is none yet, or if it was rejected."""

    @property
    def as_material(self) -> dict[str, str]:
        reply = f"({self.reply.kind}) {self.reply.lead} {self.reply.as_text()}" if self.reply else ""
        return {
            "by": flat(self.by),
            "question": flat(self.question),
            "reply": flat(clipped(reply, MAX_REPLY)),
        }


@dataclass(frozen=True)
class Earlier:
    meetings: tuple[str, ...]
    turns: tuple[Turn, ...]

    @classmethod
    def of(cls, inquiry: Inquiry, memory: Memory) -> Self:
        # A DM's memory has no meeting, although one of its threads may be about one.
        meetings = [id for id in inquiry.follows if not id.startswith(f"{Inquiry.prefix}-")]
        turns = []
        for entry in filter(None, map(memory.entry, inquiry.follows)):
            if not isinstance(asked := entry.record, Inquiry):
                continue
            made = (one.record for one in memory.of_run(entry.origin.run) if one.state != "rejected")
            reply = next((one for one in made if isinstance(one, Bulletin)), None)
            turns.append(Turn(memory.name_of(asked.by) if asked.by else "Someone", asked.question, reply))
        return cls(tuple(meetings), tuple(turns))

    @property
    def read(self) -> set[str]:
        """The ids of all that the replies drew on, which the next may repeat."""
        return {name for turn in self.turns if turn.reply for name in turn.reply.draws_on}

    @property
    def last_named(self) -> list[str]:
        """The ids that the last reply links to, which "it" or "the second one" may mean."""
        facts = [fact for section in self._last.sections for fact in section.facts] if self._last else []
        return list(dict.fromkeys(part.id for fact in facts for part in fact if isinstance(part, Cite)))

    @property
    def awaits_reply(self) -> bool:
        return isinstance(self._last, Answer) and self._last.asks_back

    @property
    def _last(self) -> Bulletin | None:
        return self.turns[-1].reply if self.turns else None
