import pytest

from bot.settings import Config
from tests.support.meeting import claim
from tests.support.slack.driver import Thread

CHOICE = "Keep invoices for 7 years in cold storage."


@pytest.fixture
def talk(slack, script):
    reply = script.reply
    found = {"decisions": [claim(CHOICE, 2, 3, architectural=False)]}
    script.reply = lambda request: found if request.title == "ThreadReply" else reply(request)
    root = slack.ana.say(slack.channel, "Where do old invoices go?")
    slack.bo.say(slack.channel, "Cold storage for 7 years, R&D says <today>", root.ts)
    slack.ana.say(slack.channel, "Agreed", root.ts)
    return Thread(slack, root.channel, root.ts)


def test_a_thread_becomes_a_decision_card_that_quotes_its_messages(slack, bot, talk, claude):
    slack.ana.say(slack.channel, "Elsewhere in the channel: a zeppelin.")
    assert slack.ana.shortcut(talk.messages[0], "log_decision") is None
    card = talk.card(CHOICE)
    assert "Cold storage for 7 years, R&D says <today>” — Bo Lind" in card
    assert "“Agreed” — Ana Ruiz" in card
    assert not any("zeppelin" in request.user for request in claude.requests)
    talk.click(slack.bo, "Approve", CHOICE)
    talk.card(CHOICE, "Approved")

    slack.ana.shortcut(talk.messages[0], "log_decision")
    slack.told(slack.ana, "I have read that thread before")
    assert [request.title for request in claude.requests].count("ThreadReply") == 1


def test_a_guest_cannot_spend_money_on_a_thread(slack, bot, talk, claude):
    slack.guest.shortcut(talk.messages[0], "log_decision")
    slack.told(slack.guest, "Only full members")
    assert claude.requests == []


def test_with_no_key_the_chosen_message_is_offered_as_it_was_written(slack, start, talk):
    start(anthropic_api_key=None)
    slack.ana.shortcut(talk.messages[0], "log_decision")
    card = talk.card("DEC-001")
    assert "DEC-001\nCold storage for 7 years, R&D says <today>" in card
    assert "Offline" in card and "No rule found a decision" in card


def test_with_no_key_each_chosen_message_is_drafted_and_no_overruled_one(slack, start):
    start(anthropic_api_key=None)
    overruled, outcome, second = (
        "We decided to use MongoDB for the invoices.",
        "No, that failed the audit. Postgres it is.",
        "We have decided to keep the logs for 30 days.",
    )
    root = slack.ana.say(slack.channel, overruled)
    chosen = [slack.bo.say(slack.channel, words, root.ts) for words in (outcome, second)]
    talk = Thread(slack, root.channel, root.ts)
    slack.ana.shortcut(chosen[0], "log_decision")
    card = talk.card("DEC-001")
    assert outcome in card and "MongoDB" not in card
    slack.ana.shortcut(chosen[1], "log_decision")
    card = talk.card("DEC-002")
    assert second in card and "No rule found" not in card and "A later message" not in card
    assert "DEC-003" not in talk.words

    slack.ana.shortcut(talk.says("DEC-002"), "log_decision")
    slack.told(slack.ana, "choose one that a person wrote")
    slack.ana.shortcut(root, "log_decision")
    assert "A later message may change this" in talk.card("DEC-003")


def test_another_channel_learns_the_decision_alone_and_only_while_it_stands(slack, start, talk):
    other = slack.workspace.add_channel("eng", members=[slack.ana])
    start(config=Config(projects={"app": {"channels": [slack.channel.id, other.id]}}))
    slack.ana.shortcut(talk.messages[0], "log_decision")
    talk.click(slack.bo, "Approve", CHOICE)
    talk.card(CHOICE, "Approved")
    for name in ("DEC-001", "THR-001"):
        slack.ana.command(other, f"/countersign why {name}")
        told = slack.told(slack.ana, f"Why {name}").words
        assert (CHOICE in told, "Where do old invoices go" in told) == (True, False)

    talk.click(slack.bo, "Withdraw", CHOICE)
    slack.ana.command(other, "/countersign why DEC-001")
    slack.told(slack.ana, "has no record of")


def test_a_second_request_drafts_no_decision_that_the_thread_already_has(slack, bot, talk, script, claude):
    slack.ana.shortcut(talk.messages[0], "log_decision")
    talk.card(CHOICE)
    again, second = "Old invoices go to cold storage.", "Receipts are deleted after a year."
    found = [claim(again, 2, 3, architectural=False), claim(second, 4, architectural=False)]
    reply = script.reply
    script.reply = lambda request: {"decisions": found} if request.title == "ThreadReply" else reply(request)
    slack.ana.shortcut(slack.bo.say(slack.channel, second, talk.ts), "log_decision")
    talk.card(second, "DEC-")
    slack.ana.click(talk.says("1 draft set aside"), "Open")
    assert again not in talk.words and "logged from this thread before" in slack.ana.modal.words
    assert CHOICE in [request for request in claude.requests if request.title == "ThreadReply"][1].user


def test_a_rejected_decision_can_be_logged_again(slack, bot, talk):
    slack.ana.shortcut(talk.messages[0], "log_decision")
    talk.click(slack.bo, "Reject", CHOICE)
    slack.ana.shortcut(talk.messages[1], "log_decision")
    assert CHOICE in talk.card("DEC-002")
