"""A proposal's card, from the words that ask for it to the click."""

from tests.support.meeting import MIGRATION
from tests.support.slack.driver import Thread

DROP_IE = ("propose", {"add": [{"kind": "decision", "text": "Drop IE."}]})


def message(slack, thread, showing):
    return slack.wait(lambda: next((one for one in thread.messages if showing in one.words), None))


def test_a_mention_gets_a_card_that_says_what_was_done(slack, model, thread):
    model.calls = [
        ("propose", {"edit": [{"id": "ACT-001", "owner": "me", "text": "Tell <!channel> *now*."}]})
    ]
    slack.ana.say(thread.channel, "@Countersign ACT-001 is mine", thread=thread.ts)

    shown = message(slack, thread, "Proposed change")
    assert (shown.buttons, shown.pings) == (["Apply", "Dismiss"], [])
    assert f"Statement: “{MIGRATION}” → “Tell <!channel> *now*.”" in shown.words
    slack.ana.click(shown, "Apply")
    done = message(slack, thread, "ACT-001 is changed")
    assert (done.ts, done.buttons) == (shown.ts, [])
    assert done.links


def add_from_a_message(slack, model, thread):
    slack.ana.click(message(slack, thread, "Proposed change"), "Apply")
    message(slack, thread, "was posted, for approval")
    model.calls = [("answer", {"cannot": "I heard that."})]


def test_a_meetings_thread_is_still_the_meetings_after_an_addition(slack, model, thread):
    model.calls = [DROP_IE]
    slack.ana.say(thread.channel, "@Countersign we also agreed to drop IE", thread=thread.ts)
    add_from_a_message(slack, model, thread)
    slack.bo.say(thread.channel, "We are not going to use Postgres for the queue after all", thread.ts)
    message(slack, thread, "I heard that.")
    assert "It is the thread of MTG-001." in model.last.user


def test_a_conversation_goes_on_after_an_addition(slack, model, bot):
    model.calls = [DROP_IE]
    mention = slack.ana.say(slack.channel, "@Countersign we also agreed to drop IE")
    thread = Thread(slack, mention.channel, mention.ts)
    add_from_a_message(slack, model, thread)
    slack.ana.say(thread.channel, "What else is waiting?", thread.ts)
    message(slack, thread, "I heard that.")


def test_the_bots_own_question_in_a_meetings_thread_is_answered_with_no_mention(slack, model, thread):
    model.calls = [("answer", {"ask_back": "Which day?"})]
    slack.ana.say(thread.channel, "ACT-001 is due later", thread.ts)
    message(slack, thread, "Which day?")
    model.calls = [("propose", {"edit": [{"id": "ACT-001", "due": "tomorrow"}]})]
    slack.bo.say(thread.channel, "Who is for lunch?", thread.ts)
    slack.ana.say(thread.channel, "Tomorrow", thread.ts)
    message(slack, thread, "Proposed change")
    assert "lunch" not in model.last.user
