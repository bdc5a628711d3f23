"""A question that someone's coding agent has put to the team."""

from typing import Self

from agents.records import Card, Record


class AgentQuestion(Record, frozen=True):
    kind = "agent's question"
    prefix = "AGT"
    plural = "Coding agents' questions"

    text: str
    sender: str
    """The name of the person for whom the agent works."""

    def card(self) -> Card:
        return Card(" ".join(self.text.split()))

    def forgotten(self) -> Self:
        return self.__class__(text="Forgotten question", sender="")
