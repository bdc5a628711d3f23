"""Who is who: what is suggested, what a confirmed answer reaches, and what is remembered."""

import pytest

from agents.records import Person, short_hash
from bot.engine.card_views import Outdated
from bot.features.meetings import speakers
from bot.store.tables import NameRow
from tests.support.meeting import MIGRATION, SPEECH, vtt, weighed

LABEL, REVIEW = "Bo (Platform)", "Review the migration."


def relabelled(script, label, *more):
    script.minutes["actions"] = [weighed(text, 8, owner=label, due="") for text in (MIGRATION, REVIEW)]
    return [*((speaker.replace("Bo Lind", label), text) for speaker, text in SPEECH), *more]


def answer(run, name, user):
    speakers.confirm(run.service(), run.row, [Person(name=name, user=user)])


def users(run):
    return {view.record.owner.user for view in run.of_kind("action")}


def asks(run):
    return "Who is who (1)" in run.drawn


@pytest.fixture
def meet(start_team, script):
    team = start_team()
    return lambda label=LABEL, **how: team.uploads(relabelled(script, label), **how)


@pytest.mark.both_databases
def test_an_answer_holds_for_decided_cards_a_redo_and_the_channels_later_meetings(meet):
    first = meet().approve(MIGRATION)
    name = first.card(REVIEW).row.name
    assert asks(first)
    answer(first, LABEL, "UBO")
    assert (users(first), first.card(MIGRATION).row.state, asks(first)) == ({"UBO"}, "approved", False)
    first.again("minutes")
    assert (users(first), first.card(REVIEW).row.name, first.card(REVIEW).warnings) == ({"UBO"}, name, ())
    assert (users(meet()), users(meet(channel="C2"))) == ({"UBO"}, {None})


def test_a_card_or_a_form_from_before_an_answer_neither_approves_nor_undoes_it(meet):
    answer(run := meet(), LABEL, "UBO")
    seen = run.seen(MIGRATION)
    answer(run, LABEL, "UKIM")
    with pytest.raises(Outdated):
        run.decide(seen, "approved")
    with pytest.raises(Outdated):
        run.service().edit(run.row, seen, {"text": "Run it.", "owner": Person(name=LABEL, user="UBO")})
    assert users(run) == users(meet()) == {"UKIM"}


def test_a_label_with_a_long_number_is_looked_up_at_once(meet):
    label = f"user_{'7' * 40}ab"
    answer(meet(label), label, "UBO")
    assert users(meet(label)) == {"UBO"}


def test_not_in_slack_is_an_answer_too(meet):
    answer(first := meet(), LABEL, None)
    assert not asks(first) and not asks(meet())


def test_a_placeholder_holds_for_its_own_meeting_alone(meet):
    answer(first := meet("Speaker 1"), "Speaker 1", "UBO")
    second = meet("Speaker 1")
    assert (users(second), asks(second)) == ({None}, True)
    answer(second, "Speaker 1", "UKIM")
    first.again("minutes")
    assert (users(first), users(second)) == ({"UBO"}, {"UKIM"})


@pytest.mark.both_databases
def test_the_latest_answer_counts_until_its_meeting_is_forgotten(meet):
    answer(first := meet(), LABEL, "UBO")
    answer(second := meet(), LABEL, "UKIM")
    first.again("minutes")
    assert (users(first), users(second), users(meet())) == ({"UBO"}, {"UKIM"}, {"UKIM"})
    second.forget()
    assert ([row.user for row in first.rows(NameRow)], users(meet())) == (["UBO"], {"UBO"})


def owner_under_edit(thread, person, text):
    thread.click(person, "Edit", text)
    user = person.modal.fields["Owner in Slack"]
    person.close_modal()
    return user


def test_the_form_suggests_applies_on_confirming_and_can_be_corrected(slack, bot, script):
    ana, bo = slack.ana, slack.bo
    thread = slack.meeting(data=vtt(relabelled(script, LABEL, ("Kim | Acme", "Bye."))))
    slack.guest.click(thread.recap, "Who is who (1)")
    assert slack.wait(lambda: slack.guest.ephemerals) and not slack.guest.modal
    assert owner_under_edit(thread, ana, MIGRATION) is None
    ana.click(thread.recap, "Who is who (1)")
    fields = ana.modal.fields
    assert [name for name in fields if name != "Not in Slack"] == [LABEL, "Kim | Acme"]
    assert (fields[LABEL], fields["Kim | Acme"]) == (bo.id, None)
    assert ana.submit() == {}
    slack.told(ana, "Saved 1 name.")
    slack.wait(lambda: "Who is who (1)" not in thread.recap.buttons)
    assert owner_under_edit(thread, ana, REVIEW) == bo.id and "Edited" not in thread.words

    absent = {f"absent.{short_hash(LABEL)}": True}
    for entries, user in ((absent, None), ({LABEL: slack.guest}, slack.guest.id)):
        ana.click(thread.details(ana), "Who is who")
        assert "an app" in ana.submit({"Kim | Acme": slack.workspace.bot_user})["Kim | Acme"]
        assert ana.submit(entries | {"Kim | Acme": None}) == {}
        ana.close_modal()
        thread.says(f"{'@Gil Guest' if user else LABEL}: {MIGRATION}")
        assert owner_under_edit(thread, ana, MIGRATION) == user
        assert "Who is who (1)" not in thread.recap.buttons


def test_two_hundred_speakers_can_all_be_reached(slack, bot, script):
    names = [f"Caller {a}{b}" for a in "BCDFGHJKLM" for b in "abcdefghijklmnopqrst"]
    speech = relabelled(script, LABEL, *((name, said) for said in ("Hello.", "Bye.") for name in names))
    thread = slack.meeting(data="\n".join(": ".join(turn) for turn in speech).encode(), name="sync.txt")
    slack.ana.click(thread.recap, "Who is who (1)")
    seen = list(slack.ana.modal.fields)
    for page in ("Names 71 to 140", "Names 141 to 201"):
        slack.ana.click(slack.ana.modal, page)
        seen += slack.ana.modal.fields
        assert slack.ana.submit() == {}
    assert [name for name in seen if name != "Not in Slack"] == [LABEL, *names]
