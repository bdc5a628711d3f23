"""A text file's layout: how its turns begin. It is inferred from the file, or described by a model."""

from pydantic import BaseModel


class Layout(BaseModel, frozen=True):
    """How the turns of a transcript are written, as templates for its rows.

    A template is literal text with these fields: {name} for the speaker, {time} for a time with any date or
    end time beside it, {words} for what is said, and {any} for text to leave out. A line break joins the
    templates of neighbouring rows. Blank rows, the width of spaces and Markdown's marks make no difference.
    """

    turns: tuple[str, ...]
    """Each way that a turn begins, such as "[{time}] {name}: {words}" or "{name}\\n{time}". The rows below
    continue the turn."""
    ignored: tuple[str, ...] = ()
    """Rows among the turns that nobody said, such as "{name} joined the call"."""
    first_row: int = 1
    """The number of the row at which the speech begins, below any header or summary."""
    last_row: int | None = None
    """The number of the last row of speech, if a footer or summary follows it."""
