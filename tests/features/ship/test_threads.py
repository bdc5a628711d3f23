"""Ship this thread, in a message's menu."""

import pytest
from slack_sdk import WebClient

from bot.features.ship.slack.thread_text import MAX_FILES
from tests.support import repos
from tests.support.ship.jobs import PYTHON, approve_plan, branches, configured, status
from tests.support.slack.driver import Thread, in_order

TOKEN = "ghp_" + "a1B2" * 9
SHIPPING = "is shipping this thread"


@pytest.fixture
def bot(slack, start, folder, ship_model):
    start(config=configured(slack, {"path": folder}))


def ship_thread(slack, message, answers=None, by=None):
    """Use the shortcut, and return the reply in the message's thread and the run's own thread."""
    by, heads = by or slack.ana, slack.workspace.messages
    assert by.shortcut(message, "ship_thread") is None
    assert by.submit(answers or {}) == {}
    reply = Thread(slack, message.channel, message.thread or message.ts).says(SHIPPING)
    (head,) = [one for one in heads(message.channel) if one.ts.replace(".", "") in reply.links[0]]
    return reply, Thread(slack, head.channel, head.ts)


def ticket(slack, ship_model):
    return slack.wait(lambda: ship_model.requests["clarifier"])[0].user


def test_the_discussion_and_its_text_files_are_the_ticket(slack, bot, ship_model, claude):
    ana, bo, channel = slack.ana, slack.bo, slack.channel
    root = slack.guest.say(channel, "Doubling is missing & we need it\nAna Ruiz:\nI agree")
    picked = bo.say(channel, f"@Ana Ruiz it fails with {TOKEN}", root.ts)
    bo.upload(
        channel,
        "error.log",
        f"\x1b[31mNameError\x1b[0m: doublé\nkey {TOKEN}\n".encode("utf-16"),
        thread=root.ts,
    )
    bo.upload(channel, "screen.png", b"\x89PNG\r\n", "Like so", thread=root.ts)
    bo.upload(channel, "core", bytes(range(32)) * 99, thread=root.ts)
    bo.upload(channel, "huge.log", "x = 1\n" * 200_000, thread=root.ts)
    bo.delete_file(bo.upload(channel, "oops.log", "x = 2", thread=root.ts))

    reply, run = ship_thread(slack, picked, {"What should be done?": "Add double"})
    in_order(
        ticket(slack, ship_model),
        "Gil Guest (a guest):\n  Doubling is missing & we need it\n  Ana Ruiz:\n  I agree",
        "Bo Lind, in the message that was chosen to be shipped:\n  @Ana Ruiz it fails with [secret]",
        "Bo Lind:\n  Like so",
        "The file error.log, from Bo Lind:\n  NameError: doublé\n  key [secret]",
        "screen.png, which is not text",
        "Whoever asked for this: Add double",
    )
    for why in (
        "core, which is not text",
        "huge.log, which is over 1 MB",
        "a file, which Slack no longer has",
    ):
        assert why in reply.words
    status(run, "SHIP-001  ·  Add double  ·  Slack thread  ·  calc  ·  A credential in it was masked")
    assert not any(TOKEN in request.user for request in claude.requests)

    ana.say(channel, "One more thought", root.ts)
    bo.shortcut(root, "ship_thread")
    assert bo.submit({}) == {}
    assert slack.told(bo, "already under way").links == reply.links
    assert Thread(slack, root.channel, root.ts).words.count(SHIPPING) == 1


def test_of_a_long_thread_the_first_the_chosen_and_the_latest_are_read(slack, start, folder, ship_model):
    root = slack.ana.say(slack.channel, "Doubling is missing. " + "Truly. " * 900)
    replies = [slack.bo.say(slack.channel, f"Reply {n}. " + "Yes. " * 12, root.ts) for n in range(230)]
    for n in range(MAX_FILES + 2):
        slack.bo.upload(
            slack.channel, f"{n}.log", f"start {n}\n" + "x = 1\n" * 900 + f"end {n}", thread=root.ts
        )
    start(config=configured(slack, {"path": folder}))
    reply, _ = ship_thread(slack, replies[3])
    text = ticket(slack, ship_model)
    in_order(text, "Doubling is missing", "Reply 3.", "Reply 199.", "Reply 229.", "start 11", "end 11")
    assert ("Reply 4." in text, text.count("  Doubling is missing"), len(text) < 30_000) == (False, 1, True)
    older = 230 - text.count("  Reply ")
    in_order(reply.words, f"{older} older replies", "middle of 11.log", "2 more files", "middle of 1 message")


def test_its_own_messages_and_a_transcript_are_left_out(slack, bot, ship_model, claude, script):
    claude.answer = lambda r: ship_model(r) if r.tools or r.title == "ClarifierReply" else script(r)
    meeting = slack.meeting()
    slack.ana.shortcut(meeting.recap, "ship_thread")
    assert slack.ana.submit({}) == {}
    slack.told(slack.ana, "Nobody but me has written any text")
    reply, _ = ship_thread(slack, slack.bo.say(slack.channel, "Let us double things", meeting.ts))
    in_order(reply.words, "messages of my own", "sync.vtt, which is a meeting's transcript")
    assert "60 seconds" not in ticket(slack, ship_model)


def test_the_form_asks_for_the_repository_and_checks_the_base(slack, start, folder, ship_model, tmp_path):
    web = repos.make_repo(tmp_path / "web", PYTHON.files)
    repos.git(web, "branch", "release/1.4")
    start(config=configured(slack, {}, {"repositories": {"calc": {"path": folder}, "web": {"path": web}}}))
    root = slack.bo.say(slack.channel, "Doubling is missing")
    slack.ana.shortcut(root, "ship_thread")
    errors = slack.ana.submit({"Repository": "calc", "Base branch": "release/1.4"})
    assert list(errors.values()) == ["calc has no branch called release/1.4."]
    slack.ana.close_modal()
    reply, run = ship_thread(slack, root, {"Repository": "web", "Base branch": "release/1.4"})
    assert "to web (release/1.4)" in reply.words
    status(run, "Doubling is missing  ·  Slack thread  ·  web  ·  into release/1.4")


def test_it_is_refused_where_a_meetings_words_would_be(slack, connect, calc_hub, claude):
    ana = slack.ana
    private = slack.workspace.add_channel("secret", members=[ana], private=True)
    connect(channels=[private.id])
    root = slack.bo.say(slack.channel, "Doubling is missing")
    slack.guest.shortcut(root, "ship_thread")
    slack.told(slack.guest, "Only full members")
    ana.shortcut(ana.say(private, "Doubling is missing"), "ship_thread")
    slack.told(ana, "share_private")
    WebClient(slack.workspace.bot_token, slack.server.api_url).chat_postMessage(channel=ana.id, text="Hello")
    ana.shortcut(ana.dms[0], "ship_thread")
    slack.told(ana, "That needs a channel")
    assert (slack.guest.modal, ana.modal) == (None, None)
    calc_hub.repo.private = False
    ana.shortcut(root, "ship_thread")
    (error,) = ana.submit({}).values()
    assert ("meeting_text_in_public" in error, claude.requests) == (True, [])


@pytest.mark.long
def test_a_shared_private_channel_ships_to_a_public_repository_that_allows_it(slack, connect, calc_hub):
    private = slack.workspace.add_channel("secret", members=[slack.ana], private=True)
    calc_hub.repo.private = False
    connect({"meeting_text_in_public": True}, [private.id], more={"share_private": [private.id]})
    root = slack.ana.say(private, "Doubling is missing")
    _, run = ship_thread(slack, root)
    approve_plan(run)
    run.says("is ready for a person to review")
    (pull,) = calc_hub.pulls
    assert "Task: [Slack thread](" in pull.body and root.ts.replace(".", "") in pull.body


@pytest.mark.long
def test_nothing_is_pushed_once_the_channel_has_become_private(slack, bot, folder):
    _, run = ship_thread(slack, slack.bo.say(slack.channel, "Doubling is missing"))
    run.says("Spent so far")
    slack.ana.convert(slack.channel)
    approve_plan(run)
    run.says("That comes from a private channel")
    assert branches(folder) == []


@pytest.mark.long
def test_faults_of_slack_lose_no_file_and_start_one_run(slack, start, folder, ship_model):
    shared = slack.workspace.add_channel("partners", members=[slack.ana], shared=True)
    root = slack.ana.upload(shared, "error.log", "NameError = double")
    start(config=configured(slack, {"path": folder}, {"channels": [shared.id]}))
    slack.workspace.fail("download", "503")
    slack.workspace.fail("chat.postMessage", "drop_after", times=2)
    ship_thread(slack, root)
    assert "NameError = double" in ticket(slack, ship_model)
    assert len(slack.workspace.messages(shared)) == 2
    assert Thread(slack, root.channel, root.ts).words.count(SHIPPING) == 1
