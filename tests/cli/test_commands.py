import json
import shutil
from functools import partial

import pytest

from bot.cli import terminal
from evals.messages_api import Stop
from tests.support.command import countersign
from tests.support.meeting import MIGRATION, SPEECH, THEME, TIMELY, vtt, weighed
from tests.support.runs import upload


@pytest.fixture
def offline(tmp_path):
    (tmp_path / "sync 2026-03-04.vtt").write_bytes(vtt())
    return partial(countersign, tmp_path)


@pytest.fixture
def keyed(offline, claude):
    return partial(offline, ANTHROPIC_API_KEY="sk-ant-dummy", ANTHROPIC_BASE_URL=claude.url)


def test_read_prints_numbered_lines(offline):
    shown = json.loads(offline("read", "sync 2026-03-04.vtt", "--json").stdout)
    assert shown["speakers"] == ["Ana Ruiz", "Bo Lind"]
    assert shown["lines"][2] == {"n": 3, "speaker": "Ana Ruiz", "start": 180, "end": 185, "text": TIMELY}


def test_output_is_utf_8_whatever_the_locale(offline):
    assert "Zoë: 界" in offline("read", "-", stdin="Zoë: 界 is the word.", PYTHONIOENCODING="ascii").stdout


def test_process_prints_items_with_evidence_and_pays_once(keyed, claude):
    done = keyed("process", "sync 2026-03-04.vtt", "sync 2026-03-04.vtt", "--json")
    first, second = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, first["mode"]) == (0, "model")
    assert {item["kind"] for item in first["items"]} == {"requirement", "decision", "action", "question"}
    (action,) = [item for item in first["items"] if item["text"] == MIGRATION]
    assert (action["owner"], action["due"]) == ("Bo Lind", "2026-03-06")
    assert action["evidence"] == [
        {"line": 8, "speaker": "Bo Lind", "start": 480, "end": 485, "quote": SPEECH[7][1]}
    ]
    assert [item["text"] for item in first["set_aside"]] == [THEME]
    assert (first["cost_usd"] > 0, second["cost_usd"], len(claude.requests)) == (True, 0, 4)


@pytest.mark.long
def test_a_failed_step_fails_the_command_and_is_never_offline_output(keyed, script):
    script.first["RequirementsReply"] = [Stop("refusal")]
    done = keyed("process", "sync 2026-03-04.vtt", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["mode"], len(result["failures"])) == (1, "model", 1)
    assert "requirement" not in {item["kind"] for item in result["items"]}


def test_one_bad_file_does_not_stop_the_others(offline):
    done = offline("process", "missing.vtt", "sync 2026-03-04.vtt", "--json")
    assert (done.returncode, json.loads(done.stdout)["mode"]) == (1, "offline")
    assert done.stderr.startswith("countersign: missing.vtt: No such file")


@pytest.mark.long
def test_out_writes_record_files_and_no_text_commands_the_terminal(keyed, script, tmp_path):
    script.requirements = [weighed("Clear it \x1b[2J", 3, type="goal")]
    done = keyed("process", "sync 2026-03-04.vtt", "--out", "out")
    (saved,) = (tmp_path / "out" / "requirements").iterdir()
    assert saved.stem in done.stdout
    assert "\x1b" not in done.stdout + saved.read_text()


def test_rebuild_writes_the_bots_records_again(offline, settings):
    with terminal.engine_for(settings, url=settings.bot_database) as engine:
        upload(engine).decide(TIMELY, "approved")
    (page,) = settings.home.rglob("REQ-001.md")
    written = page.read_bytes()
    shutil.rmtree(page.parents[1])
    assert offline("rebuild").stdout == f"{page.parents[1]}: 1 file\n"
    assert page.read_bytes() == written


def test_run_runs_only_that_agent(keyed, claude):
    done = keyed("run", "priority_classifier", "--json", stdin="Ana: Exports must be encrypted.")
    assert [request.title for request in claude.requests] == ["PriorityReply"]
    assert "P0" in json.loads(done.stdout)["items"][0]["labels"]


def test_agents_lists_the_routing_table(offline):
    listed = {agent["name"]: agent for agent in json.loads(offline("agents", "--json").stdout)}
    assert (
        listed["requirement_extractor"].items()
        >= {"triggers": ["meeting", "imported meeting"], "produces": ["requirement"]}.items()
    )


@pytest.mark.long
def test_the_manifest_is_for_socket_mode_unless_given_an_address(offline):
    assert json.loads(offline("manifest").stdout)["settings"]["socket_mode_enabled"]
    http = json.loads(offline("manifest", "--url", "https://bot.example/").stdout)["settings"]
    assert not http["socket_mode_enabled"]
    assert http["interactivity"]["request_url"] == "https://bot.example/slack/events"


@pytest.mark.long
def test_a_users_own_folders_cannot_shadow_ours(keyed, tmp_path):
    for name in ("agents", "prompts", "bot"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit(7)")
    assert keyed("process", "sync 2026-03-04.vtt").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["read", "empty.txt"], {}, "empty"),
        (["read", "."], {}, "directory"),
        (["run", "nobody"], {}, "no agent called nobody"),
        (["run", "adr_writer"], {}, "set off by: approved decision"),
        (["run", "traceability"], {}, "can't run alone on a transcript"),
        (["process", "sync 2026-03-04.vtt", "--only-new"], {}, "needs --out"),
        (["process", "sync 2026-03-04.vtt", "--out", "empty.txt"], {}, "empty.txt"),
        (["process", "sync 2026-03-04.vtt", "--project", "x"], {}, "no project called x"),
        (["process", "sync 2026-03-04.vtt"], {"ANTHROPIC_API_KEY": "sk-“pasted”"}, "ANTHROPIC_API_KEY"),
        (["serve"], {}, "SLACK_BOT_TOKEN is not set"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(offline, tmp_path, arguments, variables, cause):
    (tmp_path / "empty.txt").touch()
    done = offline(*arguments, **variables)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in line
