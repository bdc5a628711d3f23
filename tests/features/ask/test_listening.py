"""Which messages the bot takes as meant for it, in its DM and in threads, and what it shows meanwhile."""

import datetime as dt
import logging
import threading
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import select

from agents.records.inquiry import Inquiry
from bot.events import dispatcher
from bot.features.ask.slack.layout import WORKING
from bot.features.meetings.slack.files import SlackFiles
from bot.settings import Budgets, Config
from bot.slack import missed_events
from bot.store import runs
from bot.store.tables import InboxRow, RecordRow
from evals.messages_api.answers import HttpError
from tests.support.meeting import vtt
from tests.support.slack.driver import Thread


@pytest.fixture
def asked(slack, database):
    """Waits until the bot has dealt with every message, and returns the inquiries by id."""

    def is_idle():
        with database.read() as session:
            return not (
                slack.workspace.unacknowledged or session.scalar(select(InboxRow).filter(InboxRow.due > 0))
            )

    def asked():
        slack.wait(is_idle)
        with database.read() as session:
            rows = session.scalars(select(RecordRow).filter_by(kind=Inquiry.kind).order_by(RecordRow.id))
            return {row.name: Inquiry.model_validate(row.body) for row in rows.unique()}

    return asked


def questions(inquiries):
    return [one.question for one in inquiries.values()]


def answered(slack, person, words):
    return slack.wait(lambda: next((m for m in person.dms if m.user != person.id and words in m.words), None))


def is_stored(database, message):
    with database.read() as session:
        return bool(session.scalar(select(InboxRow).where(InboxRow.key.endswith(message.ts))))


def test_a_dm_is_one_conversation_that_never_counts_as_a_channel(slack, start, asked, database):
    kai = slack.workspace.add_user("Kai", tz="Pacific/Kiritimati")
    start(anthropic_api_key=None)
    kai.join(slack.channel)
    slack.meeting()
    first = kai.say(kai.dm, "REQ-001")
    kai.say(kai.dm, "@Countersign mine")
    slack.bo.say(slack.bo.dm, "open")
    answer = answered(slack, kai, "60 seconds")
    kai.say(kai.dm, "Who said that?", answer.ts)
    slack.wait(lambda: len(slack.workspace.thread(kai.dm, answer.ts)) > 1)

    by_words = {one.question: (name, one) for name, one in asked().items()}
    name, inquiry = by_words["REQ-001"]
    today = dt.datetime.fromtimestamp(float(first.ts), ZoneInfo("Pacific/Kiritimati")).date()
    assert inquiry == Inquiry(question="REQ-001", by=kai.id, message=first.ts, today=today, direct=True)
    assert [by_words[words][1].follows for words in ("mine", "Who said that?", "open")] == [
        (name,),
        (name,),
        (),
    ]
    with database.read() as session:
        assert runs.all_channels(session) == list(runs.first_starters(session, [])) == [slack.channel.id]
    assert "directmessage" not in kai.open_home().words

    kai.click(answer, "Approve answer")
    answered(slack, kai, "Approved by")
    kai.command(kai.dm, "/countersign ask ACT-001")
    answered(slack, kai, "💬 ACT-001")


def test_a_dm_takes_no_meeting_no_channels_command_and_no_question_of_a_stranger(slack, bot, asked, claude):
    ana = slack.ana
    ana.say(ana.dm, "hi")
    answered(slack, ana, "Here I cover all the channels")
    ana.upload(ana.dm, "sync.vtt", vtt(), comment="Read this")
    answered(slack, ana, "drop it in a channel")
    for line in ("/standup join", "/countersign digest", "/ship a change"):
        ana.command(ana.dm, line)
    assert ["That is about one channel" in one.words for one in ana.ephemerals] == [True] * 3
    ana.shortcut(ana.dms[2], "read_transcript")
    slack.told(ana, "That needs a channel")
    ana.command(ana.dm, "/countersign messages off")
    slack.told(ana, "I send you no messages")
    assert claude.requests == []

    slack.meeting()
    calls, stranger = len(claude.requests), slack.workspace.add_user("Sol")
    stranger.say(stranger.dm, "What was decided?")
    answered(slack, stranger, "Join your team's channel")
    before = len(ana.dms)
    ana.say(ana.dm, "Thanks! :tada:")
    ana.say(ana.dm, ":+1:")
    assert (asked(), len(claude.requests)) == ({}, calls)
    assert not any("Here I cover" in one.words for one in ana.dms[before:])


def test_only_a_reply_that_names_a_record_or_repeats_an_item_is_read(slack, thread, asked, claude, database):
    calls, say = len(claude.requests), lambda words: slack.bo.say(slack.channel, words, thread.ts)
    chatter = ["Great call, all", "The export demo was fun", "I'm away from Dec 1", "See COVID-19 rules"]
    said = [*map(say, chatter), slack.bo.say(slack.channel, "REQ-001 is nice")]
    said.append(slack.ana.say(slack.channel, "So is REQ-002", said[-1].ts))
    assert (asked(), len(claude.requests)) == ({}, calls)
    assert not any(is_stored(database, message) for message in said)

    claude.answer = lambda _: HttpError(400)
    say("act-001 is Ana's")
    say("We are not going to use Postgres for the queue after all")
    (name, by_id), (_, by_line) = asked().items()
    assert (by_id.follows, by_id.about) == (("MTG-001",), ())
    assert (by_line.follows, by_line.about) == (("MTG-001", name), ("DEC-001",))
    assert not is_stored(database, (say("Lunch?"), asked())[0])


def test_a_reply_under_an_answer_follows_it_unless_it_is_for_someone_else(slack, start, asked):
    ana, channel = slack.ana, slack.channel
    start(anthropic_api_key=None)
    mention = ana.say(channel, "@Countersign open")
    for words in ("mine", "@Bo Lind look at this", ":+1:", "thanks", "@Countersign status"):
        ana.say(channel, words, mention.ts)
    inquiries = asked()
    assert questions(inquiries) == ["open", "mine", "status"]
    assert list(inquiries.values())[-1].follows == tuple(inquiries)[:2]

    ana.command(channel, "/countersign ask REQ-009")
    answer = slack.wait(
        lambda: next((m for m in slack.workspace.messages(channel) if "REQ-009" in m.words), None)
    )
    slack.bo.say(channel, "And REQ-008?", answer.ts)
    *_, (name, _), (_, follow_up) = asked().items()
    assert (follow_up.follows, follow_up.by, ana.ephemerals[1:]) == ((name,), slack.bo.id, [])


def test_talk_under_a_transcript_that_mentions_the_bot_is_no_follow_up(slack, start, asked):
    start(anthropic_api_key=None)
    meeting = slack.drop(comment="@Countersign here it is")
    slack.bo.say(slack.channel, "That was a long one", meeting.ts)
    assert asked() == {}


def test_a_question_waits_for_no_meeting_and_shows_that_it_is_working(
    slack, start, claude, script, monkeypatch
):
    start(config=Config(slots=1))
    slack.meeting()
    release, held = threading.Event(), []

    def hold(what):
        held.append(what)
        release.wait(60)

    claude.answer = lambda request: hold(request.user) or HttpError(400)
    try:
        slack.drop(vtt([("Ana Ruiz", "We must ship the importer."), ("Bo Lind", "Agreed, we must.")] * 5))
        slack.wait(lambda: held)
        monkeypatch.setattr(SlackFiles, "name", lambda *_: hold("download") or "slow.png")
        for _ in range(dispatcher.WORKERS + 1):
            slack.drop(b"\x89PNG", "slow.png")
        slack.wait(lambda: held.count("download") == dispatcher.WORKERS)

        mention = slack.ana.say(slack.channel, "@Countersign how fast must the export be?")
        thread = Thread(slack, mention.channel, mention.ts)
        thread.says(WORKING)
        slack.wait(lambda: any("how fast must" in one for one in held))
    finally:
        release.set()
    thread.says("failed")
    slack.wait(lambda: WORKING not in thread.words)


def test_an_answer_that_needs_no_model_waits_behind_no_notice(slack, start):
    start()
    mention = slack.ana.say(slack.channel, "@Countersign mine")
    Thread(slack, mention.channel, mention.ts).says("ANS-001")
    assert not [call for call in slack.workspace.calls if "Working on it" in str(call.params)]


def test_each_person_has_a_days_questions_and_a_guest_has_fewer(slack, start, asked):
    start(anthropic_api_key=None, config=Config(budgets=Budgets(questions=2, guest_questions=1)))
    for person in (slack.ana, slack.guest):
        for _ in range(3):
            person.say(slack.channel, "@Countersign mine")
    slack.bo.say(slack.channel, "@Countersign mine")
    askers = [one.by for one in asked().values()]
    assert [askers.count(one.id) for one in (slack.ana, slack.guest, slack.bo)] == [2, 1, 1]
    slack.told(slack.ana, "I answer 2 questions of yours in 24 hours")


@pytest.mark.long
def test_what_was_written_while_the_bot_was_down_is_answered_once(slack, start, asked, caplog, monkeypatch):
    caplog.set_level(logging.INFO, "bot")
    monkeypatch.setattr(missed_events, "DIRECTS", 1)

    def restart():
        start.stop()
        slack.workspace.lose_events()
        caplog.clear()
        start(anthropic_api_key=None)
        slack.wait(lambda: "Caught up" in caplog.text)
        return sorted(questions(asked()))

    restart()
    meeting = slack.meeting()
    start.stop()
    slack.ana.say(slack.ana.dm, "mine")
    slack.bo.say(slack.bo.dm, "open")
    slack.bo.say(slack.channel, "REQ-001", meeting.ts)
    assert len(restart()) == 2
    assert restart() == ["REQ-001", "mine", "open"]


@pytest.mark.long
def test_an_app_that_can_not_list_its_dms_still_catches_up_on_channels(slack, start, asked):
    slack.workspace.scopes.discard("im:read")
    start(anthropic_api_key=None)
    start.stop()
    slack.ana.say(slack.channel, "@Countersign mine")
    slack.workspace.lose_events()
    start(anthropic_api_key=None)
    assert questions(slack.wait(asked)) == ["mine"]
