"""The errors for a file that can't be read as a transcript."""

MAX_WORDS = 200_000
TOO_LONG = f"This transcript has over {MAX_WORDS:,} words. Split it and send each part."


class Unreadable(Exception):
    """The file can't be read. The message is one line for a user: the cause, and what to do."""


class NotATranscript(Unreadable):
    """The file is something else, so an ordinary upload of it deserves no reply."""

    @classmethod
    def but(cls, what: str) -> "NotATranscript":
        return cls(
            f"This looks like {what}, not a transcript. Send the meeting's .vtt, .srt, .txt or .docx export."
        )


class MayBeAMeeting(NotATranscript):
    """The file is not plainly a meeting, so it is read only if a person asks. Offer that to its uploader."""

    def __init__(self) -> None:
        super().__init__("This may be a meeting, but it is not plainly a transcript.")
