"""The earlier actions that a meeting did not speak of."""

from agents.records import Card, Record


class Unmentioned(Record, frozen=True):
    """The channel's key actions that were open when a meeting was read, and that it passed over.

    `mentions` has the latest of them. They are stored, so that a recap does not change with later meetings.
    One that was made offline leaves out only those whose ids were spoken.
    """

    kind = "unmentioned"
    prefix = "UNM"
    plural = "Not mentioned"

    key: str | None = "unmentioned"
    more: int = 0
    """How many older ones there were."""

    @property
    def quiet(self) -> bool:
        return True

    def card(self) -> Card:
        return Card(f"Open from before: {', '.join(one.ref.id for one in self.mentions)}")
