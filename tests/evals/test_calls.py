import json

import pytest
from typer.testing import CliRunner

from bot.slack import blocks as b
from evals.__main__ import app
from evals.calls import Attention
from evals.messages_api import MessagesApi, Stop
from tests.support.meeting import vtt
from tests.support.meeting_route import MeetingRoute, decision

SPEECH = [("Ana Ruiz", f"We settled the {topic}.") for topic in ("queue", "backups", "logo", "budget")]
"""A line a minute."""


@pytest.fixture
def route(tmp_path):
    weights = {60: "key", 125: "key", 180: "minor", 271: "key"}
    points = [{"text": f"At {start}.", "start": start, "weight": weight} for start, weight in weights.items()]
    (tmp_path / "call.vtt").write_bytes(vtt(SPEECH))
    (tmp_path / "call.labels.json").write_text(json.dumps({"points": points}))
    route = MeetingRoute(tmp_path)
    with MessagesApi(route.answer) as route.api:
        yield route


def calls(route, *options):
    env = {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": route.api.url}
    return CliRunner().invoke(app, ["calls", str(route.home), "--live", *options], env=env)


def test_key_points_are_paired_one_to_one_with_all_items_and_with_the_leading_ones(route):
    route.decisions = [
        decision("Queue.", 1),
        decision("Queue again.", 1),
        decision("Backups.", 2, weight="minor"),
        decision("Logo.", 3),
        decision("Budget.", 4),
    ]
    _, row, *misses, total, _ = calls(route, "--misses").stdout.splitlines()
    assert row.split()[:7] == ["call", "5", "4", "3", "67%", "33%", "25%"]
    assert total.split()[1:] == row.split()[1:7]
    assert misses[:2] == ["  not leading at 125 s: At 125.", "  missed at 271 s: At 271."]
    messages, words, buttons = map(int, row.split()[7:])
    assert messages > 1 and words > 10 and buttons > 1


def test_a_failed_step_gives_no_score(route):
    route.instead["MinutesReply"] = Stop("refusal")
    result = calls(route)
    assert (result.exit_code, "Total" in result.stdout) == (1, False)


def test_attention_counts_what_is_seen_with_the_labels_of_buttons():
    button = b.button("Approve these", "rest", 1, confirm="Not seen until it is pressed.")
    thread = [b.Message("Not seen.", [b.section(b.plain("Sync · 48 min"), button)]), b.notice("Checks")]
    assert Attention.of(thread) == Attention(messages=2, words=6, buttons=1)
