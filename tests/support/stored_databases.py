"""The databases that earlier versions wrote, and the buttons that were in Slack at the time."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "stored" / "databases"


@dataclass(frozen=True)
class Stored:
    name: str

    @property
    def dump(self):
        return FOLDER / f"{self.name}.sql"

    @property
    def button_file(self):
        return FOLDER / f"{self.name}.buttons.jsonl"

    def buttons(self, *actions):
        drawn = map(json.loads, self.button_file.read_text("utf-8").splitlines())
        return [one for one in drawn if not actions or one["action_id"].split()[0] in actions]

    def unpack(self, file, changed=lambda sql: sql):
        """Write the database as that version left it, with no migration applied."""
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(changed(self.dump.read_text("utf-8")))
        return file


STORED = [Stored(path.stem) for path in sorted(FOLDER.glob("*.sql"))]
