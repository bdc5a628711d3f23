import pytest
from typer.testing import CliRunner

from evals.__main__ import app
from tests.support.meeting import vtt
from tests.support.memory import EMAIL, MIGRATE, POSTGRES, REDIS


@pytest.fixture
def series(tmp_path, monkeypatch, claude):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.vtt").write_bytes(vtt([("Ana", POSTGRES), ("Bo", MIGRATE)]))
    (tmp_path / "b.vtt").write_bytes(vtt([("Ana", REDIS), ("Bo", "So, it is merged."), ("Ana", EMAIL)]))
    env = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url, "COUNTERSIGN_HOME": "home"}
    return lambda *arguments: CliRunner().invoke(app, ["series", *arguments], env=env)


def test_a_series_lists_each_verdict_and_closure_and_leaves_nothing_behind(series, script, tmp_path):
    script.verdicts = {(REDIS, POSTGRES): "contradicts"}
    script.settles = {MIGRATE: "So, it is merged."}
    done = series("a.vtt", "b.vtt", "--live")
    assert done.exit_code == 0, done.output
    for part in (
        "b.vtt, Mon 12 Jan 2026",
        f"DEC-002 [contradicts] {REDIS}\n      supersedes DEC-001: {POSTGRES}",
        f"CLS-001 [done] So, it is merged.\n      closes ACT-001: {MIGRATE}",
        "   2  nothing to compare",
        "   1  new",
        "Claude, $",
    ):
        assert part in done.stdout
    assert not (tmp_path / "home").exists()


def test_no_money_is_spent_without_live_or_before_every_file_is_read(series, claude, tmp_path):
    assert "Offline rules" in series("a.vtt", "b.vtt").stdout
    (tmp_path / "empty.vtt").touch()
    done = series("a.vtt", "empty.vtt", "--live")
    assert (done.exit_code, done.stderr.split(":")[0], claude.requests) == (1, "empty.vtt", [])
