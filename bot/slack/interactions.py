"""How buttons and forms are declared, and what their handlers are given.

Each says which permission it needs, and its handler is called only for someone who has that.
"""

from collections.abc import Callable
from dataclasses import dataclass

from bot.service import Permission, SeenCard, Service
from bot.slack.api import Payload
from bot.slack.blocks import Block
from bot.slack.forms import Values
from bot.slack.private_replies import Reply
from bot.slack.services import SlackServices
from bot.store.tables import RunRow


@dataclass(frozen=True)
class Click:
    """One press of a button, or one choice in a picker."""

    services: SlackServices
    service: Service
    value: list[str]
    """The words of the button's value, after the run or the channel that it names first."""
    body: Payload
    reply: Reply
    """Shows a message to the person who clicked, and to nobody else."""

    @property
    def trigger(self) -> str:
        return str(self.body["trigger_id"])


@dataclass(frozen=True)
class RunClick(Click):
    run: RunRow

    @property
    def seen(self) -> SeenCard:
        """The card that the button was on."""
        return SeenCard(*self.value)


@dataclass(frozen=True)
class RunButton:
    """A button whose value starts with a run's id. The run's thread is redrawn after it."""

    needs: Permission
    press: Callable[[RunClick], object]
    outcome: str = ""
    """What Home says afterwards, as it has no thread to show the change. `{0}` is the click's first word."""
    shows_card: bool = False
    """Whether Home instead shows the card as it then stands, with the way back."""


@dataclass(frozen=True)
class ModalButton:
    """A button whose value starts with a run's id, and that opens a modal."""

    needs: Permission
    draw: Callable[[RunClick], Block]
    shows_card: bool = False


@dataclass(frozen=True)
class ListingButton:
    """A button whose value starts with a run's id, and that shows one of its layout's listings.

    The listing's name and page follow in the value, unless they are given here.
    """

    page: tuple[str, int] | None = None
    needs = Permission.VIEW


@dataclass(frozen=True)
class ChannelButton:
    """A button whose value starts with a channel's id."""

    needs: Permission
    press: Callable[[Click], None]


@dataclass(frozen=True)
class PersonalButton:
    """A button that concerns only whoever presses it, and so names no run or channel."""

    press: Callable[[Click], None]


Button = PersonalButton | RunButton | ModalButton | ListingButton | ChannelButton


@dataclass(frozen=True)
class Submission:
    """One press of a form's submit button."""

    services: SlackServices
    service: Service
    view: str
    """The modal's id, which is the same if it is submitted again."""
    value: list[str]
    """The words that `modals.form` was given to carry, after the run or the channel."""
    values: Values


@dataclass(frozen=True)
class RunSubmission(Submission):
    run: RunRow


@dataclass(frozen=True)
class RunForm:
    """A form that carries a run's id first. The run's thread is redrawn after it."""

    needs: Permission
    save: Callable[[RunSubmission], None]
    outcome: str = "Saved."
    """What Home says afterwards, if the form was opened there."""


@dataclass(frozen=True)
class ChannelForm:
    """A form that carries a channel's id first."""

    needs: Permission
    save: Callable[[Submission], None]


Form = RunForm | ChannelForm
