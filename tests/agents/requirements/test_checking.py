import re

import pytest

from agents.meetings.material import numbered
from bot import transcripts
from tests.support.meeting import weighed
from tests.support.meeting_route import (
    action,
    decision,
    drafts_in,
    filler,
    requirement,
    section,
    spoken,
)

QUEUE = spoken("Ana Ruiz: Let's put the queue in Redis.", "Bo Lind: Fine by me.")
REDIS = "Keep the queue in Redis."


def lines_shown(request):
    return [int(n) for n in re.findall(r"^\[(\d+)\]", section(request, "transcript"), re.MULTILINE)]


def test_the_checker_sees_each_draft_with_the_lines_around_it_and_not_the_whole_meeting(route):
    route.decisions = [decision(REDIS, 201)]
    route.actions = [action("Size the cluster.", 402, owner="Bo Lind")]
    speech = [*filler(200), "Ana Ruiz: Redis it is.", *filler(200), "Bo Lind: I'll size it.", *filler(200)]
    route.hold(spoken(*speech))
    request = route.asked("EvidenceReply")
    assert section(request, "drafts").splitlines() == [
        f"Draft 1 (decision; lines 201): {REDIS}",
        "Draft 2 (action; owner Bo Lind; lines 402): Size the cluster.",
    ]
    assert {*range(196, 212), *range(397, 413)} <= set(lines_shown(request))
    assert {1, 100, 300, 600}.isdisjoint(lines_shown(request))


def test_a_proposal_dropped_much_later_is_shown_to_the_checker_and_is_no_decision(route):
    route.decisions = [decision(REDIS, 1, 2)]
    route.verdicts[REDIS] = "dropped later"
    retraction = "Bo Lind: On reflection, forget Redis."
    result = route.hold(spoken("Ana Ruiz: Let's use Redis.", "Bo Lind: Fine.", *filler(400), retraction))
    assert f"[403] {retraction}" in route.asked("EvidenceReply").user
    assert result.items == []
    assert [(e.text, e.reason) for e in result.set_aside] == [(REDIS, "Dropped later. Bo said so.")]


def test_only_agreed_drafts_are_free_of_warnings_and_only_doubtful_ones_keep_a_card(route):
    verdicts = ("agreed", "only proposed", "unsupported", "already done", "housekeeping", None)
    route.verdicts = {f"Judged {verdict}": verdict for verdict in verdicts}
    route.actions = [action(text, 1) for text in route.verdicts]
    result = route.hold(QUEUE)
    assert {item.text: item.warnings for item in result.items} == {
        "Judged agreed": (),
        "Judged only proposed": ("Only proposed. Bo said so.",),
        "Judged None": ("Not checked: the evidence check skipped it.",),
    }
    assert {entry.text: entry.reason for entry in result.set_aside} == {
        "Judged unsupported": "Unsupported. Bo said so.",
        "Judged already done": "Already done. Bo said so.",
        "Judged housekeeping": "Housekeeping. Bo said so.",
    }


def test_of_two_verdicts_on_one_draft_the_doubt_stands_and_unknown_drafts_are_ignored(route):
    route.decisions = [decision(REDIS, 1)]
    said = ((1, "only proposed"), (1, "agreed"), (9, "unsupported"))
    judgements = [
        {"draft": n, "reason": "", "verdict": verdict, "repeats": 9, "part_of": 9} for n, verdict in said
    ]
    route.instead["EvidenceReply"] = {"judgements": judgements}
    assert [item.warnings for item in route.hold(QUEUE).items] == [("Only proposed.",)]


def test_a_point_drafted_twice_keeps_one_card_even_if_each_is_said_to_repeat_the_other(route):
    route.decisions = [decision(REDIS, 1)]
    route.requirements = [requirement("The queue is in Redis.", 1)]
    route.repeats = {REDIS: "The queue is in Redis.", "The queue is in Redis.": REDIS}
    result = route.hold(QUEUE)
    ((kept,), (repeat,)) = result.items, result.set_aside
    assert repeat.reason == f"Makes the same point as {kept.id}."


def weights(route):
    return {item.text: item.weight for item in route.hold(QUEUE).items}


def test_a_slice_is_kept_as_minor_and_the_item_that_carries_its_point_is_key(route):
    route.decisions = [decision(REDIS, 1, weight="minor"), decision("Keep the name.", 2, weight="minor")]
    route.actions = [action("Move the queue.", 2)]
    route.parts = {"Move the queue.": REDIS}
    assert weights(route) == {REDIS: "key", "Keep the name.": "minor", "Move the queue.": "minor"}


def test_a_key_point_stays_key_when_its_minor_twin_is_the_one_kept(route):
    route.decisions = [decision(REDIS, 1)]
    route.requirements = [requirement("The queue is in Redis.", 1, weight="minor")]
    route.repeats = {REDIS: "The queue is in Redis."}
    assert weights(route) == {"The queue is in Redis.": "key"}


def test_two_slices_of_each_other_leave_one_that_is_key(route):
    route.decisions, route.actions = [decision(REDIS, 1)], [action("Move the queue.", 2)]
    route.parts = {REDIS: "Move the queue.", "Move the queue.": REDIS}
    assert sorted(weights(route).values()) == ["key", "minor"]


def test_a_draft_does_not_give_way_to_one_that_is_itself_set_aside(route):
    route.decisions = [decision(REDIS, 1), decision("Cites nothing.", 99)]
    route.actions = [action("Move the queue.", 2), action("Rejected.", 2)]
    route.repeats = {REDIS: "Cites nothing.", "Move the queue.": "Rejected."}
    route.verdicts = {"Rejected.": "unsupported"}
    assert {item.text for item in route.hold(QUEUE).items} == {REDIS, "Move the queue."}


def test_priority_is_asked_of_requirements_alone_and_p0_is_a_warning(route):
    route.levels = {"Urgent": "P0", "Later": "P2", "Skipped": None}
    route.requirements = [requirement(text, 1) for text in route.levels]
    route.decisions = [decision(REDIS, 1)]
    items = {item.text: item for item in route.hold(QUEUE).items}
    assert drafts_in(route.asked("PriorityReply")).keys() == route.levels.keys()
    assert "P0" in items["Urgent"].labels and "approval of its own" in items["Urgent"].warnings[0]
    assert "P2" in items["Later"].labels and items["Later"].warnings == ()
    assert items["Skipped"].warnings == ("Not checked: the priority check skipped it.",)


@pytest.mark.parametrize(
    ("drafted", "checkers"),
    [
        ({}, set()),
        ({"questions": [weighed("Which queue?", 1)]}, set()),
        ({"requirements": [requirement("Cites nothing.", 99)]}, set()),
        ({"decisions": [decision(REDIS, 1)]}, {"EvidenceReply"}),
    ],
)
def test_a_checker_with_nothing_to_check_calls_no_model(route, drafted, checkers):
    vars(route).update(drafted)
    assert route.hold(QUEUE).failures == []
    assert {request.title for request in route.api.requests} == {
        "MinutesReply",
        "RequirementsReply",
        *checkers,
    }


def test_an_hour_with_thirty_drafts_costs_at_most_3_2_times_its_transcript(route, corpus):
    # 54 minutes of slow talk: the fewer the words, the more the prompts weigh.
    hour = transcripts.read((corpus / "transcripts/zoom-vtt/eth-rpc-standards-029.vtt").read_bytes())
    lines = hour.lines
    for index in range(30):
        n = 1 + index * (len(lines) - 50) // 30
        text = " ".join(line.text for line in lines[n - 1 : n + 9])[:120]
        kind, drafts = ((requirement, route.requirements), (decision, route.decisions))[index % 2]
        drafts.append(kind(text, n, n + 1, n + 3, later=[n + 40]))
    route.hold(hour)
    assert len(route.api.requests) == 4
    ratio = sum(request.input_tokens for request in route.api.requests) / (len(numbered(hour.lines)) / 4)
    assert ratio <= 3.2
