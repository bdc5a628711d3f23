"""Asking, as people do it in a channel."""

from bot.settings import Budgets, Config, Project
from evals.messages_api.answers import Calls, HttpError
from tests.support import repos
from tests.support.meeting import SPEECH, TIMELY
from tests.support.questions import AnswerScript
from tests.support.ship.jobs import PYTHON, configured, ship
from tests.support.slack.driver import Thread, in_order

HOW_FAST = "How fast must the export be?"


def answers(messages):
    return [message for message in messages if "ANS-0" in message.words]


def under(slack, message):
    return Thread(slack, message.channel, message.thread or message.ts)


def test_a_command_and_a_mention_are_each_answered_once(slack, start, claude, script):
    claude.answer = model = AnswerScript(script)
    ana, channel, workspace = slack.ana, slack.channel, slack.workspace
    start()
    meeting = slack.meeting(comment="@Countersign can you read this one?")
    meeting.click(ana, "Approve", "REQ-001")
    meeting.card("REQ-001", "Approved")

    theme = SPEECH[8][1]
    model.statements = [("Within 60 seconds. <!channel>", "REQ-001"), ("There is a theme.", theme)]
    ana.command(channel, f"/countersign ask {HOW_FAST} <b> & *so*")
    (answer,) = slack.wait(lambda: answers(workspace.messages(channel)))
    in_order(
        answer.words, f"{HOW_FAST} <b> & *so*", "Within 60 seconds. <!channel>", "Only said", "set aside"
    )
    assert ("Asked by: @Ana Ruiz" in answer.words, theme in answer.words) == (True, False)
    assert (answer.buttons, len(answer.pings)) == (["Sources", "Approve answer", "Reject"], 1)
    assert answer.links
    slack.bo.click(answer, "Sources")
    in_order(slack.wait(lambda: slack.bo.modal).words, TIMELY, theme)

    model.fault = lambda: HttpError(400)
    mention = slack.bo.upload(channel, "screen.png", b"\x89PNG", comment=f"@Countersign, {HOW_FAST}")
    thread = under(slack, mention)
    failure = thread.says("Answer failed")
    assert "not in the record" not in failure.words
    model.fault = None
    slack.bo.click(failure, "Retry")
    assert thread.says("Within 60 seconds").words.startswith("Within 60 seconds")

    workspace.redeliver()
    start()
    model.statements = []
    ana.say(channel, "What else was said here, @Countersign?", meeting.ts)
    meeting.says("That is not in the record")
    assert "the thread of MTG-001" in claude.requests[-1].user
    assert [len(answers(one.messages)) for one in (thread, meeting)] == [1, 1]
    slack.wait(lambda: len(thread.messages) == 1)

    ana.command(channel, "/countersign forget MTG-001")
    thread.says("has been forgotten")
    slack.wait(lambda: "There is a theme" not in answers(workspace.messages(channel))[0].words)


def test_a_dm_covers_each_project_follows_up_proposes_and_forgets(slack, start, claude, script):
    claude.answer = model = AnswerScript(script)
    bo, workspace = slack.bo, slack.workspace
    other = workspace.add_channel("search", members=[bo])
    channels = {"billing": slack.channel, "search": other}
    start(config=Config(projects={name: Project(channels=(one.id,)) for name, one in channels.items()}))
    meeting = slack.meeting()
    meeting.click(slack.ana, "Approve", "REQ-001")
    meeting.card("REQ-001", "Approved")
    slack.meeting(by=bo, channel=other)

    def reply_to(words, shows):
        bo.say(bo.dm, words)
        return slack.wait(lambda: next((one for one in bo.dms if shows in one.words), None))

    model.statements = [
        ("Within 60 seconds.", "REQ-001"),
        ("Ana suggested a kaleidoscope.", "MTG-001 line 9"),
    ]
    model.turns = [Calls(("read_passage", {"meeting": "MTG-001", "first": 9, "last": 9}))]
    assert reply_to(HOW_FAST, "ANS-001").words.startswith("Within 60 seconds. — REQ-001")
    assert "Their projects are billing, search." in claude.requests[-1].user

    model.turns = [Calls(("answer", {"lists": [{"kind": "requirement"}], "waiting_for_me": True}))]
    listed = reply_to("What else is required, and what is mine?", "ANS-002")
    in_order(
        listed.words, "Write the migration", "Waiting for your decision", "(6)", f"{TIMELY} · P1 · billing"
    )
    assert "Within 60 seconds. — REQ-001" in claude.requests[-1].user
    assert not listed.pings

    model.turns = [Calls(("propose", {"edit": [{"id": "ACT-001", "owner": "Ana"}]}))]
    assert "Apply" in reply_to("The first one is Ana's", "PRO-001").buttons
    assert "Write the migration" in claude.requests[-1].user

    slack.ana.command(slack.channel, "/countersign forget MTG-001")
    slack.wait(lambda: sum("has been forgotten" in one.words for one in bo.dms) >= 3)
    assert not any(word in one.words for one in bo.dms for word in ("kaleidoscope", "migration"))


def test_who_may_ask_and_what_is_no_question(slack, start, claude):
    ana, channel = slack.ana, slack.channel
    start(anthropic_api_key=None, config=Config(budgets=Budgets(guest_questions=0)))
    slack.guest.say(channel, f"@Countersign {HOW_FAST}")
    assert slack.told(slack.guest, "I take no questions from you").thread is None
    slack.guest.command(channel, "/countersign ask Who pays?")
    slack.told(slack.guest, "You asked: Who pays?")
    slack.bo.say(channel, "@Countersign")
    slack.told(slack.bo, "/countersign ask")
    slack.bo.say(channel, "Thanks @Countersign!")
    ana.command(channel, "/countersign ask")
    slack.told(ana, "Put your question after it")
    ana.command(channel, f"/countersign ask {'why ' * 300}")
    slack.told(ana, "may have 1,000 characters")

    ana.command(channel, f"/countersign run answerer {HOW_FAST}")
    (answer,) = slack.wait(lambda: answers(slack.workspace.messages(channel)))
    in_order(answer.words, HOW_FAST, "That is not in the record", "Offline", "ANS-001")
    slack.wait(
        lambda: sum(one.user == slack.workspace.bot_user for one in slack.workspace.messages(channel)) == 1
    )
    assert claude.requests == []


def test_a_file_that_comes_with_a_mention_is_fetched_once_and_answered_once(slack, start):
    channel, workspace = slack.channel, slack.workspace
    start(anthropic_api_key=None)
    comment = f"@Countersign {HOW_FAST}"
    broken = under(slack, slack.ana.upload(channel, "call.vtt", b"WEBVTT\n", comment=comment))
    other = under(slack, slack.ana.upload(channel, "sizes.csv", b"a,b\n1,2\n", comment=comment))
    broken.says("I can't read call.vtt")
    other.says("not in the record")
    slack.wait(lambda: [len(one.messages) for one in (broken, other)] == [1, 1])
    assert [call.method for call in workspace.calls].count("download") == 2


def test_under_a_ship_a_mention_either_steers_or_asks(slack, start, claude, ship_model, tmp_path):
    claude.answer = AnswerScript(claude.answer)
    start(config=configured(slack, {"path": repos.make_repo(tmp_path / "calc", PYTHON.files)}))
    thread = ship(slack)
    thread.says("Spent so far")
    slack.bo.say(slack.channel, "@Countersign who pays for storage?", thread.ts)
    slack.ana.say(slack.channel, "@Countersign keep it short", thread.ts)
    slack.told(slack.ana, "The agents will see that")
    thread.says("not in the record")
    assert (len(answers(thread.messages)), slack.bo.ephemerals) == (1, [])
