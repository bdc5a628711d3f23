"""A corrected mishearing is offered for the channel's glossary, and kept only once it is confirmed."""

import pytest

from bot.engine.card_views import Outdated
from bot.engine.run import Refused
from bot.features.meetings import glossary
from bot.features.meetings.glossary import Term
from bot.store.tables import GlossaryRow
from tests.support.meeting import SPEECH, sentences, vtt, weighed

HEARD = [(speaker, text.replace("queue", "cue")) for speaker, text in SPEECH]
USE, DRAIN, WATCH = "Use Postgres for the cue.", "Drain the cue 77 times.", "Watch the cue."
FIXED, CUE = "Use Postgres for the Queue.", Term("cue", "Queue")


@pytest.fixture(autouse=True)
def misheard(script):
    script.minutes["summary"] = sentences("The cue moves to Postgres.", lines=(7,))
    script.minutes["decisions"] = [weighed(USE, 7, architectural=False)]
    script.minutes["actions"] = [weighed(text, 8, owner="", due="") for text in (DRAIN, WATCH)]


@pytest.fixture
def team(start_team):
    return start_team()


@pytest.fixture
def run(team):
    run = team.uploads(HEARD)
    run.edit(USE, text=FIXED)
    return run


def offered(run):
    with run.view() as loaded:
        return glossary.offered(loaded)


def prompt_of_next_meeting(team, channel="C1"):
    team.uploads([*HEARD, ("Ana Ruiz", f"That was meeting {len(team.meetings)}.")], channel=channel)
    return team.asked("MinutesReply")[-1].user


@pytest.mark.both_databases
def test_a_term_reaches_its_own_channels_prompts_from_its_confirmation_until_forgetting(team, run):
    assert offered(run) == [CUE]
    assert "<glossary>" not in prompt_of_next_meeting(team)
    glossary.update(run.service(), run.row, add=[CUE.key])
    assert offered(run) == []
    assert "- cue: may be a mishearing of Queue" in prompt_of_next_meeting(team)
    assert "<glossary>" not in prompt_of_next_meeting(team, "C2")
    run.forget()
    assert "<glossary>" not in prompt_of_next_meeting(team)


def test_other_undecided_cards_are_corrected_and_keep_their_warnings(run):
    run.approve(WATCH)
    with run.view() as loaded:
        cards = [view.row.name for view in glossary.correctable(loaded, [CUE])]
    assert cards == [run.only("minutes").row.name, run.card(DRAIN).row.name]
    glossary.update(run.service(), run.row, add=[CUE.key], correct=[run.seen(DRAIN), run.seen(WATCH)])
    assert run.card("Drain the Queue 77 times.").warnings == ("Not said in the meeting: 77.",)
    assert run.card(WATCH).row.state == "approved"


def test_the_summary_stands_once_the_edit_is_known_for_a_spelling_and_keeps_its_lines(run):
    assert run.only("minutes").withheld
    glossary.update(run.service(), run.row, add=[CUE.key], correct=[run.seen(run.only("minutes").row.name)])
    assert run.only("minutes").card.text == "The Queue moves to Postgres."
    run.decide(FIXED, "rejected")
    assert run.only("minutes").withheld


def test_a_card_that_has_changed_meanwhile_stops_the_whole_form(run):
    seen = run.seen(DRAIN)
    run.edit(DRAIN, text="Empty the cue.")
    with pytest.raises(Outdated):
        glossary.update(run.service(), run.row, add=[CUE.key], correct=[seen])
    assert run.rows(GlossaryRow) == []


def test_words_that_the_transcript_lacks_are_not_offered(team):
    run = team.uploads(SPEECH)
    run.edit(USE, text=FIXED)
    assert offered(run) == []


def test_a_full_glossary_takes_a_term_only_in_place_of_another(team, run):
    with team.engine.database.write() as session:
        for n in range(glossary.MAX_TERMS):
            session.add(GlossaryRow(channel="C1", heard=f"heard {n}", meant="Meant", run_id=run.id))
    with pytest.raises(Refused, match="holds 50 terms"):
        glossary.update(run.service(), run.row, add=[CUE.key])
    glossary.update(run.service(), run.row, add=[CUE.key], remove=[Term("heard 0", "Meant").key])
    assert [row.heard for row in run.rows(GlossaryRow)][:2] == ["cue", "heard 1"]


def test_an_edit_brings_a_private_offer_and_the_command_removes_the_term(slack, bot):
    ana, thread = slack.ana, slack.meeting(data=vtt(HEARD))
    thread.click(ana, "Edit", USE.rstrip("."))
    assert ana.submit({"Statement": FIXED}) == {}
    ana.click(slack.told(ana, "You corrected “cue” to “Queue”"), "Add to glossary")
    assert not slack.bo.ephemerals and ana.submit() == {}
    thread.says("Watch the Queue")

    slack.guest.command(slack.channel, "/countersign glossary")
    label = "In the glossary: tick to remove"
    assert slack.guest.submit({label: True})
    ana.command(slack.channel, "/countersign glossary")
    assert ana.submit({label: ["“cue” to “Queue”"]}) == {}
    slack.told(ana, "Removed 1 term")
    ana.command(slack.channel, "/countersign glossary")
    assert "is empty" in ana.modal.words
