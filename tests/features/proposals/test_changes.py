"""What each kind of request shows on its card, and what Apply then does."""

import datetime as dt

from sqlalchemy import select

from bot.store.tables import InboxRow, RecordRow
from tests.support.meeting import AUDITED, MIGRATION, POSTGRES, TIMELY
from tests.support.proposals import DM
from tests.support.runs import Driver

FRIDAY = dt.date(2026, 3, 13)


def test_an_action_gets_a_new_owner_and_date_and_stays_approved(office, meeting):
    meeting.approve(MIGRATION)
    card = office.asks(edit=[{"id": "act-001", "owner": "ana", "due": "Friday"}])
    assert card.lines == [f"ACT-001  {MIGRATION}", "Owner: Bo → Ana", "Due: Fri 6 Mar 2026 → Fri 13 Mar 2026"]
    assert meeting.card(MIGRATION).record.owner.name == "Bo"
    card.apply()
    view = meeting.card(MIGRATION)
    assert (view.record.owner.user, view.record.due) == (office.people["Ana"].id, FRIDAY)
    assert (view.row.state, card.outcome) == ("approved", ["ACT-001 is changed, and is approved."])


def test_a_date_can_be_asked_for_in_another_language(office, meeting):
    form = {"start": "weekday", "weekday": "friday"}
    office.asks(edit=[{"id": "ACT-001", "due": "para el viernes", "due_form": form}]).apply()
    assert meeting.card(MIGRATION).record.due == FRIDAY


def test_new_words_need_an_approval_of_their_own_and_the_card_says_so(office, meeting):
    meeting.approve(TIMELY)
    card = office.asks(edit=[{"id": "REQ-001", "text": "Finish in 30 seconds.", "priority": "P0"}])
    assert card.lines[1:] == [f"Statement: “{TIMELY}” → “Finish in 30 seconds.”", "Priority: P1 → P0"]
    assert "needs approving again" in card.proposal.changes[0].effect
    assert card.apply().outcome == ["REQ-001 is changed, and waits for approval in its thread."]
    assert office.service("Ana", "product").memory.entry("REQ-001").record.text == TIMELY


def test_what_cannot_be_done_gets_a_reason_and_no_card(office, meeting):
    office.people["Bo Two"] = office.workspace.add_user("Bo Two")
    office.people["Bo Two"].join(office.channels["product"])
    office.configure()
    for wanted, why in (
        ({"edit": [{"id": "ACT-001", "owner": "Bo"}]}, "fits 2 people"),
        ({"edit": [{"id": "ACT-001", "due": "soonish"}]}, "which day"),
        ({"edit": [{"id": "DEC-001", "owner": "me"}]}, "DEC-001 has no owner"),
        ({"edit": [{"id": "DEC-001", "text": POSTGRES}]}, "like that already"),
        ({"edit": [{"id": "DEC-001", "text": "x" * 1001}]}, "at most 1000"),
        ({"edit": [{"id": "ACT-001", "owner": "me"}], "done": ["ACT-001"]}, "Change ACT-001 first"),
        ({"done": ["DEC-001"]}, "not an action"),
        ({"done": ["mine"]}, "no open action"),
        ({"merge": [{"keep": "REQ-001", "repeat": "DEC-001"}]}, "same kind"),
        ({"ticket": ["ACT-001"]}, "no tracker"),
        ({"ship": "REQ-001"}, "must be approved"),
        ({"ship": "Make it faster"}, "no repository"),
        ({"done": []}, "names no change"),
    ):
        assert why in office.refusal(**wanted)


def test_mine_are_the_askers_open_actions_and_in_a_thread_only_that_meetings(office, meeting):
    office.meeting()
    assert len(office.asks("Bo", follows=("MTG-002",), done=["mine"]).lines) == 1
    card = office.asks("Bo", DM, done=["mine"]).apply("Bo")
    assert sorted(card.outcome) == ["ACT-001 is done.", "ACT-002 is done."]
    assert "done already" in office.refusal(done=["ACT-001"])


def test_two_approved_items_merge_into_one_record(office, meeting):
    meeting.approve(TIMELY, AUDITED)
    card = office.asks(merge=[{"keep": "REQ-001", "repeat": "REQ-002"}])
    assert card.lines == [f"Stays: REQ-001  {TIMELY}", f"Goes: REQ-002  {AUDITED}"]
    assert card.apply().outcome == ["REQ-002 is merged into REQ-001."]
    memory = office.service("Ana", "product").memory
    assert (memory.entry("REQ-001").stands_for, memory.entry("REQ-002").current) == (("REQ-002",), False)
    assert "no longer current" in office.refusal(merge=[{"keep": "REQ-002", "repeat": "REQ-001"}])


def test_merging_drafts_shows_all_that_their_approval_needs(office, meeting):
    card = office.asks(merge=[{"keep": "REQ-003", "repeat": "REQ-002"}])
    shown = "\n".join(card.lines)
    assert all(one in shown for one in ("or we cannot ship", "audit log", *meeting.card("REQ-003").warnings))
    assert card.apply().outcome == ["REQ-003 is approved.", "REQ-002 is merged into REQ-003."]


def test_an_addition_that_the_meeting_bears_out_quotes_it(office, meeting):
    text = "Do not offer a kaleidoscope theme."
    card = office.asks(add=[{"kind": "decision", "text": text, "meeting": "MTG-001", "lines": [9, 10]}])
    assert card.apply().outcome == ["DEC-002 was added to MTG-001, for approval."]
    view = meeting.card(text)
    assert (view.row.state, [one.line for one in view.record.evidence]) == ("open", [9, 10])


def test_any_other_addition_rests_on_the_message_and_says_so(office, meeting):
    wanted = {"kind": "decision", "text": "Drop support for IE.", "meeting": "MTG-001", "lines": [4, 99]}
    card = office.asks("Ana", DM, "we also agreed to drop IE", add=[wanted])
    assert "no meeting's words: “we also agreed to drop IE”" in card.lines[-1]
    assert "posted in #product" in card.proposal.changes[0].effect
    added = Driver(office.engine, card.apply().id + 1)
    view = added.only("decision")
    assert (view.row.state, view.record.evidence[0].quote) == ("open", "we also agreed to drop IE")
    assert added.steps["duplicate_finder"] == "done"
    entry = added.approve(view.row.name).service().memory.entry(view.row.name)
    assert (entry.state, entry.origin.title) == ("approved", "A message from Ana, not a meeting")


def test_in_a_dm_an_addition_asks_for_its_channel_only_if_several_fit(office, meeting):
    office.meeting("billing")
    add = [{"kind": "action", "text": "Renew the licence.", "owner": "me"}]
    assert "#billing, #design" in office.refusal("Ana", DM, add=add)
    assert "#billing" in office.asks("Ana", DM, add=add, channel="#billing").proposal.changes[0].effect
    assert "#billing" in office.asks("Dee", DM, add=add).proposal.changes[0].effect
    assert "#product" not in office.refusal("Dee", DM, add=add, channel="product")


def test_a_ticket_is_drafted_by_one_apply_and_filed_by_the_next(office, site):
    office.with_jira(site)
    meeting = office.meeting("design")
    office.asks("Ana", "design", ticket=["ACT-001"]).apply()
    meeting.drain()
    assert (meeting.card("ACT-001").row.state, meeting.card("TKT-001").row.state) == ("approved", "open")
    card = office.asks("Ana", "design", ticket=["ACT-001"])
    assert "creates an issue in TASK" in card.proposal.changes[0].effect
    assert not site.issues
    card.apply().apply()
    meeting.drain()
    assert len(site.issues) == 1
    assert "filed already, as TASK-" in office.refusal("Ana", DM, ticket=["ACT-001"])


def test_ship_asks_for_one_plan_in_the_records_channel(office, meeting, tmp_path):
    office.configure(repositories={"api": {"path": tmp_path}})
    meeting.approve(TIMELY)
    card = office.asks("Ana", DM, ship="req-001")
    assert card.lines == [f"REQ-001  {TIMELY}", "/ship REQ-001"]
    card.apply().apply()
    with office.engine.database.read() as session:
        (request,) = session.scalars(select(InboxRow.body))
    assert '"words":"REQ-001"' in request
    assert office.channels["product"] in request


def test_an_addition_quotes_the_message_that_said_it_and_not_the_reply_to_a_question(office, meeting):
    office.model.calls = [("answer", {"ask_back": "Which channel is that for?"})]
    rows = office.asks("Ana", DM, "We also agreed to drop IE").rows(RecordRow)
    (first,) = (row.name for row in rows if row.kind == "inquiry")
    add = [{"kind": "decision", "text": "Drop IE."}]
    card = office.asks("Ana", DM, "#design", follows=(first,), add=add, channel="design")
    assert card.lines[-1].endswith("“We also agreed to drop IE”")


def test_a_reply_under_an_owners_message_in_a_dm_is_about_that_meeting(office, meeting):
    office.asks("Bo", DM, "What came of it?", follows=("MTG-001",))
    assert "It is the thread of MTG-001." in office.model.last.user
    office.asks("Dee", DM, "What came of it?", follows=("MTG-001",))
    assert POSTGRES not in office.model.last.user
