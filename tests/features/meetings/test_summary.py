"""Which sentences of a summary are withheld, and from whom."""

import datetime as dt

import pytest
from sqlalchemy import select

from agents.knowledge.page_reader import parse
from agents.records import Person
from agents.records.minutes import Minutes
from bot import transcripts
from bot.cli.batch.process import Batch
from bot.engine.card_views import Outdated
from bot.store import records
from bot.store.tables import RecordRow
from tests.support.databases import on_disk
from tests.support.meeting import MIGRATION, POSTGRES, THEME, TIMELY, Script, drafts_in, vtt, weighed

QUICK, QUEUE, WORK = "Exports will be quick.", "Jobs go in the database.", "Bo migrates it by Friday."
FRIDAY = dt.date(2026, 3, 6)


@pytest.fixture
def script():
    script = Script()
    summarise(script, {QUICK: [3], QUEUE: [7], WORK: [8]})
    script.minutes["decisions"] = [weighed(POSTGRES, 7, architectural=False)]
    return script


@pytest.fixture
def team(start_team):
    return start_team()


@pytest.fixture
def meeting(team):
    return team.uploads()


def summarise(script, lines):
    script.minutes["summary"] = [{"text": text, "lines": cited} for text, cited in lines.items()]


def judge(script, verdicts):
    """Have the evidence check give a verdict on these statements, or find that one repeats another."""
    usual = script.reply

    def reply(request):
        answer, numbers = usual(request), {text: n for n, text in drafts_in(request).items()}
        for one in answer.get("judgements", ()):
            verdict = verdicts.get(drafts_in(request)[one["draft"]], "agreed")
            one |= {"repeats": numbers[verdict]} if verdict in numbers else {"verdict": verdict}
        return answer

    script.reply = reply


def shown(meeting):
    return meeting.card("MIN-001").card.text


def on_record(team):
    return team.entry("MIN-001").record.summary


def published(meeting):
    return next(file.text for file in meeting.only("publication").record.files if file.id == "MIN-001")


def approve_all(meeting):
    for view in meeting.cards:
        if view.row.state == "open" and view.row.kind in ("minutes", "requirement", "decision", "action"):
            meeting.decide(view.row.name, "approved")


def test_a_sentence_is_withheld_while_its_item_is_withdrawn_however_it_is_worded(team, meeting):
    approve_all(meeting)
    meeting.decide(POSTGRES, "rejected")
    assert (shown(meeting), on_record(team)) == (f"{QUICK} {WORK}",) * 2
    assert (meeting.card("MIN-001").withheld, QUEUE in published(meeting)) == ((QUEUE,), False)

    meeting.decide(POSTGRES, "reopened")
    assert (shown(meeting), on_record(team)) == (f"{QUICK} {QUEUE} {WORK}",) * 2
    assert (meeting.card("MIN-001").row.state, QUEUE in published(meeting)) == ("approved", True)


def test_an_edited_statement_withholds_its_sentence_until_the_edit_is_dropped(meeting):
    approve_all(meeting)
    meeting.edit(TIMELY, text="The export may take all night.", without_quotes=[0])
    assert (shown(meeting), QUICK in published(meeting)) == (f"{QUEUE} {WORK}", False)
    meeting.decide("The export may take all night.", "rejected")
    assert QUICK in published(meeting)


def test_an_approval_does_not_cover_a_sentence_that_was_withheld(team, meeting):
    before = meeting.seen("MIN-001")
    meeting.decide(POSTGRES, "rejected")
    with pytest.raises(Outdated):
        meeting.decide(before, "approved")
    approve_all(meeting)

    meeting.decide(POSTGRES, "reopened")
    assert (meeting.card("MIN-001").row.state, QUEUE in shown(meeting)) == ("open", True)
    assert QUEUE not in on_record(team) + published(meeting)
    meeting.decide(POSTGRES, "rejected")
    assert meeting.card("MIN-001").row.state == "approved"

    meeting.decide(POSTGRES, "reopened")
    approve_all(meeting)
    assert QUEUE in on_record(team) and QUEUE in published(meeting)


def test_turning_down_a_sentence_that_came_back_leaves_the_minutes_as_approved(team, meeting):
    meeting.decide(POSTGRES, "rejected")
    meeting.decide("MIN-001", "approved")
    meeting.decide(POSTGRES, "reopened")
    meeting.decide("MIN-001", "rejected")
    meeting.decide(POSTGRES, "approved")
    assert (meeting.card("MIN-001").row.state, shown(meeting)) == ("approved", f"{QUICK} {WORK}")


def test_skipping_and_an_item_on_the_next_line_withhold_nothing(meeting):
    meeting.weigh(POSTGRES, "minor")
    meeting.decide("Exports must be encrypted.", "rejected")
    assert meeting.card("MIN-001").withheld == ()


@pytest.mark.parametrize(
    ("sentence", "change", "withheld"),
    [
        (WORK, {"owner": Person(name="Ana Ruiz")}, True),
        ("It is Bo’s job.", {"owner": None}, True),
        (WORK, {"owner": Person(name="Bo Lind", user="U2")}, False),
        (WORK, {"due": FRIDAY + dt.timedelta(3)}, True),
        ("It is migrated on 6 March.", {"due": None}, True),
        ("Bo migrates it.", {"due": FRIDAY + dt.timedelta(3)}, False),
        ("It is migrated by Friday.", {"owner": Person(name="Ana Ruiz")}, False),
    ],
)
def test_another_owner_or_date_withholds_only_a_sentence_that_states_the_old(
    team, script, sentence, change, withheld
):
    summarise(script, {sentence: [8]})
    meeting = team.uploads()
    meeting.edit(MIGRATION, **change)
    assert bool(meeting.card("MIN-001").withheld) == withheld


def test_correcting_the_meetings_date_withholds_nothing(meeting):
    meeting.edit(MIGRATION, owner=Person(name="Bo Lind Jr"))
    meeting.set_date(dt.date(2026, 2, 24))
    assert meeting.card("MIN-001").withheld == ()


@pytest.mark.parametrize(
    ("verdict", "withheld"),
    [("unsupported", True), ("dropped later", True), ("housekeeping", False), ("already done", False)],
)
def test_a_check_withholds_a_sentence_only_if_it_found_the_item_untrue(team, script, verdict, withheld):
    judge(script, {POSTGRES: verdict})
    meeting = team.uploads()
    assert (QUEUE not in shown(meeting)) == withheld
    meeting.restore(meeting.card(POSTGRES).row.name)
    assert QUEUE in shown(meeting)


def test_a_set_aside_twins_lines_count_as_its_survivors(team, script):
    judge(script, {POSTGRES: THEME})
    meeting = team.uploads()
    assert QUEUE in shown(meeting)
    meeting.decide(THEME, "rejected")
    assert meeting.card("MIN-001").withheld == (QUEUE,)


def test_a_sentence_that_cites_no_real_line_is_withheld(team, script):
    summarise(script, {QUICK: [3, 900], QUEUE: [900], WORK: []})
    assert shown(team.uploads()) == QUICK


def test_a_persons_wording_stands_and_what_they_left_alone_keeps_its_lines(team, meeting):
    meeting.decide(POSTGRES, "rejected")
    meeting.edit("MIN-001", summary=f"Exports will\nbe quick. {QUEUE} Bo migrates it soon.")
    for item in (TIMELY, MIGRATION):
        meeting.decide(item, "rejected")
    meeting.decide("MIN-001", "approved")
    assert on_record(team) == f"{QUEUE} Bo migrates it soon."


def test_the_approved_summary_loses_a_sentence_while_an_edit_of_it_waits(team, meeting):
    meeting.decide("MIN-001", "approved")
    meeting.edit("MIN-001", summary="All new.")
    meeting.decide(POSTGRES, "rejected")
    assert (shown(meeting), on_record(team)) == ("All new.", f"{QUICK} {WORK}")


def test_forgetting_erases_what_is_withheld_and_so_does_a_later_withdrawal(team, meeting):
    approve_all(meeting)
    meeting.decide(POSTGRES, "rejected")
    meeting.forget()
    team.settle()
    assert (on_record(team), QUEUE in on_disk(team)) == (f"{QUICK} {WORK}", False)
    for item in (TIMELY, MIGRATION):
        meeting.decide(item, "rejected")
    assert (on_record(team), QUICK in published(meeting) + on_disk(team)) == ("", False)


def test_a_batchs_files_and_result_are_without_what_a_check_found_untrue(team, script, tmp_path):
    judge(script, {POSTGRES: "unsupported"})
    batch = Batch(team.engine.settings, "C1", tmp_path / "out", print)
    (result,) = batch.process([("sync.vtt", transcripts.read(vtt()))], "", only_new=False)
    (file,) = (tmp_path / "out" / "minutes").iterdir()
    assert (parse(file.read_text()).fields["summary"], result.overview[0].text) == (f"{QUICK} {WORK}",) * 2


def store_without_lines(team):
    """Make the minutes as a release without sentences stored them."""
    with team.engine.database.write() as session:
        row = session.scalars(select(RecordRow).filter_by(name="MIN-001")).unique().one()
        records.overwrite(session, row, Minutes(summary=f"{QUICK} {QUEUE}", points=(WORK,)))


def test_minutes_without_lines_are_withheld_whole_if_any_item_is_wrong(team, meeting):
    store_without_lines(team)
    meeting.decide(POSTGRES, "rejected")
    approve_all(meeting)
    assert [one for one in (QUICK, QUEUE, WORK) if one in published(meeting)] == []
    meeting.edit("MIN-001", summary=QUICK)
    meeting.decide("MIN-001", "approved")
    assert QUICK in published(meeting)


def test_minutes_without_lines_stay_as_they_were_published_until_they_are_forgotten(team, script):
    script.requirements = []
    meeting = team.uploads()
    store_without_lines(team)
    approve_all(meeting)
    meeting.decide(MIGRATION, "rejected")
    assert all(one in published(meeting) for one in (QUICK, QUEUE, WORK))
    meeting.forget()
    team.settle()
    assert [one for one in (QUICK, QUEUE, WORK) if one in published(meeting) + on_disk(team)] == []
