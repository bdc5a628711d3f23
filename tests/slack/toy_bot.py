"""Serves the toy routes: python -m tests.slack.toy_bot JOURNAL."""

import sys
import threading
from pathlib import Path

from bot import app
from bot.settings import Settings
from tests.support.toys import Journal, toy_routing

if __name__ == "__main__":
    with app.running(Settings.load(), toy_routing(Journal(Path(sys.argv[1])))):
        threading.Event().wait()
