"""Loads the bot once, and forks a real `countersign serve` for each start, as loading takes seconds.

It reads a request from each line of its input and answers with a line. When that ends, so do its workers.
Two things differ from an ordinary start: the ledger's wait is cut short, and similarity is by shared words.
"""

import gc
import json
import os
import signal
import sys
import time
import traceback
from importlib import import_module
from types import SimpleNamespace

from sqlalchemy.orm import configure_mappers

from agents.model import DEFAULT_MODELS, has_price
from bot.cli import commands as cli
from bot.engine import ledger
from bot.store import embedding
from evals.scenarios import fake_similarity

LOADED_LATE = (
    *("bot.app", "bot.store.postgres", "sqlalchemy.dialects.postgresql.psycopg", "anthropic.resources"),
    *("genai_prices.data", "git", "github", "jira", "numpy", "httpcore2", "truststore"),
)


def load(longest_wait):
    for name in LOADED_LATE:
        import_module(name)
    configure_mappers()
    assert all(map(has_price, DEFAULT_MODELS.values()))  # The first price is slow.
    embedding.provide(fake_similarity.NAME, fake_similarity.SharedWords())
    ledger.time = SimpleNamespace(time=time.time, sleep=lambda wait: time.sleep(min(wait, longest_wait)))
    gc.freeze()


def work(home, log):
    os.environ["COUNTERSIGN_HOME"] = home
    output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (output, 1), (output, 2)):
        os.dup2(source, target)
    sys.argv = ["countersign", "serve", "--port", "0"]
    try:
        cli.main()
    except SystemExit as end:
        os._exit(end.code or 0)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def main():
    gc.disable()
    load(float(sys.argv[1]))
    gc.enable()
    running = set()
    for line in sys.stdin:
        match json.loads(line):
            case ["start", home, log]:
                running.add(answer := os.fork() or work(home, log))
            case ["status", pid]:
                ended, status = os.waitpid(pid, os.WNOHANG)
                running.discard(ended)
                answer = os.waitstatus_to_exitcode(status) if ended else None
        print(json.dumps(answer), flush=True)
    for pid in running:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


if __name__ == "__main__":
    main()
