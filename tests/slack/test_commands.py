"""`/countersign`, Cancel, and forgetting by deleting the file."""

import threading

from tests.support.meeting import POSTGRES, SUMMARY, TIMELY
from tests.support.slack.driver import Thread
from tests.support.threads import among


def test_help_works_even_where_the_bot_is_not(slack, bot):
    room = slack.workspace.add_channel("elsewhere", members=[slack.ana], bot=False)
    for line, answer in (("", "Drop a meeting"), ("dance", "I don't know “dance”"), ("run", "/invite")):
        slack.ana.command(room, f"/countersign {line}")
        assert answer in slack.ana.ephemerals[-1].words


def test_help_names_the_glossary_and_the_switch_for_messages(slack, bot):
    slack.ana.command(slack.channel, "/countersign help")
    assert "/countersign messages off" in slack.told(slack.ana, "/countersign glossary").words


def test_status_lists_what_each_meeting_waits_for(slack, thread):
    slack.bo.command(slack.channel, "/countersign status")
    assert len(slack.told(slack.bo, "Review 5 cards").links) == 1


def test_run_tries_one_agent_alone_on_pasted_text(slack, bot, claude):
    slack.ana.command(slack.channel, "/countersign run priority_classifier")
    assert slack.ana.submit({"Text": "Ana: Exports must be encrypted."}) == {}
    (status,) = slack.wait(lambda: slack.workspace.messages(slack.channel))
    Thread(slack, status.channel, status.ts).card("REQ-001", "P0")
    assert [request.title for request in claude.requests] == ["PriorityReply"]


def test_run_offers_text_only_to_agents_that_start_from_it(slack, start):
    start(anthropic_api_key=None)
    slack.ana.command(slack.channel, "/countersign run ticket_writer")
    slack.told(slack.ana, "can't run alone. It follows: approved requirement")
    slack.ana.command(slack.channel, "/countersign run decision_logger")
    assert "traceability" not in str(slack.ana.modal.blocks)
    assert slack.ana.submit({"Text": "Ana: Postgres, then."}) == {}
    (status,) = slack.wait(lambda: slack.workspace.messages(slack.channel))
    Thread(slack, status.channel, status.ts).card("DEC-001", "Postgres, then.")
    assert "THR-001" in status.words


def test_forget_removes_every_card_but_the_approved(slack, thread):
    thread.click(slack.ana, "Approve", POSTGRES)
    slack.guest.command(slack.channel, "/countersign forget mtg-001")
    slack.told(slack.guest, "Only its uploader")
    slack.bo.command(slack.channel, "/countersign forget")
    slack.bo.click(slack.told(slack.bo, "Choose a meeting"), "Forget")
    slack.told(slack.bo, "1 approved record stays")
    slack.wait(lambda: thread.headings == [] and "is forgotten" in thread.recap.words)
    thread.approved(POSTGRES)
    assert among(thread.words, SUMMARY, "migration", "Who pays", TIMELY, "Approved by") == ["Approved by"]
    slack.bo.command(slack.channel, "/countersign why DEC-001")
    slack.told(slack.bo, "We have decided to use Postgres")


def test_deleting_the_file_forgets_it_and_it_can_be_uploaded_anew(slack, thread, claude):
    erased = thread.says(TIMELY)
    slack.ana.delete_file(thread.upload)
    slack.wait(lambda: len(thread.messages) == 1 and "is forgotten" in thread.words)
    slack.bo.click(erased, "Approve", near=TIMELY)
    slack.told(slack.bo, "was erased with its meeting")
    slack.meeting()
    assert len(claude.requests) == 8


def test_cancel_stops_the_spending_and_resume_goes_on(slack, bot, script, claude):
    released = threading.Event()
    script.first = {
        title: [lambda: released.wait(20) and None] for title in ("MinutesReply", "RequirementsReply")
    }
    thread = slack.drop()
    slack.wait(lambda: len(claude.requests) == 2)
    slack.bo.click(thread.says("Reading the transcript"), "Cancel")
    released.set()
    cancelled = thread.says("Cancelled")
    assert (len(thread.messages), len(claude.requests)) == (1, 2)
    slack.bo.click(cancelled, "Resume")
    thread.card(TIMELY)
