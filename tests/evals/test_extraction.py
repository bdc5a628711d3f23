import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from agents.records.transcript import Evidence
from bot.cli.drafting import Draft
from evals.__main__ import app
from evals.extraction import Label, Labels, Span, score
from evals.messages_api import MessagesApi, Stop
from tests.support.meeting_route import MeetingRoute, decision

VTT = """WEBVTT

00:00:10.000 --> 00:00:14.000
Ana Ruiz: We decided to keep the queue in Postgres.

00:01:40.000 --> 00:01:44.000
Bo Lind: I'll write the migration.

00:03:20.000 --> 00:03:24.000
Ana Ruiz: Nightly backups, then.
"""


def item(*times, kind="decision"):
    evidence = [Evidence(line=1, speaker=None, start=start, end=end, quote="") for start, end in times]
    return Draft.model_construct(kind=kind, text="", evidence=evidence)


def spans(*times):
    return [Span(start=start, end=end) for start, end in times]


def label(*times):
    return Label(text="Noted.", evidence=spans(*times))


def labels(*decisions, actions=(), small_talk=()):
    return Labels(decisions=decisions, actions=actions, small_talk=spans(*small_talk))


@pytest.mark.parametrize(
    ("cited", "near"),
    [
        ([(90, 95)], True),
        ([(90, 94.9)], False),
        ([(115, 120)], True),
        ([(115.1, 120)], False),
        ([(65, 200)], True),
        ([(64, 200)], False),
        ([(40, 41), (100, 101)], True),
        ([(39, 41), (100, 101)], False),
        ([(161, 162), (100, 101)], False),
        ([(50, 51), (52, 53), (100, 101)], True),
        ([(50, 51), (52, 53), (54, 55), (100, 101)], False),
        ([(50, 51), (500, 501), (600, 601), (100, 101)], False),
        ([], False),
    ],
)
def test_a_passage_is_three_citations_within_60_s_cut_to_30_s_and_near_within_5_s(cited, near):
    assert len(score([item(*cited)], labels(label((100, 110)))).pairs) == near


def test_requirements_pair_with_decisions_actions_with_actions_and_questions_are_not_counted():
    items = [item((0, 1), kind=kind) for kind in ("requirement", "action", "question")]
    result = score(items, labels(label((0, 1)), label((0, 1)), actions=[label((50, 51))]))
    assert [drawn.kind for drawn, _ in result.pairs] == ["requirement"]
    assert (result.items, result.labels) == (2, 3)
    assert (result.recall, result.precision, result.f1) == pytest.approx((1 / 3, 1 / 2, 0.4))


def test_labels_with_no_evidence_are_left_out_and_nothing_scores_zero():
    result = score([], labels(label()))
    assert (result.labels, result.recall, result.precision, result.f1) == (0, 0, 0, 0)


@given(st.lists(st.sets(st.integers(0, 3), max_size=3), min_size=4, max_size=4))
def test_pairs_are_one_to_one_and_as_many_as_possible(near):
    items = [item(*((15 * n, 15 * n + 1) for n in numbers)) for numbers in near]
    result = score(items, labels(*(label((15 * n, 15 * n + 1)) for n in range(4))))
    most = max(
        sum(n in numbers for n, numbers in zip(order, near, strict=True)) for order in permutations(range(4))
    )
    assert (len(result.pairs), result.items, result.labels) == (most, 4, 4)


@pytest.mark.parametrize(
    ("cited", "counted"),
    [
        ([(10, 20)], True),
        ([(25, 35)], True),
        ([(10, 20), (45, 55)], False),
        ([(10, 20), (300, 301)], True),
        ([], False),
    ],
)
def test_small_talk_is_an_item_whose_whole_passage_lies_in_such_spans(cited, counted):
    assert len(score([item(*cited)], labels(small_talk=[(30, 50), (0, 30)])).small_talk) == counted


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, noted in (
        ("a", labels(label((10, 14)), label((200, 204)))),
        ("b", labels(actions=[label((100, 104))])),
    ):
        (tmp_path / f"{name}.vtt").write_text(VTT)
        (tmp_path / f"{name}.labels.json").write_text(noted.model_dump_json())
    return tmp_path


@pytest.fixture
def route(folder):
    route = MeetingRoute(folder)
    with MessagesApi(route.answer) as route.api:
        yield route


def evals(folder, *options, api=None):
    keyed = {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": api.url} if api else {}
    return CliRunner().invoke(app, ["extraction", str(folder), *options], env=keyed)


def rows(result):
    assert result.exit_code == 0, result.output
    return [" ".join(row.split()) for row in result.stdout.splitlines()[1:]]


def test_each_meeting_is_scored_and_the_total_pools_them_with_no_model_even_given_a_key(folder, route):
    assert rows(evals(folder, api=route.api)) == [
        "a 2 2 1 0.50 0.50 0.50 0",
        "b 2 1 1 1.00 0.50 0.67 0",
        "Total 4 3 2 0.67 0.50 0.57 0",
        "Offline rules",
    ]
    assert route.api.requests == []


def test_live_scores_what_claude_drafted_less_what_was_set_aside(folder, route):
    route.decisions = [decision("Back up nightly.", 3), decision("Use Postgres.", 1)]
    route.verdicts = {"Use Postgres.": "unsupported"}
    first, missed, _, footer = rows(evals(folder, "--live", "--only", "a", "--misses", api=route.api))
    assert (first, missed) == ("a 1 2 1 0.50 1.00 0.67 0", "missed at 10 s: Noted.")
    assert footer.startswith("Claude, $")


def test_a_failed_call_gives_no_score(folder, route):
    route.instead["MinutesReply"] = Stop("refusal")
    result = evals(folder, "--live", api=route.api)
    assert (result.exit_code, "Total" in result.stdout) == (1, False)
    assert result.stderr.startswith("a.vtt: Minutes:")


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({}, ["--live"], "--live needs ANTHROPIC_API_KEY."),
        ({}, ["--only", "z*"], "no labelled meeting"),
        ({"c.labels.json": "{}"}, [], "c.labels.json needs one transcript"),
        ({"b.labels.json": json.dumps({"decisions": []})}, [], "b.labels.json: actions: Field required"),
        ({"a.vtt": ""}, [], "a.vtt: "),
        (
            {"a.vtt": "Ana Ruiz: Exports must be signed.\nBo Lind: Yes.\nAna Ruiz: Good.\n"},
            [],
            "has no times",
        ),
    ],
)
def test_what_cannot_be_scored_is_refused_in_one_line(folder, files, options, cause):
    for name, text in files.items():
        (folder / name).write_text(text)
    result = evals(folder, *options)
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and cause in line


@pytest.mark.long
def test_the_offline_rules_meet_their_bar_on_the_labelled_corpus(corpus, folder):
    *_, total, _ = rows(evals(corpus / "ami"))
    recall, precision, _, small_talk = map(float, total.split()[-4:])
    assert recall >= 0.15 and precision >= 0.20 and small_talk == 0
