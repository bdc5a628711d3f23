"""Keeps people's names in the data folder, for commands that run beside the bot and can't ask Slack."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ValidationError
from sqlalchemy import func, select

from bot.store.database import Database
from bot.store.tables import AuditRow

FILE = "names.json"


class SavedNames(BaseModel):
    read_to: int = 0
    """The id of the last entry of the audit log that has been read."""
    names: dict[str, str] = {}
    """By Slack id."""


def read(home: Path) -> SavedNames:
    try:
        return SavedNames.model_validate_json((home / FILE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return SavedNames()


def catch_up(home: Path, database: Database, name_of: Callable[[str], str]) -> None:
    """Save the name of everyone who has acted since the last call."""
    saved = read(home)
    newer = select(AuditRow.actor, func.max(AuditRow.id)).where(AuditRow.id > saved.read_to)
    with database.read() as session:
        latest = dict(session.execute(newer.group_by(AuditRow.actor)).all())
    if latest:
        saved.names |= {user: name_of(user) for user in latest if re.fullmatch(r"[UW][A-Z0-9]+", user)}
        saved.read_to = max(latest.values())
        draft = (home / FILE).with_suffix(f".{os.getpid()}")
        draft.write_text(saved.model_dump_json(), "utf-8")
        draft.replace(home / FILE)
