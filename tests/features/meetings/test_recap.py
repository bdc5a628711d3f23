"""What a meeting's recap shows, and what its one Approve covers."""

import datetime as dt

import pytest

from agents.records import Person
from bot.app import LAYOUTS
from bot.features.meetings import assumed_date
from bot.local import validation, visible_text
from bot.service import SeenCard
from bot.slack import listings
from bot.slack.parts import STATUS
from tests.support.meeting import AUDITED, MIGRATION, POSTGRES, SPEECH, SUMMARY, weighed
from tests.support.memory import MIGRATE, MemoryScript
from tests.support.runs import WEDNESDAY
from tests.support.slack.driver import in_order

STORAGE = "Who pays for the storage?"
DATED = "from 4 March 2026"


def words(run):
    return visible_text.words(run.messages[STATUS].blocks, str)


def buttons(blocks):
    every = (one for block in blocks for one in validation.controls(block))
    return {one["text"]["text"]: one for one in every if one["type"] == "button"}


def covered(blocks):
    """Return the cards that the Approve button carries."""
    values = [one["value"].split()[1:] for one in buttons(blocks).values() if one["action_id"] == "rest"]
    return [SeenCard(*pair) for value in values for pair in zip(value[::2], value[1::2], strict=True)]


def approve_recap(run):
    assert run.approve_the_rest(covered(run.messages[STATUS].blocks)) == []
    run.drain()


def approved(run):
    return {view.card.text for view in run.cards if view.row.state == "approved" and not view.record.quiet}


def pages(run, name):
    """Return every page of a listing, each as Slack would accept it."""
    with run.view() as loaded:
        listing = LAYOUTS.of(loaded).listing(name)
        count = -(-len(listing.cards) // listing.per_page)
        drawn = [
            listings.modal(loaded, listing, listings.Position(run.id, ((name, n),))) for n in range(count)
        ]
    return [validation.view(page, "modal")["blocks"] for page in drawn]


def test_it_reads_from_the_title_down_to_its_buttons(upload):
    run = upload(DATED)
    in_order(
        words(run),
        " · Wed 4 Mar 2026 · 10 min",
        SUMMARY,
        f"Decided\n• {POSTGRES}",
        "To do\n• Bo Lind: Write the migration · by Fri 6 Mar\n",
        f"Still open\n• {STORAGE}",
    )
    assert list(buttons(run.messages[STATUS].blocks))[:3] == ["Approve these 3", "Reject", "Details"]


def test_while_the_run_works_it_is_a_title_and_one_line(upload):
    run = upload(DATED, go=False)
    assert words(run).splitlines()[1:] == ["⏳ Reading the transcript.", "Cancel"]
    run.advance("minutes")
    assert SUMMARY not in words(run)
    run.cancel()
    in_order(words(run), "Cancelled", "Resume")


def test_approve_covers_the_summary_and_the_lines_but_nothing_folded_or_warned(upload, script):
    script.minutes["decisions"] += [
        weighed("Audit every export.", 5, architectural=False, weight="minor"),
        weighed("Allow an export 90 seconds.", 3, architectural=False),
    ]
    run = upload(DATED)
    assert run.card("Allow an export 90 seconds.").warnings
    assert "1 smaller point · 👉 In the thread: 3 requirements, 1 needs a look" in words(run)
    assert "Audit every" not in words(run) and "90 seconds" not in words(run)
    approve_recap(run)
    assert approved(run) == {SUMMARY, POSTGRES, MIGRATION, STORAGE}
    in_order(words(run), f"✅ {POSTGRES}", "Approved by @ana", "Share")
    assert not {"Reject", "Approve these 3"} & set(buttons(run.messages[STATUS].blocks))


def test_lines_keep_their_places_while_any_is_undecided(upload):
    run = upload(DATED)
    run.weigh(POSTGRES, "minor")
    run.edit(MIGRATION, text="Write and test the migration.")
    run.decide(STORAGE, "rejected")
    in_order(words(run), f"Skipped: {POSTGRES}", "Write and test the", "⚠️ Edited", f"Wrong: {STORAGE}")
    assert [one.name for one in covered(run.messages[STATUS].blocks)] == ["MIN-001"]
    run.approve("Write and test the migration.")
    run.approve(SUMMARY)
    assert POSTGRES not in words(run) and "Reject" not in words(run)
    in_order(visible_text.words(pages(run, "smaller")[0], str), POSTGRES, "Skipped by @ana")


def test_outside_text_stays_text(upload, script):
    script.minutes["actions"] = [
        weighed(text := "Fix *a_b* ~c~ <!here> & :tada:", 8, owner="Bo Lind", due="")
    ]
    assert f"Bo Lind: {text}" in words(upload(DATED))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Tell <!here> & <@U1> of snake_case.", "• @UBO: {}"),
        ("Fix *a* and _b_ <!here>", "• {}\nOwner: @UBO"),
        ("Say :tada:", "• {}\nOwner: @UBO"),
        ("&" * 900, "• {}\nOwner: @UBO"),
    ],
    ids=["escaped", "styles", "emoji", "too long once escaped"],
)
def test_a_matched_owner_is_mentioned_and_the_statement_stays_text(upload, script, text, line):
    script.minutes["actions"] = [weighed(text, 8, owner="Bo Lind", due="")]
    run = upload(DATED)
    run.edit("ACT-001", owner=Person(name="Bo Lind", user="UBO"))
    assert line.format(text) in words(run) and "Bo Lind" not in words(run)
    validation.content({"blocks": run.messages[STATUS].blocks})


def test_a_deadline_that_has_no_day_only_by_the_assumed_date_has_that_date_asked_about(upload, script):
    script.minutes["actions"] = [weighed(MIGRATION, 8, owner="Bo Lind", due="by Wednesday")]
    run = upload(speech=[(who, said.replace("Friday", "Wednesday")) for who, said in SPEECH])
    assert "Was it held on Wed 4 Mar 2026?" in words(run)
    run.set_date(WEDNESDAY - dt.timedelta(days=1))
    assert "by Wed 4 Mar" in words(run)


def test_an_assumed_date_is_asked_about_once_and_holds_back_only_what_counts_from_it(upload, script):
    script.minutes["actions"] += [
        weighed("Test the migration.", 8, owner="Bo Lind", due="by Friday"),
        weighed("Review the migration.", 8, owner="Bo Lind", due=""),
    ]
    run = upload()
    assert run.card(MIGRATION).warnings == (assumed_date.WARNING,)
    assert words(run).count("Was it held on Wed 4 Mar 2026?") == 1 and "Needs a look" not in run.drawn
    approve_recap(run)
    assert run.texts("action") == [MIGRATION, "Test the migration."]
    run.set_date(WEDNESDAY - dt.timedelta(weeks=1))
    assert "Was it held" not in words(run) and "by Fri 27 Feb" in words(run)
    approve_recap(run)
    assert run.texts("action") == []


def test_a_deadline_that_names_its_day_does_not_depend_on_the_date(upload, script):
    script.minutes["actions"] = [weighed(MIGRATION, 1, owner="Bo Lind", due="by 20 March")]
    script.minutes["summary"][0]["lines"], script.minutes["decisions"], script.minutes["questions"] = (
        [1],
        [],
        [],
    )
    script.requirements = []
    run = upload(speech=[("Bo Lind", "I will write the migration by 20 March.")])
    assert (run.card(MIGRATION).record.due, run.card(MIGRATION).warnings) == (dt.date(2026, 3, 20), ())


def test_a_forgotten_meeting_keeps_only_the_lines_that_were_approved(upload):
    run = upload(DATED).approve(POSTGRES)
    run.forget()
    in_order(words(run), "is forgotten", POSTGRES)
    assert SUMMARY not in words(run) and "migration" not in words(run)
    assert buttons(run.messages[STATUS].blocks) == {}


def test_what_was_drafted_offline_is_left_to_the_cards_that_say_so(start_team):
    run = start_team(anthropic_api_key=None).uploads(comment=DATED)
    assert "need a look" in words(run) and covered(run.messages[STATUS].blocks) == []
    run.approve("MIN-001")
    assert "Share" in buttons(run.messages[STATUS].blocks)


def test_a_meeting_that_is_not_a_team_meeting_says_so(upload):
    run = upload(DATED)
    assert "team" not in words(run).splitlines()[0]
    run.set_type("stand-up")
    assert words(run).splitlines()[0].endswith("10 min · stand-up meeting")


def test_a_skipped_requirement_is_among_the_smaller_points(upload):
    run = upload(DATED)
    run.weigh(AUDITED, "minor")
    assert "1 smaller point · 👉 In the thread: 2 requirements" in words(run)
    in_order(visible_text.words(pages(run, "smaller")[0], str), "Requirements", AUDITED, "P1", "by @ana")


def test_what_follows_from_a_line_comes_after_the_checks(upload):
    run = upload(DATED)
    before = list(run.messages)
    approve_recap(run)
    assert list(run.messages)[: len(before) + 1] == [*before, "ADR 1"]
    assert "1 architecture decision record" in words(run)


def test_a_trial_of_one_agent_has_cards_and_no_recap(upload):
    run = upload(only="minutes")
    assert {"minutes 1", "decision 1"} <= set(run.parts) and not run.messages[STATUS].broadcast


@pytest.mark.parametrize("length", [1, 120], ids=["short", "long"])
def test_150_key_items_open_on_one_screen_and_each_can_be_approved(upload, script, length):
    def items(word, **more):
        names = (f"{a}{b}" for a in "bcdfghjklm" for b in "aeiou")
        return [weighed(f"{word} {name}{' the lot' * length}.", 7, **more) for name in names]

    script.requirements = []
    script.minutes["decisions"] = items("Use", architectural=False)
    script.minutes["actions"] = items("Write", owner="", due="")
    script.minutes["questions"] = items("Ask")
    run = upload(DATED)
    recap = run.messages[STATUS].blocks
    validation.content({"blocks": recap})
    assert len(run.messages) <= 4
    in_order(words(run), "Decided", "To do", "Still open", "more key points")
    assert all(run.card(one.name).card.text in words(run) for one in covered(recap))
    reached = [one for blocks in (recap, *pages(run, "more")) for one in covered(blocks)]
    assert len(reached) == len(set(reached)) == 151
    assert run.approve_the_rest(reached) == []
    validation.content({"blocks": run.messages[STATUS].blocks})
    assert len(approved(run)) == 151


class TestAfterAnEarlierMeeting:
    @pytest.fixture
    def script(self):
        return MemoryScript()

    def test_a_line_says_what_approving_it_does_to_the_record(self, start_team, script):
        team, again, done = start_team(), "Use Postgres to queue jobs.", "So, the migration is written."
        team.agrees(POSTGRES, MIGRATE, "Write the runbook.")
        script.verdicts[again, POSTGRES], script.settles[MIGRATE] = "repeats", done
        run = team.meets(again, done, "So, that is all.")
        in_order(
            words(run),
            f"{again}\nRepeats DEC-001: {POSTGRES}",
            f"Closed\n• ACT-001 is done: {done}\nCloses ACT-001: {MIGRATE}",
            "not mentioned: ACT-002 Write the runbook.",
        )
        approve_recap(run)
        assert MIGRATE not in team.on_record


def test_smaller_points_say_how_many_of_them_are_actions(start_team, script):
    script.minutes["actions"][0]["weight"] = script.minutes["questions"][0]["weight"] = "minor"
    assert "2 smaller points (1 action)" in words(start_team().uploads(comment=DATED))


def test_with_no_key_the_recap_says_why_it_has_no_summary_and_no_card_says_its_words_twice(start_team):
    run = start_team(anthropic_api_key=None).uploads(comment=DATED)
    in_order(words(run), "No summary: that needs Claude", "Offline")
    cards = visible_text.words(run.messages["requirements"].blocks, str)
    assert cards.count("The export must finish within 60 seconds.") == 1 and "— Ana Ruiz, 3:00" in cards
