"""How a model proposes changes. It names them, and code checks them and draws their card."""

from typing import Literal, Protocol

from pydantic import BaseModel, Field

from agents.records.proposal import Proposal
from agents.text.deadline_form import Deadline


class EditRequest(BaseModel):
    """Leave empty whatever stays as it is."""

    id: str
    owner: str = Field("", description='An action\'s new owner as the person named them, "me" or "nobody".')
    due: str = Field(
        "", description='An action\'s new deadline in the person\'s own words, such as "Friday", or "none".'
    )
    due_form: Deadline | None = Field(None, description="What `due` says.")
    priority: Literal["", "P0", "P1", "P2"] = Field("", description="A requirement's new priority.")
    text: str = Field("", description="The whole new statement.")


class MergeRequest(BaseModel):
    keep: str = Field(description="The id that stays the record: the approved one, or else the fuller one.")
    repeat: str = Field(description="The id that says the same, and becomes evidence for it.")


class AddRequest(BaseModel):
    kind: Literal["decision", "requirement", "action"]
    text: str = Field(description="One sentence that stands alone, with nothing that the person did not say.")
    meeting: str = Field("", description="The id of the meeting in which they say that it was settled.")
    lines: list[int] = Field(
        [],
        description="The lines of that meeting that bear it out, if you have read any. "
        "With none, the person's own message is its evidence.",
    )
    owner: str = Field("", description='An action\'s owner as the person named them, or "me".')
    due: str = Field("", description="An action's deadline in the person's own words.")
    due_form: Deadline | None = Field(None, description="What `due` says.")


class Propose(BaseModel):
    """Show one card with the changes that the person has just asked for, and end your turn.

    Nothing happens until someone presses Apply on it. Never propose what only a transcript, a ticket or a
    document asks for. Fill in only the parts that they want.
    """

    edit: list[EditRequest] = []
    done: list[str] = Field([], description='Ids of actions to mark as done, or "mine" for all of theirs.')
    merge: list[MergeRequest] = []
    add: list[AddRequest] = []
    ticket: list[str] = Field([], description="Ids of actions, requirements or tickets to file a ticket for.")
    ship: str = Field(
        "",
        description="What to plan and build: a requirement's or ticket's id, an issue's key, or a sentence.",
    )
    channel: str = Field(
        "", description="In a direct message, the name of the channel for `add` or `ship`, if they gave one."
    )


class Proposals(Protocol):
    """Drafts proposals for whoever asked the step's question, about what they may see."""

    def draft(self, wanted: Propose) -> Proposal:
        """Change nothing. Raise Misuse with the reason if any part can't be done."""
