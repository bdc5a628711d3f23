"""`/countersign`, Cancel, and forgetting by deleting the file."""

import threading

from tests.support.meeting import POSTGRES, TIMELY
from tests.support.slack.office import Thread


def test_help_works_even_where_the_bot_is_not(office, bot):
    room = office.workspace.add_channel("elsewhere", members=[office.ana], bot=False)
    for line, answer in (("", "Drop a meeting"), ("dance", "I don't know “dance”"), ("run", "/invite")):
        office.ana.command(room, f"/countersign {line}")
        assert answer in office.ana.ephemerals[-1].words


def test_status_lists_what_each_meeting_waits_for(office, thread):
    office.bo.command(office.channel, "/countersign status")
    assert len(office.told(office.bo, "Review 7 cards").links) == 1


def test_run_tries_one_agent_alone_on_pasted_text(office, bot, claude):
    office.ana.command(office.channel, "/countersign run priority_classifier")
    assert office.ana.submit({"Text": "Ana: Exports must be encrypted."}) == {}
    (status,) = office.wait(lambda: office.workspace.messages(office.channel))
    Thread(office, status.channel, status.ts).card("REQ-001", "P0")
    assert [request.title for request in claude.requests] == ["PriorityReply"]


def test_run_offers_text_only_to_agents_that_start_from_it(office, start):
    start(anthropic_api_key=None)
    office.ana.command(office.channel, "/countersign run ticket_writer")
    office.told(office.ana, "can't run alone. It follows: approved requirement")
    office.ana.command(office.channel, "/countersign run decision_logger")
    assert "traceability" not in str(office.ana.modal.blocks)
    assert office.ana.submit({"Text": "Ana: Postgres, then."}) == {}
    (status,) = office.wait(lambda: office.workspace.messages(office.channel))
    Thread(office, status.channel, status.ts).card("DEC-001", "Postgres, then.")
    assert "THR-001" in status.words


def test_forget_removes_every_card_but_the_approved(office, thread):
    thread.click(office.ana, "Approve", POSTGRES)
    office.guest.command(office.channel, "/countersign forget mtg-001")
    office.told(office.guest, "Only its uploader")
    office.bo.command(office.channel, "/countersign forget")
    office.bo.click(office.told(office.bo, "Choose a meeting"), "Forget")
    office.told(office.bo, "1 approved record stays")
    office.wait(lambda: thread.headings == ["Decisions"])
    assert "We have decided to use Postgres" in thread.card("DEC-001  ·", "Approved by")
    assert "is forgotten" in thread.messages[0].words


def test_deleting_the_file_forgets_it_and_it_can_be_uploaded_anew(office, thread, claude):
    erased = thread.says(TIMELY)
    office.ana.delete_file(thread.upload)
    office.wait(lambda: len(thread.messages) == 1 and "is forgotten" in thread.words)
    office.bo.click(erased, "Approve", near=TIMELY)
    office.told(office.bo, "was erased with its meeting")
    office.meeting()
    assert len(claude.requests) == 8


def test_cancel_stops_the_spending_and_resume_goes_on(office, bot, script, claude):
    released = threading.Event()
    script.first = {
        title: [lambda: released.wait(20) and None] for title in ("MinutesReply", "RequirementsReply")
    }
    thread = office.drop()
    office.wait(lambda: len(claude.requests) == 2)
    office.bo.click(thread.says("Working on it"), "Cancel")
    released.set()
    cancelled = thread.says("Cancelled")
    assert (len(thread.messages), len(claude.requests)) == (1, 2)
    office.bo.click(cancelled, "Resume")
    thread.card(TIMELY)
