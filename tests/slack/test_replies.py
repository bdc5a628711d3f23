"""Where a private reply appears, how a command's words are read, and commands that another app has taken."""

import pytest

from bot.slack import blocks as b
from tests.support.meeting import MIGRATION, TIMELY
from tests.support.questions import AnswerScript


def test_a_refused_click_is_answered_where_it_was_made(slack, thread):
    guest = slack.guest
    thread.click(guest, "Approve", TIMELY)
    assert slack.told(guest, "Only full members").thread == thread.ts

    slack.workspace.fail("chat.postEphemeral", 500)
    thread.click(guest, "Approve", TIMELY)
    assert [one.thread for one in slack.wait(lambda: guest.ephemerals[1:])] == [None]

    # The recap is in the channel too, and Slack does not say in which of its places it was pressed.
    thread.click(guest, "Approve", MIGRATION)
    assert [one.thread for one in slack.wait(lambda: guest.ephemerals[2:])] == [None]

    # This status message is in the channel, and is the first of its own thread.
    slack.ana.command(slack.channel, "/countersign run priority_classifier Ana: Exports must be encrypted.")
    status = slack.wait(
        lambda: next((m for m in slack.workspace.messages(slack.channel) if "👉 Review" in m.words), None)
    )
    slack.wait(lambda: slack.workspace.thread(slack.channel, status.ts))
    guest.click(status, "Redo a step")
    assert [one.thread for one in slack.wait(lambda: guest.ephemerals[3:])] == [None]
    assert guest.modal is None or guest.modal.fields == {}


def test_a_question_keeps_its_signs_whether_or_not_slack_escapes_them(slack, bot, claude, script):
    claude.answer = AnswerScript(script)
    question = "is p95 <200ms with >5 users in R&D, <@U0BOT>?"
    for count, sent in enumerate((question, b.escape(question)), 1):
        slack.ana.command(slack.channel, f"/countersign ask {sent}")
        answers = slack.wait(
            lambda count=count: [m for m in slack.workspace.messages(slack.channel) if "ANS-0" in m.words][
                count - 1 :
            ]
        )
        assert question in answers[0].words


def test_a_fault_of_slacks_is_named_as_that_and_costs_the_status_only_its_links(slack, thread):
    slack.workspace.fail("chat.getPermalink", 429, retry_after=30)
    slack.bo.command(slack.channel, "/countersign status")
    assert slack.told(slack.bo, "Review 5 cards").links == []
    slack.workspace.fail("conversations.info", 500, times=20)
    slack.bo.command(slack.channel, "/countersign digest")
    slack.told(slack.bo, "No usable answer came from Slack. Try again")


def test_countersign_does_what_the_short_commands_do_and_names_itself(slack, start):
    start(anthropic_api_key=None)
    ana, bo, channel = slack.ana, slack.bo, slack.channel
    for line, answer in (
        ("standup skip", "type /countersign standup in its channel"),
        ("standup", "Others join with /countersign standup"),
        ("standup away for two weeks", "/countersign standup back ends it"),
        ("standup help", "/countersign standup leave"),
        ("ship Add an export", "ANTHROPIC_API_KEY"),
    ):
        ana.command(channel, f"/countersign {line}")
        assert "/standup" not in slack.told(ana, answer).words
    bo.command(channel, "/standup skip")
    slack.told(bo, "type /standup in its channel")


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
