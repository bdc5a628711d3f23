"""The two ways in which the workspace says no."""


class Refusal(Exception):
    """To the bot, with one of Slack's error codes."""

    def __init__(self, code: str, *details: str, **fields: object) -> None:
        super().__init__(code, *details)
        self.code, self.details, self.fields = code, details, fields


class Impossible(Exception):
    """To a person, who has tried what Slack's own client would not offer."""
