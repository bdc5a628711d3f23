"""From what was said to what was merged, and back, with nothing of ours replaced."""

import pytest

from tests.support.meeting import POSTGRES, TIMELY, vtt
from tests.support.memory import LOGS, LOGS_AGAIN, MIGRATE, REDIS, MemoryScript
from tests.support.ship.jobs import approve_plan, status
from tests.support.slack.driver import Thread, in_order

SLOWER = "The export must finish within 90 seconds."


def why(slack, words):
    before = len(slack.bo.ephemerals)
    slack.bo.command(slack.channel, f"/countersign why {words}")
    return slack.wait(lambda: slack.bo.ephemerals[before:])[0].words


@pytest.mark.both_databases
def test_from_an_upload_to_a_merge_and_why_and_then_a_correction(slack, connect, calc_hub, jira):
    connect(more={"publish_to": "calc"}, poll_seconds=1)
    trunk, before = calc_hub.repo.tip("trunk"), set(jira.issues)
    meeting = slack.meeting()
    assert (set(jira.issues), calc_hub.pulls) == (before, [])

    meeting.click(slack.ana, "Approve", TIMELY)
    meeting.card("TKT-001", "File creates an issue in TASK")
    assert set(jira.issues) == before
    meeting.click(slack.bo, "File", "TKT-001")
    meeting.card("TKT-001", "📍 TASK-")
    (key,) = set(jira.issues) - before
    assert all(part in jira.issues[key].description for part in ("60 seconds", "Ana Ruiz", "REQ-001"))
    records = slack.wait(lambda: calc_hub.pulls)[0]

    slack.ana.command(slack.channel, f"/ship {key}")
    head = slack.wait(lambda: [m for m in slack.workspace.messages(slack.channel) if "SHIP-001" in m.words])
    shipping = Thread(slack, slack.channel.id, head[0].ts)
    approve_plan(shipping)
    shipping.says("is ready for a person to review")
    code = calc_hub.pulls[-1]
    assert (key in code.body, calc_hub.repo.tip("trunk")) == (True, trunk)
    calc_hub.merge(code.number)
    status(shipping, "was merged")
    calc_hub.merge(records.number)
    assert "60 seconds" in calc_hub.repo.git(
        "grep", "-h", "export", "trunk", "--", "docs/records/requirements"
    )

    for end in ("REQ-001", key, f"#{code.number}"):
        in_order(
            why(slack, end),
            *("REQ-001", f"“{TIMELY}” — Ana Ruiz", "requirement_extractor (prompt ", "Approved by @Ana Ruiz"),
            *("TKT-001", key, "ticket_writer (prompt ", "Approved by @Bo Lind"),
            *("PLAN-001", "planner (prompt ", "Approved by @Ana Ruiz", f"acme/calc#{code.number} (merged)"),
        )

    meeting.click(slack.ana, "Edit", "REQ-001  ·")
    assert slack.ana.submit({"Statement": SLOWER}) == {}
    assert f"TKT-001 ({key})" in meeting.says("REQ-001 was revised").words
    assert "check whether the code has to change" in shipping.says("Now stale").words
    assert "90 seconds" not in jira.issues[key].description
    meeting.card(SLOWER, "Approve")
    meeting.click(slack.ana, "Approve", SLOWER)
    meeting.card("TKT-001", f"Update {key}")
    meeting.click(slack.bo, f"Update {key}", "TKT-001  ·")
    slack.wait(lambda: "90 seconds" in jira.issues[key].description)
    assert set(jira.issues) - before == {key}
    in_order(why(slack, key), SLOWER, key, "PLAN-001", "Stale")


def test_a_second_meeting_repeats_reverses_and_completes_what_the_first_agreed(
    slack, start, claude, settings
):
    claude.answer = script = MemoryScript()
    done = "So, the migration is written."
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (LOGS_AGAIN, LOGS): "repeats"}
    script.settles = {MIGRATE: done}
    start()

    def held(name, *lines):
        return slack.meeting(data=vtt([("Ana Ruiz", line) for line in lines]), name=name)

    first = held("sync 2026-03-02.vtt", POSTGRES, LOGS, MIGRATE)
    for text in (POSTGRES, LOGS, MIGRATE):
        first.click(slack.ana, "Approve", text)
        first.card(text, "✅")
    second = held("sync 2026-03-09.vtt", REDIS, LOGS_AGAIN, done)
    in_order(second.card(REDIS), "takes the place of DEC-001", REDIS, "Contradicts DEC-001", POSTGRES)
    assert "Superseded" not in first.words
    for text in (REDIS, LOGS_AGAIN, "Closes ACT-001"):
        second.click(slack.bo, "Approve", text)
    slack.wait(lambda: "Superseded by DEC-002" in first.line(POSTGRES))
    slack.wait(lambda: "Done" in first.line(MIGRATE))
    first.card("REQ-001  ·", "Said again as REQ-002")
    first.click(slack.ana, "Show context", "REQ-001  ·")
    print(slack.ana.modal.words, first.words, second.words)
    slack.ana.close_modal()
    assert LOGS_AGAIN in why(slack, "REQ-001")
    in_order(why(slack, "DEC-001"), POSTGRES, "Superseded by DEC-002")

    def in_git(name):
        files = list(settings.home.glob(f"records/**/{name}*.md"))
        return files[0].read_text() if files else ""

    slack.wait(lambda: "DEC-002" in in_git("DEC-001") and "DEC-001" in in_git("DEC-002"))
    second.click(slack.bo, "Withdraw", REDIS)
    slack.wait(lambda: "Superseded" not in first.words and "DEC-002" not in in_git("DEC-001"))
