"""Warns when workers are set up differently, since an event's outcome then depends on which one gets it.

They differ for a moment whenever they are restarted in turn, so this is not an error.
"""

import json
import logging
from importlib.metadata import version

from agents.records import short_hash
from bot.settings import Settings
from bot.store.coordinator import Coordinator

log = logging.getLogger(__name__)


def compare(coordinator: Coordinator, settings: Settings) -> None:
    """Announce this worker's set-up. Those who differ answer, so that both logs have the warning."""
    mine = {
        "their release": version("countersign"),
        "countersign.toml": short_hash(settings.config.model_dump(mode="json")),
        "COUNTERSIGN_CLAUDE_PROVIDER": settings.countersign_claude_provider,
        **{
            f"whether {name.upper()} is set": bool(getattr(settings, name))
            for name in ("anthropic_api_key", "github_token", "jira_token", "linear_api_key")
        },
    }
    announcement = json.dumps([coordinator.me, mine])

    def warn(message: str) -> bool:
        worker, theirs = json.loads(message)
        if differences := [what for what in mine if theirs.get(what) != mine[what]]:
            log.warning("This worker and %s differ in %s. Set them up alike.", worker, ", ".join(differences))
        return bool(differences)

    def answer(message: str) -> None:
        if warn(message):
            coordinator.publish("set up otherwise", announcement)

    coordinator.subscribe("set up", answer)
    coordinator.subscribe("set up otherwise", warn)
    coordinator.publish("set up", announcement)
