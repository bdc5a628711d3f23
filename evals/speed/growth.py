"""What the bot's work costs after 1,000 meetings, against after 3."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from agents.records.meeting import Meeting
from agents.records.ticket import Ticket
from evals.speed import project
from evals.speed.project import Project
from evals.speed.row import Row, at_most

FEW, MANY = 3, 1_000
ACTION = "No owner: "
"""How most actions begin on the recap, as the synthetic meeting seldom bears out their owner."""
ROUNDS = 3
AGAINST = f"after {MANY:,} meetings, against {FEW}"


@dataclass(frozen=True)
class Action:
    act: Callable[[Project], object]
    prepare: Callable[[Project], object] | None = None
    """What has to happen before each round, and is not counted."""


def _command(words: str) -> Action:
    return Action(lambda p: p.command(words))


def _in_terminal(*words: str) -> Action:
    return Action(lambda p: p.run_in_terminal(*words))


def _approve(p: Project) -> None:
    p.click("Approve")


def _edit(p: Project) -> None:
    p.click("Edit", "• ")
    p.bot.workspace.wait(lambda: (modal := p.bot.person.modal) and modal.fields)
    p.bot.person.submit({"Statement": f"Exports are kept for {time.monotonic_ns()} days."})


def _open_standup_form(p: Project) -> None:
    p.command("standup")
    p.bot.workspace.wait(lambda: p.bot.person.modal)


def _forget(p: Project) -> None:
    p.command(f"forget {p.latest(Meeting).name}")


ACTIONS = {
    "`status`": _command("status"),
    "`why` with an id": Action(lambda p: p.command(f"why {p.latest(Ticket).body['source']}")),
    "A bare `why`": _command("why"),
    "`ask`": _command("ask What did we decide about exports?"),
    "`digest`": _command("digest"),
    "`brief`": _command("brief"),
    "`run alerts`": _command("run alerts"),
    "`prompts`": _command("prompts"),
    "`experiments`": _command("experiments"),
    "`ship`, until it asks a question": Action(
        lambda p: p.command(f"ship Export {time.monotonic_ns()} rows")
    ),
    "The stand-up form": Action(_open_standup_form, prepare=lambda p: p.command("standup join")),
    "Home": Action(lambda p: p.bot.person.open_home()),
    "Approve": Action(_approve),
    "Reject": Action(lambda p: p.click("Reject")),
    "Edit": Action(_edit),
    "Done": Action(lambda p: p.click("Done", ACTION), prepare=lambda p: p.click("Approve", ACTION)),
    "A poll with nothing new": Action(Project.poll, prepare=Project.poll),
    "A poll after an approval": Action(Project.poll, prepare=_approve),
    "`forget`'s list": _command("forget"),
    "`forget`": Action(_forget, prepare=Project.upload),
    "`countersign prompts list`": _in_terminal("prompts", "list"),
    "`countersign audit`, all of it": _in_terminal("audit"),
    "`countersign backup`": Action(lambda p: p.run_in_terminal("backup", f"{time.monotonic_ns()}.db")),
    "`countersign rebuild`": _in_terminal("rebuild"),
}


def growth() -> Iterator[Row]:
    why = ACTIONS["A bare `why`"]
    with project.after(MANY) as large, project.after(FEW) as small:
        both = large, small
        yield _compare(f"CPU for a bare `why` {AGAINST}", why, both, 3)
        yield _compare(f"CPU for a new meeting {AGAINST}", Action(Project.upload), both, 1.5)
        # A bare `why` renews the reports if they are behind, and does less besides than a poll.
        renewal = Action(why.act, prepare=_approve)
        yield _compare(f"CPU to renew the reports for one change {AGAINST}", renewal, both, 3)
        peaks = large.bot.peak_megabytes(), small.bot.peak_megabytes()
        yield at_most(f"Peak memory in all that {AGAINST}", *peaks, "{:.0f} MB", 1.2)


def actions() -> Iterator[Row]:
    with project.after(MANY) as large, project.after(FEW) as small:
        both = large, small
        first = large.bot.cpu_seconds() * 1000, small.bot.cpu_seconds() * 1000
        yield at_most(f"CPU to start and make the first reports {AGAINST}", *first, "{:.0f} ms", None)
        for one in both:
            for _ in range(3):
                one.cpu_for(Project.upload)
            one.cpu_for(Project.poll)
        for name, action in ACTIONS.items():
            yield _compare(f"{name}: CPU {AGAINST}", action, both, None)


def _compare(measure: str, action: Action, projects: Sequence[Project], limit: float | None) -> Row:
    """Take the median of several rounds, after one that warms up."""

    def cpu(one: Project) -> float:
        if action.prepare:
            one.cpu_for(action.prepare)
        return one.cpu_for(action.act)

    rounds = [[cpu(one) for one in projects] for _ in range(ROUNDS + 1)][1:]
    large, small = (statistics.median(seconds) * 1000 for seconds in zip(*rounds, strict=True))
    return at_most(measure, large, small, "{:.0f} ms", limit)
