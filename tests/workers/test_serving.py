"""Real `countersign serve` processes on one PostgreSQL database. Slack's events go to each in turn."""

import signal
import threading
from collections import Counter
from contextlib import closing

import pytest
from sqlalchemy import select

from bot.store.coordinator import SILENCE
from bot.store.database import Database
from bot.store.tables import StepRow
from tests.support.command import countersign
from tests.support.history import History
from tests.support.meeting import AUDITED, POSTGRES, SPEECH, SUMMARY, TIMELY, sentences, vtt
from tests.support.ship.jobs import approve_plan, ship
from tests.workers.worker import Worker


def key_of(request):
    return request.headers["authorization"].removeprefix("Bearer ")


class Stall:
    """Holds the model's answer to the first request of a kind, which is then `reply`."""

    def __init__(self, claude, is_it, reply):
        self._answer, self._is_it, self._reply = claude.answer, is_it, reply
        self.request, self.over, claude.answer = None, threading.Event(), self

    def __call__(self, request):
        if self.request or not self._is_it(request):
            return self._answer(request)
        self.request = request
        self.over.wait(300)
        return self._reply

    def among(self, slack, workers):
        """The worker that waits for it, and then the others."""
        slack.wait(lambda: self.request, 180)
        return sorted(workers, key=lambda worker: worker.key != key_of(self.request))


def meeting(slack, number):
    return slack.drop(vtt([*SPEECH, ("Bo Lind", f"That was meeting {number}.")]), f"sync {number}.vtt")


def has_ranked(url):
    with closing(Database(url)) as database, database.read() as session:
        return session.scalar(select(StepRow.id).filter_by(agent="priority_classifier", state="done"))


@pytest.mark.long
def test_a_ship_whose_worker_is_killed_after_the_commit_ends_in_one_pull_request(
    slack, start_workers, calc_hub, ship_model, claude
):
    stall = Stall(claude, lambda request: "submit_review" in request.tools, "Too late.")
    toml = f'[projects.app]\nchannels = ["{slack.channel.id}"]\nrepositories.calc.github = "acme/calc"\n'
    workers = start_workers(2, toml, GITHUB_API_URL=calc_hub.url, GITHUB_TOKEN=calc_hub.token)
    thread = ship(slack)
    slack.wait(lambda: "Spent so far" in thread.words, 180)
    approve_plan(thread)
    killed, survivor = stall.among(slack, workers)
    killed.process.kill()
    stall.over.set()

    slack.wait(lambda: "is ready for a person to review" in thread.words, 180)
    (pull,) = calc_hub.pulls
    assert calc_hub.repo.git("diff", "--name-only", "trunk", pull.sha).split() == [
        "calc.py",
        "tests/test_double.py",
    ]
    asked = [key_of(request) for request in ship_model.requests["reviewer"]]
    assert (len(ship_model.requests["planner"]), asked) == (1, [survivor.key])
    # Every file has the same caption.
    files = [name for name, _ in slack.workspace.attachments(thread.channel, thread.ts)]
    posted = [*files, *(heading for heading in thread.headings if heading != "The whole text:")]
    assert len(set(posted)) == len(posted)


@pytest.mark.long
def test_workers_share_the_work_post_nothing_twice_and_agree_on_every_card(slack, start_workers, claude):
    workers = start_workers(2, "slots = 2")
    threads = [meeting(slack, number) for number in range(4)]
    for thread in threads:
        slack.wait(lambda thread=thread: "Checks" in thread.headings, 180)
        thread.finished()
    slack.workspace.redeliver()
    assert {key_of(request) for request in claude.requests} == {one.key for one in workers}
    assert Counter(request.title for request in claude.requests)["MinutesReply"] == len(threads)

    # These are cards of one message, and each click goes to another worker than the last.
    first = threads[0]
    first.click(slack.ana, "Approve", TIMELY)
    first.click(slack.bo, "Approve", AUDITED)
    first.card(TIMELY, "Approved by @Ana Ruiz")
    first.click(slack.bo, "Withdraw", TIMELY)
    first.card(AUDITED, "Approved by @Bo Lind")
    first.card(TIMELY, "by @Bo Lind")

    def files(worker):
        return [path.read_text() for path in worker.home.glob("records/*/requirements/*.md")]

    slack.wait(lambda: all([AUDITED in text for text in files(worker)] == [True] for worker in workers))
    assert "Approved" not in first.card(TIMELY)
    assert [len(set(thread.headings)) for thread in threads] == [len(thread.headings) for thread in threads]


@pytest.mark.long
def test_a_killed_workers_steps_and_stored_events_are_taken_over(slack, start_workers, claude, postgres_url):
    stall = Stall(claude, lambda request: request.title == "EvidenceReply", "Too late.")
    (first,) = start_workers(1)
    begun = slack.drop()
    slack.wait(lambda: stall.request and has_ranked(postgres_url))
    slack.workspace.fail("files.info", 429, times=1000, retry_after=1)
    stored = slack.drop(b"", "late.vtt")
    slack.wait(lambda: not slack.workspace.unacknowledged)
    start_workers(1)
    assert [request.title for request in claude.requests].count("EvidenceReply") == 1
    first.process.kill()
    stall.over.set()
    slack.workspace.recover()
    slack.wait(lambda: slack.workspace.courier.sockets == 1)

    stored.says("empty")
    begun.click(slack.ana, "Approve", POSTGRES)
    begun.card(POSTGRES, "✅")
    once = dict.fromkeys(("MinutesReply", "RequirementsReply", "PriorityReply"), 1)
    assert (
        Counter(request.title for request in claude.requests).items() >= (once | {"EvidenceReply": 2}).items()
    )
    assert (len(stored.messages), len(set(begun.headings))) == (1, len(begun.headings))


@pytest.mark.long
def test_a_worker_that_thaws_after_its_step_was_taken_over_only_exits(slack, start_workers, claude, script):
    outdated = script.minutes | {"summary": sentences("What the frozen worker heard.")}
    stall = Stall(claude, lambda request: request.title == "MinutesReply", outdated)
    workers = start_workers(2)
    thread = slack.drop()
    frozen, other = stall.among(slack, workers)
    frozen.process.send_signal(signal.SIGSTOP)
    stall.over.set()
    slack.wait(lambda: "Checks" in thread.headings, 4 * SILENCE)

    frozen.process.send_signal(signal.SIGCONT)
    assert (frozen.process.wait(30), other.process.poll()) == (75, None)
    slack.wait(lambda: slack.workspace.courier.sockets == 1)
    thread.click(slack.ana, "Approve", POSTGRES)
    thread.card(POSTGRES, "✅")
    assert (SUMMARY in thread.words, "frozen" in thread.words) == (True, False)
    assert len(set(thread.headings)) == len(thread.headings)


@pytest.mark.long
def test_a_guest_who_joins_is_known_to_every_worker(slack, start_workers, postgres_url):
    team = slack.workspace.add_channel("team", members=[slack.ana])
    with closing(Database(postgres_url)) as database:
        past = History(database, slack.channel.id, slack.bo.id)
        past.requirement(past.meeting(), "Zeppelins must be counted.")
    start_workers(2, f'[projects.app]\nchannels = ["{slack.channel.id}", "{team.id}"]\n')

    def each_tells():
        before = len(slack.ana.ephemerals)
        for _ in range(2):
            assert slack.ana.command(team, "/countersign why REQ-001") is None
        slack.wait(lambda: len(slack.ana.ephemerals) == before + 2)
        return ["Zeppelins" in answer.words for answer in slack.ana.ephemerals[before:]]

    assert each_tells() == [True, True]
    slack.guest.join(team)
    slack.wait(lambda: not slack.workspace.unacknowledged)
    assert each_tells() == [False, False]


@pytest.mark.long
def test_on_sqlite_a_second_worker_is_refused(slack, claude, tmp_path):
    with Worker(slack, tmp_path / "only", claude).serving("") as first:
        slack.wait(lambda: slack.workspace.connected, 120)
        second = countersign(first.folder, "serve", **first.variables)
        assert (second.returncode, first.process.poll(), slack.workspace.courier.sockets) == (1, None, 1)
    (line,) = second.stderr.splitlines()
    assert "already running" in line and "Several workers need PostgreSQL" in line
