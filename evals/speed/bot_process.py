"""Runs the bot in its own process, against a workspace and a model that keep Slack's and Claude's pace."""

import gc
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

from huggingface_hub.constants import HF_HUB_CACHE
from sqlalchemy import exists, select

from bot.engine.run import WORKING
from bot.local import Actor, Message, Pace, Workspace, serve
from bot.local.models import Json
from bot.store.database import Database
from bot.store.tables import InboxRow, RunRow, StepRow
from evals.messages_api import MessagesApi
from evals.speed.meeting import SPEAKERS, Model

SLACK = Pace(latency=0.05, posts_per_second=1, updates_per_minute=50)
COUNTERSIGN = (str(Path(sys.executable).with_name("countersign")), "serve")
BARE_BOLT = (sys.executable, str(Path(__file__).with_name("bare_bolt.py")))
CHECKOUT = Path(__file__).parents[2]
"""The code that is measured, whichever copy is installed."""
TIMEOUT = 300


@dataclass(frozen=True)
class BotProcess:
    """A running bot, its stand-ins, and a person who uses it."""

    workspace: Workspace
    claude: MessagesApi
    person: Actor
    api_url: str
    pids: Sequence[int]
    folder: Path
    environment: Mapping[str, str]
    """With `folder`, what a command needs to find the same settings as the bot."""

    def channel(self) -> str:
        """Make a new channel, and return its id."""
        return self.workspace.add_channel(f"room-{time.monotonic_ns()}", members=[self.person]).id

    def upload(self, data: bytes, channel: str | None = None) -> Message:
        return self.person.upload(channel or self.channel(), "meeting.vtt", data)

    def replies(self, upload: Message) -> list[Message]:
        return self.workspace.thread(upload.channel, upload.ts)

    def offering(self, uploads: Sequence[Message], label: str, near: str | None = None) -> Message:
        """Return the first reply with this button or option of a menu, on a card that says `near`."""

        def has_label(control: Json) -> bool:
            return any(one.get("text", {}).get("text") == label for one in control.get("options", [control]))

        replies = (message for upload in uploads for message in self.replies(upload))
        return next(one for one in replies if (near or "") in one.words and one.look_for(has_label, near))

    def finished(self, upload: Message) -> bool:
        return any(message.text == "Checks" for message in self.replies(upload))

    def last_card(self, uploads: Sequence[Message]) -> float:
        """Wait for these meetings' cards, and return when the last was posted.

        It looks only now and then, or it would slow the stand-in.
        """
        give_up = time.monotonic() + TIMEOUT + 10 * len(uploads)
        for upload in uploads:
            while not self.finished(upload):
                if time.monotonic() > give_up:
                    raise TimeoutError("A meeting's cards were never posted.")
                time.sleep(0.2)
        return self.times("chat.postMessage")[-1]

    def cpu_seconds(self) -> float:
        """Return the CPU time so far of the bot's processes, and of their ended children, such as git."""
        own = sum(time.clock_gettime(~pid << 3 | 2) for pid in self.pids)
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self.pids)
        children = sum(int(ticks) for stat in stats for ticks in stat[13:15])
        return own + children / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        """Return the resident memory."""
        pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in self.pids)
        return pages * resource.getpagesize() / 1e6

    def peak_megabytes(self) -> float:
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids)
        return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) * 1024 / 1e6

    def times(self, method: str, skip: int = 0, **params: str) -> list[float]:
        """Return when each such call took effect, but for the first `skip` calls of any kind."""
        calls = (
            call for call in self.workspace.calls[skip:] if (call.method, call.outcome) == (method, "ok")
        )
        return [call.time for call in calls if params.items() <= call.params.items()]


def has_work(database: Database) -> bool:
    """Return whether an event, a step or a redraw is due."""
    busy = select(
        exists().where(InboxRow.due <= time.time() + TIMEOUT)
        | exists().where(StepRow.state.in_(WORKING))
        | exists().where(RunRow.undrawn)
    )
    with database.read() as session:
        return bool(session.scalar(busy))


def has_reports(workspace: Workspace) -> bool:
    return any("Traceability" in str(call.params) for call in workspace.calls)


def wait_until_idle(database: Database, quiet: float = 0.3) -> float:
    """Wait until no event, step or redraw has been due for `quiet` seconds, and return the time."""
    began = last_busy = time.monotonic()
    while (now := time.monotonic()) < last_busy + quiet:
        if now > began + TIMEOUT:
            raise TimeoutError("The bot never finished its work.")
        if has_work(database):
            last_busy = time.monotonic()
        time.sleep(0.02)
    return now


@contextmanager
def start_bot(
    model: Model | None,
    command: Sequence[str] = COUNTERSIGN,
    workspace: Workspace | None = None,
    home: Path | None = None,
    config: str = "",
    database: str | None = None,
    workers: int = 1,
    variables: Mapping[str, str] | None = None,
) -> Iterator[BotProcess]:
    """Start the bot and wait until it has connected.

    With no model, it is offline. `workspace` and `home` are for a bot that has a history.
    """
    # The stand-ins share this process, and must not add their own pauses to the bot's time.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    workspace = workspace or Workspace(pace=SLACK)
    person = workspace.user(SPEAKERS[0]) if home else workspace.add_user(SPEAKERS[0])
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(serve(workspace))
        claude = stack.enter_context((model or Model()).serving())
        # Reservations of many meetings at once would otherwise queue behind the day's budget.
        (folder / "countersign.toml").write_text(f"{config}\n[budgets]\nday_usd = 1000\n")
        environment = {
            "PYTHONPATH": str(CHECKOUT),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "HF_HUB_OFFLINE": "1",
            "COUNTERSIGN_LOG_LEVEL": "warning",
            "SLACK_API_URL": server.api_url,
            "SLACK_BOT_TOKEN": workspace.bot_token,
            "SLACK_APP_TOKEN": workspace.app_token,
            "ANTHROPIC_BASE_URL": claude.url,
            "ANTHROPIC_API_KEY": "dummy" if model else "",
            **({"DATABASE_URL": database} if database else {}),
            **(variables or {}),
        }
        processes = []
        for number in range(workers):
            own = environment | {"COUNTERSIGN_HOME": str(home or folder / f"worker-{number}")}
            processes.append(stack.enter_context(subprocess.Popen(command, cwd=folder, env=own, stdout=PIPE)))
            stack.callback(processes[-1].kill)
        # Each prints a line once it is connected.
        if not all(one.stdout and one.stdout.readline() for one in processes):
            raise ChildProcessError("The bot stopped before it had connected.")
        workspace.wait(lambda: workspace.connected, TIMEOUT)
        yield BotProcess(
            workspace, claude, person, server.api_url, [one.pid for one in processes], folder, own
        )
