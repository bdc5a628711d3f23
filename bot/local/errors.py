"""The errors with which the workspace refuses the bot, and a person."""


class SlackError(Exception):
    """The bot's request is refused with one of Slack's error codes."""

    def __init__(self, code: str, *details: str, **fields: object) -> None:
        super().__init__(code, *details)
        self.code, self.details, self.fields = code, details, fields


class Impossible(Exception):
    """A person has tried something that Slack's own client would not offer."""
