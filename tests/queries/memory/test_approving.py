"""What approving a repeat, a change or a contradiction does to the record, in any order."""

from itertools import permutations

import pytest

from bot.store.forget import ERASED
from bot.store.tables import VectorRow
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, LOGS_LONGER, POSTGRES, REDIS


def test_a_repeat_adds_its_words_to_the_record_until_it_is_withdrawn(team, script):
    script.verdicts = {(LOGS_AGAIN, LOGS): "repeats"}
    first, second = team.agrees(LOGS), team.meets(LOGS_AGAIN)
    assert (second.relations(LOGS_AGAIN), first.relations(LOGS)) == ([("Repeats", LOGS)], [])
    second.approve(LOGS_AGAIN)
    (tie,) = first.card(LOGS).relations
    assert (team.on_record, tie.label, tie.evidence[0].quote) == ([LOGS], "Said again as", LOGS_AGAIN)
    second.decide(LOGS_AGAIN, "rejected")
    assert (team.on_record, first.relations(LOGS)) == ([LOGS], [])


@pytest.mark.parametrize(
    ("verdict", "labels"),
    [("changes", ("Revises", "Revised by")), ("contradicts", ("Supersedes", "Superseded by"))],
)
def test_a_change_takes_the_records_place_until_it_is_withdrawn(team, script, verdict, labels):
    script.verdicts = {(LOGS_LONGER, LOGS): verdict}
    first, second = team.agrees(LOGS), team.meets(LOGS_LONGER)
    assert second.card(LOGS_LONGER).warnings == ("This takes the place of REQ-001.",)
    assert team.on_record == [LOGS]
    second.approve(LOGS_LONGER)
    assert team.on_record == [LOGS_LONGER]
    assert (second.relations(LOGS_LONGER), first.relations(LOGS)) == (
        [(labels[0], LOGS)],
        [(labels[1], LOGS_LONGER)],
    )
    second.decide(LOGS_LONGER, "rejected")
    assert (team.on_record, first.relations(LOGS)) == ([LOGS], [])


@pytest.mark.parametrize(("verdict", "week"), [("repeats", 1), ("changes", 1), ("changes", -1)])
def test_approving_as_new_overrules_the_verdict(team, script, verdict, week):
    script.verdicts = {(LOGS_LONGER, LOGS): verdict}
    first = team.agrees(LOGS)
    team.meets(LOGS_LONGER, week=week).approve(LOGS_LONGER, as_new=True)
    assert (set(team.on_record), first.relations(LOGS)) == ({LOGS, LOGS_LONGER}, [])


def test_one_draft_can_replace_several_records(team, script):
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (REDIS, "The queue is a table."): "changes"}
    team.agrees(POSTGRES, "The queue is a table.", EMAIL)
    team.agrees(REDIS)
    assert team.on_record == [EMAIL, REDIS]


@pytest.mark.parametrize("approved_first", [True, False])
def test_an_earlier_meeting_that_is_uploaded_late_does_not_undo_a_later_one(team, script, approved_first):
    script.verdicts = {(POSTGRES, REDIS): "contradicts"}
    later = team.meets(REDIS, week=1).approve(*[REDIS] * approved_first)
    earlier = team.meets(POSTGRES, week=0)
    assert "after this one" in team.asked("ComparisonReply")[-1].user
    assert earlier.relations(POSTGRES) == [("Contradicted by", REDIS)]
    earlier.approve(POSTGRES)
    later.approve(*[REDIS] * (not approved_first))
    assert team.on_record == [REDIS]


@pytest.mark.parametrize("order", [(0, 2, 1), (2, 1, 0)])
def test_of_three_drafts_that_say_the_same_one_is_the_record(team, script, order):
    texts = [LOGS, LOGS_AGAIN, "Logs last a week."]
    script.verdicts = {(a, b): "repeats" for a in texts for b in texts}
    held = [team.meets(text) for text in texts]
    for n in order:
        held[n].approve(texts[n])
    assert team.on_record == [texts[order[0]]]


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_going_back_on_a_reversal_leaves_the_first_choice_standing(team, script, order):
    texts = [POSTGRES, REDIS, "Use Postgres for the queue after all."]
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (texts[2], REDIS): "contradicts"}
    script.verdicts[texts[2], POSTGRES] = "repeats"
    held = [team.meets(text) for text in texts]
    for n in order:
        held[n].approve(texts[n])
    assert team.on_record in ([POSTGRES], [texts[2]])


def test_a_repeat_becomes_the_record_if_what_it_repeated_is_withdrawn(team, script):
    script.verdicts = {(LOGS_AGAIN, LOGS): "repeats"}
    first, _ = team.agrees(LOGS), team.agrees(LOGS_AGAIN)
    first.decide(LOGS, "rejected")
    assert team.on_record == [LOGS_AGAIN]
    first.decide(LOGS, "reopened")
    first.approve(LOGS)
    assert (team.on_record, first.relations(LOGS)) == ([LOGS_AGAIN], [("Repeats", LOGS_AGAIN)])


def test_a_repeat_takes_over_all_that_a_withdrawn_record_stood_for(team, script):
    again, once_more = "Use Redis for the queue, as before.", "Use Redis, then."
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (again, REDIS): "repeats"}
    script.verdicts[once_more, REDIS] = "repeats"
    _, second, *_ = map(team.agrees, (POSTGRES, REDIS, again, once_more))
    second.decide(REDIS, "rejected")
    assert team.on_record == [again]


def test_withdrawing_the_middle_of_three_changes_does_not_bring_back_the_first(team, script):
    kafka = "Use Kafka for the queue."
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (kafka, REDIS): "contradicts"}
    _, second, third = map(team.agrees, (POSTGRES, REDIS, kafka))
    second.decide(REDIS, "rejected")
    assert team.on_record == [kafka]
    third.decide(kafka, "rejected")
    assert team.on_record == [POSTGRES]


def test_a_record_that_was_said_again_is_not_undone_by_a_meeting_in_between(team, script):
    again = "Use Postgres for the queue, as before."
    script.verdicts = {(again, POSTGRES): "repeats", (REDIS, POSTGRES): "contradicts"}
    team.agrees(POSTGRES, week=0)
    team.agrees(again, week=2)
    team.agrees(REDIS, week=1)
    assert team.on_record == [POSTGRES]


def test_a_tie_to_a_draft_goes_when_that_is_rejected(team, script):
    script.verdicts = {(REDIS, POSTGRES): "contradicts"}
    first, second = team.meets(POSTGRES), team.meets(REDIS)
    first.decide(POSTGRES, "rejected")
    assert (second.relations(REDIS), second.card(REDIS).warnings) == ([], ())


@pytest.mark.parametrize("approved", [True, False])
def test_forgetting_a_meeting_erases_its_drafts_from_the_other_meetings_cards(
    team, script, settings, approved
):
    secret, question, answer = "Logs are kept by a walrus.", "Which walrus is it?", "So, it is the big one."
    script.verdicts = {(LOGS_LONGER, secret): "changes", (LOGS_LONGER, LOGS): "changes"}
    script.settles = {question: answer}
    first = team.meets(secret, question, LOGS).approve(LOGS)
    second = team.meets(LOGS_LONGER, answer)
    assert (second.relations(LOGS_LONGER)[0], second.relations("CLS-001")) == (
        ("Changes", secret),
        [("Closes", question)],
    )
    second.approve(*[LOGS_LONGER, "CLS-001"] * approved)

    first.forget()
    assert [text for _, text in second.relations(LOGS_LONGER)] == [LOGS]
    assert second.card("CLS-001").record.mentions[0].text == ERASED
    assert first.rows(VectorRow) == []
    assert not any(b"walrus" in file.read_bytes() for file in settings.home.iterdir())


def test_a_card_is_drawn_again_when_the_draft_that_it_repeats_is_dropped_before_it_has_a_card(team, script):
    script.verdicts = {(LOGS_AGAIN, LOGS): "repeats"}
    first = team.meets(LOGS, go=False)
    for step in list(first.steps):
        first.advance(step)
    second = team.meets(LOGS_AGAIN)
    assert second.relations(LOGS_AGAIN) == [("Repeats", LOGS)]

    def version():
        with second.view() as run:
            return run.row.version

    drawn = version()
    script.first["RequirementsReply"] = [{"requirements": []}]
    first.again("requirement_extractor")
    assert (first.texts("requirement"), second.relations(LOGS_AGAIN)) == ([], [])
    assert version() > drawn
