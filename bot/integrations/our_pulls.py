"""Each pull request that the bot opens has a label, and a part of its body that the bot rewrites."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from agents.base import Failure, Unavailable
from bot.integrations.github.forge import GitHub, Pull
from bot.integrations.masking import Spliced, masked_markup

LABEL = "needs-human-review"
BEGIN, END = "<!-- Countersign rewrites this part. -->", "<!-- End of Countersign's part. -->"


def rewrite(github: GitHub, pull: Pull, part: str) -> None:
    """The title, and whatever people wrote around our part, are theirs."""
    part = masked_markup(part)
    if (ours := re.search(f"(?s){BEGIN}.*{END}", pull.body)) and ours[0] != part:
        github.edit_pull(pull.number, Spliced(pull.body.replace(ours[0], part)))


@contextmanager
def already_open(pull: Pull) -> Iterator[None]:
    """A failure from here on says where the pull request is."""
    try:
        yield
    except Unavailable as outage:
        raise Unavailable(f"The pull request is open at {pull.url}. {outage}", outage.retry_after) from None
    except Failure as failure:
        raise Failure(f"The pull request is open at {pull.url}. {failure}") from None
