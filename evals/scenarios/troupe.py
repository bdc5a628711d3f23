"""Shares scenarios out among processes. Those that begin alike stay together, to be begun only once."""

import multiprocessing
from collections.abc import Iterable, Iterator, Sequence
from multiprocessing.connection import Connection

from bot.engine.routing import Routing
from evals.scenarios.scenario import Scenario
from evals.scenarios.theatre import setting, theatre
from evals.scenarios.verdict import Verdict


def play_all(scenarios: Sequence[Scenario], routing: Routing, processes: int) -> list[Verdict]:
    """In the scenarios' order. This process is one of those that play."""
    groups = _groups(scenarios)
    # A spawned process would take longer to import the bot than to play its share.
    forks = multiprocessing.get_context("fork")
    taken = forks.Value("i", 0)

    def untaken() -> Iterator[Scenario]:
        while True:
            with taken.get_lock():
                number = taken.value
                taken.value += 1
            if number >= len(groups):
                return
            yield from groups[number]

    def help_out(pipe: Connection) -> None:
        pipe.send(_play(untaken(), routing))

    others = []
    for _ in range(min(processes, len(groups)) - 1):
        ours, theirs = forks.Pipe(duplex=False)
        with theirs:  # Closed here, so that a process that dies is an error and not a wait.
            (process := forks.Process(target=help_out, args=(theirs,), daemon=True)).start()
        others.append((process, ours))
    verdicts = _play(untaken(), routing)
    for process, pipe in others:
        with pipe:
            verdicts |= pipe.recv()
        process.join()
    return [verdicts[one.name] for one in scenarios]


def _groups(scenarios: Iterable[Scenario]) -> list[list[Scenario]]:
    """The largest first, so that none is left to be played alone at the end."""
    alike: dict[tuple[str, str], list[Scenario]] = {}
    for one in scenarios:
        alike.setdefault((setting(one.given), repr(one.when[0])), []).append(one)
    return sorted(alike.values(), key=lambda group: -sum(len(one.when) for one in group))


def _play(scenarios: Iterable[Scenario], routing: Routing) -> dict[str, Verdict]:
    with theatre() as house:
        return {one.name: house.play(one, routing) for one in scenarios}
