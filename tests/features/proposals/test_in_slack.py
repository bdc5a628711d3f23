"""A proposal's card, from the words that ask for it to the click."""

from tests.support.meeting import MIGRATION


def test_a_mention_gets_a_card_that_says_what_was_done(slack, model, thread):
    model.calls = [
        ("propose", {"edit": [{"id": "ACT-001", "owner": "me", "text": "Tell <!channel> *now*."}]})
    ]
    slack.ana.say(thread.channel, "@Countersign ACT-001 is mine", thread=thread.ts)

    def card(showing):
        return slack.wait(lambda: next((one for one in thread.messages if showing in one.words), None))

    shown = card("Proposed change")
    assert (shown.buttons, shown.pings) == (["Apply", "Dismiss"], [])
    assert f"Statement: “{MIGRATION}” → “Tell <!channel> *now*.”" in shown.words
    slack.ana.click(shown, "Apply")
    done = card("ACT-001 is changed")
    assert (done.ts, done.buttons) == (shown.ts, [])
    assert done.links
