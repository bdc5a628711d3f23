"""Where a private reply appears, how a command's words are read, and commands that another app has taken."""

import pytest

from bot.slack import blocks as b
from tests.support.meeting import MIGRATION
from tests.support.questions import Answering


def test_a_refused_click_is_answered_where_it_was_made(office, thread):
    guest = office.guest
    guest.click(thread.says(MIGRATION), "Approve", MIGRATION)
    assert office.told(guest, "Only full members").thread == thread.ts

    office.workspace.fail("chat.postEphemeral", 500)
    guest.click(thread.says(MIGRATION), "Approve", MIGRATION)
    assert [one.thread for one in office.wait(lambda: guest.ephemerals[1:])] == [None]

    # This status message is in the channel, and is the first of its own thread.
    office.ana.command(office.channel, "/countersign run priority_classifier Ana: Exports must be encrypted.")
    status = office.wait(
        lambda: next((m for m in office.workspace.messages(office.channel) if "👉 Review" in m.words), None)
    )
    office.wait(lambda: office.workspace.thread(office.channel, status.ts))
    guest.click(status, "Redo a step")
    assert [one.thread for one in office.wait(lambda: guest.ephemerals[2:])] == [None]
    assert guest.modal is None or guest.modal.fields == {}


def test_a_question_keeps_its_signs_whether_or_not_slack_escapes_them(office, bot, claude, script):
    claude.answer = Answering(script)
    question = "is p95 <200ms with >5 users in R&D, <@U0BOT>?"
    for count, sent in enumerate((question, b.escape(question)), 1):
        office.ana.command(office.channel, f"/countersign ask {sent}")
        answers = office.wait(
            lambda count=count: [m for m in office.workspace.messages(office.channel) if "ANS-0" in m.words][
                count - 1 :
            ]
        )
        assert question in answers[0].words


def test_a_fault_of_slacks_is_named_as_that_and_costs_the_status_only_its_links(office, thread):
    office.workspace.fail("chat.getPermalink", 429, retry_after=30)
    office.bo.command(office.channel, "/countersign status")
    assert office.told(office.bo, "Review 7 cards").links == []
    office.workspace.fail("conversations.info", 500, times=20)
    office.bo.command(office.channel, "/countersign digest")
    office.told(office.bo, "No usable answer came from Slack. Try again")


def test_countersign_does_what_the_short_commands_do_and_names_itself(office, start):
    start(anthropic_api_key=None)
    ana, bo, channel = office.ana, office.bo, office.channel
    for line, answer in (
        ("standup skip", "type /countersign standup in its channel"),
        ("standup", "Others join with /countersign standup"),
        ("standup away for two weeks", "/countersign standup back ends it"),
        ("standup help", "/countersign standup leave"),
        ("ship Add an export", "ANTHROPIC_API_KEY"),
    ):
        ana.command(channel, f"/countersign {line}")
        assert "/standup" not in office.told(ana, answer).words
    bo.command(channel, "/standup skip")
    office.told(bo, "type /standup in its channel")


@pytest.mark.parametrize(
    ("block", "shown"),
    [
        (b.notice("one *a*\ntwo").blocks[0], b.rich(b.paragraph(b.words("one *a*\ntwo")))),
        (b.context(b.plain("one\n\ntwo")), b.context(b.plain("one · two"))),
        (b.section(b.plain("one\ntwo"), b.button("Go", "go"))["text"], b.plain("one · two")),
    ],
)
def test_no_line_break_depends_on_plain_text(block, shown):
    assert block == shown
