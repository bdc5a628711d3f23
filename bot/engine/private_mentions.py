"""What a card says of another channel's record, when one of the two channels is private."""

import re
from collections.abc import Iterable, Iterator

from agents.interfaces.memory import REPLACING
from agents.records import Mention, Record
from bot.engine.run import Run
from bot.store import privacy


def mentions(run: Run, sources: Iterable[Record]) -> list[Mention]:
    """Return the mentions that the card may show. A private channel's record is not named elsewhere,
    and a private channel's card changes no other channel's record.
    """
    return [
        mention.model_copy(update={"relation": "resembles"}) if apart else mention
        for mention, hidden, apart in _classified(run, sources)
        if not hidden
    ]


def warnings(run: Run, sources: Iterable[Record], given: Iterable[str]) -> list[str]:
    """Drop the warnings that name a hidden record, and add one for each conflict that has to stay."""
    kept = list(given)
    for mention, hidden, apart in _classified(run, sources):
        name = mention.ref.id
        if hidden:
            kept = [one for one in kept if not re.search(rf"\b{re.escape(name)}\b", one)]
        elif apart and mention.relation in (*REPLACING, "closes"):
            kept.append(f"{name} is another channel's, and stays as it is, because this one is private.")
    return list(dict.fromkeys(kept))


def _classified(run: Run, sources: Iterable[Record]) -> Iterator[tuple[Mention, bool, bool]]:
    """Yield each mention, whether its record is hidden from this channel, and whether it is out of reach."""
    session, here = run.session, run.row.channel
    for mention in (mention for source in sources for mention in source.mentions):
        private = privacy.private_channels(session)
        other = run.graph.row(mention.ref.id) if private and mention.ref.hash else None
        there = privacy.channel_of(session, other) if other else here
        yield mention, there != here and there in private, there != here and here in private
