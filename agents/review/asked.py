"""What a pull request was asked to do."""

from agents.base import Context
from agents.review.pull import Pull


def asked_of(pull: Pull, ctx: Context) -> str:
    """The words of its ticket and requirement. Empty if it has none."""
    return ""
