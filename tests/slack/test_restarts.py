"""The bot is a process of its own here, and is killed with SIGKILL at the worst moments."""

import sys
import threading

import pytest
from sqlalchemy import select

from bot.store.tables import StepRow
from tests.support.command import SCRIPT, countersign
from tests.support.meeting import POSTGRES

pytestmark = pytest.mark.long


def test_the_whole_frame_survives_a_kill_at_every_turn(slack, process, journal):
    def kill_during(entry):
        slack.wait(lambda: entry in journal.entries)
        process.kill()
        journal.release(entry)
        process.restart()

    for entry in ("paint", "fix fault 2", "post"):
        journal.hang(entry)
    process.restart(sys.executable, "-m", "tests.slack.toy_bot", journal.folder)
    thread = slack.drop(comment="faults=3 risky")
    thread.says("Which colour?")

    process.restart()
    thread.click(slack.ana, "Answer", "Which colour?")
    assert slack.ana.submit({"Your answer": "Blue"}) == {}
    thread.click(slack.ana, "Approve", "PLAN-001")
    kill_during("paint")
    kill_during("fix fault 2")
    thread.click(slack.ana, "Continue", "still blockers after 2 fix rounds")
    thread.card("PAR-001", "Approve posts the parcel")
    assert journal.outside == []
    thread.click(slack.ana, "Approve", "PAR-001")
    kill_during("post")
    thread.card("PAR-001", "📍")

    assert journal.outside == ["Paint it"]
    assert journal.entries == [
        *("clarify", "clarify Which colour? Blue", "plan"),
        *("sand", "paint", "paint"),
        *("review", "fix fault 1", "review", "fix fault 2", "fix fault 2", "review", "fix fault 3", "review"),
        *("pack", "post"),
    ]


@pytest.mark.sqlite
def test_a_kill_repeats_only_the_call_in_flight_and_loses_no_upload(slack, process, script, claude, database):
    def priorities_are_stored():
        with database.read() as session:
            return session.scalar(select(StepRow.id).filter_by(agent="priority_classifier", state="done"))

    killed = threading.Event()
    script.first["EvidenceReply"] = [lambda: killed.wait(60) and None]
    process.variables["ANTHROPIC_API_KEY"] = "sk-ant-dummy"
    process.restart(SCRIPT, "serve")
    thread = slack.drop()
    slack.wait(priorities_are_stored)
    slack.workspace.fail("files.info", 429, retry_after=3)
    acknowledged = slack.drop(b"", "late.vtt")
    slack.wait(lambda: len(slack.calls("files.info")) == 2 and not slack.workspace.unacknowledged)
    process.kill()
    killed.set()

    process.restart()
    acknowledged.says("empty")
    thread.finished().click(slack.ana, "Approve", POSTGRES)
    thread.approved(POSTGRES)
    assert sorted(r.title for r in claude.requests[2:]) == ["EvidenceReply", "EvidenceReply", "PriorityReply"]
    assert len(set(thread.headings)) == len(thread.headings)

    second = countersign(process.folder, "serve", **process.variables)
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    process.running.terminate()
    assert process.running.wait(20) == 0
