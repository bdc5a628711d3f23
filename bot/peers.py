"""Workers that are set up differently treat one event differently, depending on which of them gets it.

That is so for a moment whenever they are restarted in turn, so it is warned of and not refused.
"""

import json
import logging
from importlib.metadata import version

from agents.records import digest
from bot.settings import Settings
from bot.store.coordinator import Coordinator

log = logging.getLogger(__name__)


def compare(coordinator: Coordinator, settings: Settings) -> None:
    """A newcomer says how it is set up, and those who differ answer, so that both logs have it."""
    mine = {
        "their release": version("countersign"),
        "countersign.toml": digest(settings.config.model_dump(mode="json")),
        **{
            f"whether {name.upper()} is set": bool(getattr(settings, name))
            for name in ("anthropic_api_key", "github_token", "jira_token")
        },
    }
    said = json.dumps([coordinator.me, mine])

    def warn(news: str) -> bool:
        worker, theirs = json.loads(news)
        if differences := [what for what in mine if theirs.get(what) != mine[what]]:
            log.warning("This worker and %s differ in %s. Set them up alike.", worker, ", ".join(differences))
        return bool(differences)

    def answer(news: str) -> None:
        if warn(news):
            coordinator.tell("set up otherwise", said)

    coordinator.hear("set up", answer)
    coordinator.hear("set up otherwise", warn)
    coordinator.tell("set up", said)
