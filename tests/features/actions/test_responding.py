"""What an owner can do with their action, whether or not they may approve, and what their message shows."""

import datetime as dt

import pytest
from sqlalchemy import update

from agents.records import Person, Ref
from agents.records.meeting import describe
from agents.records.minutes import DISOWNED
from bot import transcripts
from bot.app import LAYOUTS
from bot.cli import terminal
from bot.cli.terminal import LocalMembership
from bot.engine.card_views import Outdated
from bot.engine.run import Refused
from bot.events.inbox import EventInbox
from bot.features.actions import done, recipients, responding
from bot.features.actions.own_actions import open_actions
from bot.features.meetings import speakers
from bot.local import visible_text
from bot.service import Delivery, Service, Viewer
from bot.slack import blocks as b
from bot.store.tables import RecipientRow, ResponseRow, RunRow
from tests.support.meeting import MIGRATION, vtt, weighed
from tests.support.runs import WEDNESDAY, Driver

BO, ACTION, LATER = Person(name="Bo Lind", user="bo"), "ACT-001", dt.date(2026, 3, 20)


class OnlyAnaApproves(LocalMembership):
    def may_approve(self, user, channel):
        return user == "ana"


class Meeting(Driver):
    def service(self, user="ana"):
        return Service(self.engine, OnlyAnaApproves(), EventInbox(self.engine.database), Viewer(user, "C1"))

    def respond(self, how, *arguments, by="bo", seen=None, name=ACTION):
        how(self.service(by), self.row, seen or self.seen(name), *arguments)
        self.drain()

    def finish(self, name=ACTION):
        done.mark_done(self.service("bo"), self.row, Ref(id=name, hash=self.card(name).row.hash))

    @property
    def owed(self):
        return [row.user for row in self.rows(RecipientRow) if row.due]

    @property
    def waiting(self):
        return [view.row.name for view in self.of_kind("action") if view.row.waits_since]

    def message(self, user="bo"):
        for row in self.rows(RecipientRow):
            recipients.release(self.engine, row, "D1", None, may_approve=row.user == "ana")
        with self.view() as run:
            parts = LAYOUTS.of(run).direct_messages()
        (part,) = (part for name, part in parts.items() if name.split()[1] == user)
        return part.message

    def told(self, user="bo"):
        return visible_text.words(self.message(user).blocks, str)

    def listed(self, joined=("C1",)):
        with self.engine.database.read() as session:
            return [own.row.name for own in open_actions(session, "bo", ["C1"], 10, joined).first]


@pytest.fixture
def hold(start_team):
    team = start_team()

    def hold(owner=BO, file="F1", only=None):
        transcript = transcripts.read(vtt())
        meeting = describe(transcript, "sync-2026-03-04.vtt", "", WEDNESDAY)
        agent = only and team.engine.routing.agents[only]
        service = terminal.service_for(team.engine, "C1", "ana")
        held = Meeting(
            team.engine, service.submit_meeting(meeting, transcript, Delivery(file=file), agent).id
        )
        if owner:
            held.edit(ACTION, owner=owner)
        return held

    return hold


@pytest.fixture
def meeting(hold):
    return hold()


@pytest.fixture
def own_meeting(hold):
    """One whose action belongs to Ana, who may approve."""
    return hold(Person(name="Bo Lind", user="ana"))


def test_an_owner_is_owed_a_message_from_when_they_are_matched_until_the_action_is_wrong(hold):
    meeting = hold(owner=None)
    assert meeting.owed == []
    meeting.edit(ACTION, owner=BO)
    assert meeting.owed == ["bo"]
    meeting.decide(ACTION, "rejected")
    assert meeting.owed == []


def test_an_owner_who_has_the_message_is_owed_another_only_while_an_action_is_news(script, hold):
    script.minutes["actions"].append(weighed(room := "Book the room.", 8, owner="", due=""))
    meeting = hold()
    meeting.told()
    meeting.edit(room, owner=BO)
    assert meeting.owed == ["bo"]
    meeting.edit(room, owner=None)
    assert meeting.owed == []
    meeting.edit(room, owner=BO)
    assert room in meeting.told()
    meeting.edit(room, due=LATER)
    meeting.again("minutes")
    assert (meeting.owed, [row.resent for row in meeting.rows(RecipientRow)]) == ([], [1])


def test_nobody_is_told_of_a_trial_or_of_a_meeting_from_the_terminal(hold):
    trial = hold(file=None, only="minutes")
    assert (trial.owed, trial.listed()) == ([], [])
    meeting = hold(file=None, owner=None)
    meeting.edit("ACT-002", owner=BO)
    assert meeting.owed == []


def test_nobody_is_told_of_a_meeting_from_an_earlier_version(hold):
    meeting = hold(owner=None)
    with meeting.engine.database.write() as session:
        session.execute(update(RunRow).values(before_recaps=True))
    meeting.edit(ACTION, owner=BO)
    assert (meeting.owed, meeting.listed()) == ([], [])


def test_an_approvers_accept_approves_only_what_was_shown(own_meeting):
    shown = own_meeting.seen(ACTION)
    own_meeting.edit(ACTION, text="Write and run the migration.")
    with pytest.raises(Outdated):
        own_meeting.respond(responding.accept, by="ana", seen=shown)
    assert "⚠️ Edited since it was checked." in own_meeting.told("ana")
    shown = own_meeting.seen(ACTION)
    for _ in range(2):
        own_meeting.respond(responding.accept, by="ana", seen=shown)
    assert [(one.verdict, one.by) for one in own_meeting.card(ACTION).row.reviews] == [("approved", "ana")]


def test_anyone_elses_accept_is_recorded_and_waits_for_the_lead(meeting):
    meeting.respond(responding.accept)
    assert (meeting.waiting, meeting.card(ACTION).row.reviews) == ([ACTION], [])
    assert "Accepted. It waits for approval." in meeting.told()
    assert "Accepted by <@bo>" in meeting.drawn
    meeting.decide(ACTION, "approved")
    assert "👍 Accepted.\n" in meeting.told()
    assert "Accepted by <@bo>" in meeting.drawn


def test_an_accept_just_after_the_leads_approval_counts_but_not_after_wrong(meeting):
    assert "Accept" in meeting.told()
    shown = meeting.seen(ACTION)
    meeting.decide(ACTION, "approved")
    meeting.respond(responding.accept, seen=shown)
    assert "Accepted by <@bo>" in meeting.drawn
    meeting.decide(ACTION, "rejected")
    with pytest.raises(Refused):
        meeting.respond(responding.accept, seen=shown)
    assert "marked wrong" in meeting.told()


@pytest.mark.parametrize("change", [{"text": "Write and run the migration."}, {"due": LATER}])
def test_what_the_lead_changes_needs_accepting_again(meeting, change):
    meeting.respond(responding.accept)
    meeting.edit(ACTION, **change)
    assert meeting.told().startswith("👉 Accept 1 action")
    assert "Accepted" not in meeting.drawn


@pytest.mark.parametrize("how", [(responding.accept,), (responding.decline,), (responding.set_due, LATER)])
@pytest.mark.parametrize("by", ["ana", "cy"])
def test_only_its_owner_responds(meeting, how, by):
    with pytest.raises(Refused, match="not the owner"):
        meeting.respond(*how, by=by)


def test_not_mine_leaves_it_with_no_owner_and_warns_the_lead(meeting):
    meeting.told()
    meeting.respond(responding.decline)
    assert (meeting.card(ACTION).record.owner, meeting.card(ACTION).warnings) == (None, (DISOWNED,))
    assert "“Not mine”, says <@bo>" in meeting.drawn
    assert MIGRATION not in meeting.told() and "Not yours: ACT-001" in meeting.told()
    meeting.edit(ACTION, owner=Person(name="Cy", user="cy"))
    assert (meeting.card(ACTION).warnings, meeting.owed) == ((), ["cy"])
    assert "handed this on" not in meeting.told("cy")


@pytest.mark.parametrize("skipped", [False, True])
def test_the_recap_names_a_minor_action_that_nobody_has_taken_and_does_not_wait(script, hold, skipped):
    script.minutes["actions"][0]["weight"] = "key" if skipped else "minor"
    meeting, line = hold(), f"“Not mine”, and nobody has taken it: ACT-001 {MIGRATION}"
    if skipped:
        meeting.weigh(ACTION, "minor")
    meeting.respond(responding.decline)
    assert line in visible_text.words(meeting.messages["status"].blocks, str) and meeting.waiting == []
    meeting.edit(ACTION, owner=Person(name="Cy", user="cy"))
    assert "nobody has taken" not in meeting.drawn


def test_an_action_that_is_handed_on_goes_to_its_new_owner_and_stays_there_after_redo(meeting):
    meeting.respond(responding.decline, "cy")
    meeting.again("minutes")
    assert (meeting.owed, meeting.texts("action")) == (["cy"], [MIGRATION])
    assert "@bo handed this on to you." in meeting.told("cy")


@pytest.mark.parametrize("weight", ["key", "minor"])
@pytest.mark.parametrize(
    "how", [(responding.decline,), (responding.decline, "cy"), (responding.set_due, LATER)]
)
def test_an_owners_change_to_what_was_approved_waits_for_the_lead_who_can_drop_it(script, hold, how, weight):
    script.minutes["actions"][0]["weight"] = weight
    meeting = hold()
    meeting.decide(ACTION, "approved")
    approved = meeting.card(ACTION).record
    meeting.respond(*how)
    assert meeting.waiting == [ACTION]
    meeting.decide(ACTION, "rejected")
    assert (meeting.card(ACTION).row.state, meeting.card(ACTION).record) == ("approved", approved)
    assert meeting.told().startswith("👉 Accept 1 action")


def test_an_approvers_date_keeps_their_acceptance_and_the_approval_but_makes_neither(own_meeting):
    own_meeting.respond(responding.set_due, None, by="ana")
    assert (own_meeting.waiting, own_meeting.rows(ResponseRow)) == ([ACTION], [])
    own_meeting.respond(responding.accept, by="ana")
    own_meeting.respond(responding.set_due, LATER, by="ana")
    assert (own_meeting.card(ACTION).row.state, own_meeting.card(ACTION).record.due) == ("approved", LATER)
    assert own_meeting.told("ana").startswith("You have 1 open action")


def test_done_closes_a_minor_action_without_approving_it_or_copying_its_words(script, hold):
    script.minutes["actions"][0]["weight"] = "minor"
    meeting = hold()
    assert (meeting.listed(), meeting.listed(joined=())) == ([ACTION], [])
    meeting.finish()
    assert (meeting.card(ACTION).row.state, meeting.listed()) == ("open", [])
    assert MIGRATION not in str(meeting.card("CLS-001").row.body)
    assert "done\nUndo" in meeting.told()
    meeting.decide(ACTION, "approved")
    assert meeting.listed() == []
    done.undo(meeting.service("bo"), meeting.row, "CLS-001")
    assert meeting.listed() == [ACTION]


def test_a_change_to_an_action_that_was_skipped_and_then_approved_waits_for_the_lead(meeting):
    meeting.weigh(ACTION, "minor")
    meeting.decide(ACTION, "approved")
    meeting.respond(responding.decline, "cy")
    assert meeting.waiting == [ACTION] and "Skipped" not in meeting.drawn


def test_the_message_follows_skip_and_redo(script, meeting):
    script.minutes["actions"].append(weighed("Book the room.", 8, owner="Bo Lind", due=""))
    meeting.weigh(ACTION, "minor")
    meeting.again("minutes")
    meeting.edit("Book the room.", owner=BO)
    told = meeting.told()
    assert told.index("Book the room.") < told.index(MIGRATION)


@pytest.mark.parametrize("finished", [False, True], ids=["accepted", "done"])
def test_redo_leaves_an_action_that_its_owner_has_answered(script, hold, finished):
    meeting = hold()
    meeting.finish() if finished else meeting.respond(responding.accept)
    script.minutes["actions"] = []
    meeting.again("minutes")
    assert meeting.texts("action") == [MIGRATION]
    assert ("done\nUndo" if finished else "Accepted.") in meeting.told()


def test_handing_an_action_back_over_an_answer_to_who_is_who_is_refused_and_not_lost(meeting):
    meeting.respond(responding.decline, "cy")
    name = meeting.card(ACTION).record.owner.name
    speakers.confirm(meeting.service(), meeting.row, [Person(name=name, user="di")])
    with pytest.raises(Refused, match="Who is who"):
        meeting.respond(responding.decline, "cy", by="di")
    assert "Not yours" not in meeting.told("di")


def test_many_long_actions_fit_and_each_comes_up_in_turn(script, hold):
    texts = [f"Task {chr(65 + n)}. {'Write it down. ' * (60 if n % 4 == 0 else 1)}" for n in range(24)]
    script.minutes["actions"] = [weighed(text, 8, owner="Bo Lind", due="") for text in texts]
    meeting, accepted = hold(), set()
    while "👉" in meeting.told():
        blocks = meeting.message().blocks
        assert len(blocks) <= 50 and b.size(blocks) < 13_000
        controls = (one for block in blocks if block["type"] == "actions" for one in block["elements"])
        for name in [one["value"].split()[1] for one in controls if one["action_id"] == "accept"]:
            meeting.respond(responding.accept, name=name)
            accepted.add(name)
    assert len(accepted) == len(texts)


def test_forgetting_drops_a_waiting_message_and_what_was_said_of_the_drafts(meeting):
    meeting.respond(responding.accept)
    meeting.forget()
    assert (meeting.rows(RecipientRow), meeting.rows(ResponseRow)) == ([], [])
