"""`countersign import`: which files it takes, what it asks, and how it stops and goes on."""

import datetime as dt
import os
import signal

import pytest
import typer
from filelock import FileLock
from pydantic import SecretStr
from sqlalchemy import func, select

from bot.cli import terminal
from bot.cli.history.command import import_folder
from bot.cli.history.folder import meetings_in
from bot.engine import waiting
from bot.store.tables import CallRow, RunRow, StepRow
from tests.support.imports import folder_of, speech
from tests.support.meeting import vtt


@pytest.fixture
def team(start_team, settings, model_folder):
    return start_team(database_url=settings.database_url or terminal.database_url(settings))


@pytest.fixture
def run(team, capsys):
    """Runs the command, and returns its exit status with all that it printed."""

    def run(folder, channel="C1", agreed=True, **changes):
        try:
            settings = team.engine.settings.model_copy(update=changes)
            status = import_folder(settings, folder, channel, False, agreed)
        except typer.Exit as ended:
            status = ended.exit_code
        return status, "".join(reversed(capsys.readouterr()))

    return run


def held(team):
    return [
        str(day) for day in team.select(select(RunRow.held).filter_by(occasion=False).order_by(RunRow.id))
    ]


def last_changed(path, day):
    noon = dt.datetime.fromisoformat(f"{day}T12:00").timestamp()
    os.utime(path, (noon, noon))


def test_a_folder_is_read_in_date_order_and_every_other_file_gets_a_reason(tmp_path):
    files = {
        "a/Billing 2025-03-04.vtt": vtt(speech(1)),
        "b/2024-06-01 10.00.00 Roadmap/captions.vtt": vtt(speech(2)),
        "A copy with no date.vtt": vtt(speech(1)),
        "c/copy 2025-03-04.vtt": vtt(speech(1)),
        "no year March 4.vtt": vtt(speech(3)),
        "ambiguous 03-04-2025.vtt": vtt(speech(4)),
        "later 2031-01-01.vtt": vtt(speech(5)),
        "empty 2025-01-01.vtt": b"",
        "README.md": b"# Exports\n\nThis folder holds old calls.\n",
        ".git/2025-01-02.vtt": vtt(speech(6)),
    }
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for name in ("no year March 4.vtt", "ambiguous 03-04-2025.vtt"):
        last_changed(tmp_path / name, "2025-06-02")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(tmp_path)
    left = {}

    found = meetings_in(tmp_path, dt.date(2026, 3, 10), False, left.__setitem__)

    assert [(str(one.meeting.date), one.meeting.date_assumed) for one in found] == [
        ("2024-06-01", False),
        ("2025-03-04", False),
        ("2025-03-04", True),
        ("2025-06-02", True),
    ]
    assert [one.meeting.title for one in found[:2]] == ["Roadmap", "Billing"]
    assert "same words as a/Billing" in left.pop("A copy with no date.vtt")
    assert "same words as a/Billing" in left.pop("c/copy 2025-03-04.vtt")
    assert "still to come" in left.pop("later 2031-01-01.vtt")
    assert left.pop("README.md") == "It does not look like a meeting."
    assert set(left) == {"empty 2025-01-01.vtt", "pipe", "loop"}


def test_notes_are_taken_only_with_all(tmp_path):
    notes = (
        "Billing sync\n\nAttendees: Ana, Bo\n\n- Exports move to a job.\n\nAction items\n- Bo: load-test it\n"
    )
    (tmp_path / "Billing 2025-03-04.md").write_text(notes)
    today, left = dt.date(2026, 3, 10), {}

    assert meetings_in(tmp_path, today, False, left.__setitem__) == []
    assert "--all" in left["Billing 2025-03-04.md"]
    assert len(meetings_in(tmp_path, today, True, left.__setitem__)) == 1


@pytest.mark.both_databases
def test_meetings_are_stored_oldest_first_and_only_once(run, team, tmp_path):
    status, printed = run(folder_of(tmp_path, 2))

    assert status == 0
    assert "2 meetings to import into C1: Fri 1 Mar 2024 to Fri 8 Mar 2024" in printed
    assert printed.index("Claude will cost about $") < printed.index("Imported 2 meetings into C1, for $")
    assert held(team) == ["2024-03-01", "2024-03-08"]
    asked = sorted(request.title for request in team.claude.requests)
    assert asked == sorted(["MinutesReply", "RequirementsReply", "EvidenceReply"] * 2)

    status, printed = run(folder_of(tmp_path, 2))

    assert (status, len(team.claude.requests)) == (0, 6)
    assert "Passing over 2 meetings" in printed
    assert len(team.select(select(RunRow.id).filter_by(occasion=True))) == 1


@pytest.mark.both_databases
def test_a_meeting_with_no_date_is_taken_and_renaming_it_corrects_the_date_for_free(run, team, tmp_path):
    (file,) = (folder := folder_of(tmp_path)).iterdir()
    last_changed(file := file.rename(folder / "sync.vtt"), "2025-06-02")

    assert "No date in sync.vtt: assuming Mon 2 Jun 2025." in run(folder)[1]
    assert (held(team), team.entry("MTG-001").record.date_assumed) == (["2025-06-02"], True)

    file.rename(folder / "sync 2024-03-05.vtt")

    assert (run(folder)[0], held(team), len(team.claude.requests)) == (0, ["2024-03-05"], 3)
    assert (team.entry("ACT-001").record.due, team.service().pending()) == (dt.date(2024, 3, 8), [])
    assert "nothing new" in run(folder)[1]


def test_what_the_channel_has_forgotten_does_not_come_back(run, team, tmp_path):
    run(folder := folder_of(tmp_path))
    team.run_of("MTG-001").forget()

    assert "nothing new" in run(folder)[1]
    assert team.names("meeting") == ["MTG-001"]


def test_nothing_is_stored_or_spent_without_a_yes(run, team, tmp_path):
    status, printed = run(folder_of(tmp_path), agreed=False)

    assert (status, held(team), team.claude.requests) == (1, [], [])
    assert "no terminal to ask in. Add --yes" in printed


def test_with_no_key_it_is_free_and_offline(run, team, tmp_path):
    status, printed = run(folder_of(tmp_path), anthropic_api_key=None)

    assert (status, team.claude.requests) == (0, [])
    assert "costs nothing" in printed
    assert team.entry("DEC-001").provenance.offline


def test_a_channel_that_the_bot_cannot_work_in_is_refused(run, team, slack, tmp_path):
    token = SecretStr(slack.workspace.bot_token)
    in_slack = {"slack_bot_token": token, "slack_api_url": slack.server.api_url}
    without_bot = slack.workspace.add_channel("other", members=[slack.ana], bot=False)

    assert "no project has C9" in run(folder := folder_of(tmp_path), "C9")[1]
    assert "channel_not_found" in run(folder, "C9", **in_slack)[1]
    assert "/invite" in run(folder, without_bot.id, **in_slack)[1]
    assert held(team) == []


def test_a_second_import_is_refused_while_one_runs(run, team, tmp_path):
    with FileLock(team.engine.settings.home / "import.lock"):
        assert run(folder_of(tmp_path)) == (
            1,
            "countersign: Another import is running. Wait for it to end.\n",
        )


def test_ctrl_c_keeps_the_replies_under_way_and_the_bot_leaves_the_rest_alone(run, team, script, tmp_path):
    script.first["MinutesReply"] = [lambda: signal.getsignal(signal.SIGINT)()]

    status, printed = run(folder := folder_of(tmp_path))

    assert (status, team.asked("EvidenceReply")) == (130, [])
    assert "1 meeting is left" in printed
    assert team.select(select(StepRow.id).filter_by(state="queued"))
    assert team.select(select(StepRow.id).where(waiting.is_due())) == []
    assert "queued" not in team.uploads(speech("today")).steps.values()
    paid = team.select(select(func.count(CallRow.id)).filter_by(run_id=1))

    assert run(folder)[0] == 0
    assert paid < team.select(select(func.count(CallRow.id)).filter_by(run_id=1)) == [3]


def test_a_failed_meeting_waits_for_nobody_and_the_next_import_finishes_it(run, team, script, tmp_path):
    script.first["MinutesReply"] = [{"wrong": "form"}] * 2

    status, printed = run(folder := folder_of(tmp_path))

    assert (status, team.service().pending()) == (1, [])
    assert "Export sync 2024-03-01.vtt failed. Minutes:" in printed
    assert run(folder)[0] == 0
    assert (team.names("decision"), len(team.asked("RequirementsReply"))) == (["DEC-001"], 1)


def test_it_leaves_part_of_the_days_budget(run, team, start_team, tmp_path):
    config = start_team(config={"budgets": {"day_usd": 0.01}}).engine.settings.config

    status, printed = run(folder_of(tmp_path), config=config)

    assert (status, held(team), team.claude.requests) == (1, [], [])
    assert "It will stop after $0.01 today" in printed
    assert "stops at 80% of the day's budget" in printed


@pytest.mark.long
def test_it_stops_when_every_meeting_fails(run, team, script, tmp_path):
    script.minutes = {"wrong": "form"}

    status, printed = run(folder_of(tmp_path, 9))

    assert (status, len(held(team)) < 9) == (1, True)
    assert "3 meetings in a row failed. 9 meetings are left." in printed


@pytest.mark.long
def test_a_second_ctrl_c_drops_the_replies_and_fails_nothing(run, team, script, tmp_path):
    script.first["MinutesReply"] = [
        lambda: signal.getsignal(signal.SIGINT)() or signal.getsignal(signal.SIGINT)()
    ]

    assert run(folder := folder_of(tmp_path))[0] == 130
    assert team.select(select(StepRow.id).filter_by(state="failed")) == []
    assert (run(folder)[0], team.names("decision")) == (0, ["DEC-001"])
