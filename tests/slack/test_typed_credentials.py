"""A credential in a logged thread, a question, pasted text or a stand-up is masked, and its author told."""

from contextlib import closing

from sqlalchemy import select

from bot.store.database import Database
from bot.store.tables import RecordRow, TranscriptRow, TurnRow
from tests.support.meeting import claim
from tests.support.questions import AnswerScript
from tests.support.slack.driver import Thread

TOKEN = "ghp_" + "q7Zk2" * 8


def test_nothing_keeps_it_and_whoever_typed_it_is_told(slack, bot, claude, script, settings):
    ana, bo, channel, workspace = slack.ana, slack.bo, slack.channel, slack.workspace
    reply, found = script.reply, {"decisions": [claim("Deploy with the token.", 2, architectural=False)]}
    script.reply = lambda request: found if request.title == "ThreadReply" else reply(request)
    claude.answer = AnswerScript(script)

    def told(person, where):
        return slack.wait(lambda: [dm for dm in person.dms if "Rotate" in dm.words and where in dm.words])

    root = ana.say(channel, "How do we deploy?")
    said = bo.say(channel, f"We deploy with {TOKEN} from now on.", root.ts)
    for message in (said, root):
        ana.shortcut(message, "log_decision")
    thread = Thread(slack, root.channel, root.ts)
    thread.card("DEC-001", "We deploy with [secret]")
    thread.says("THR-002")
    told(bo, "your message")

    ana.command(channel, f"/countersign ask Is {TOKEN} still in use?")
    ana.command(channel, f"/countersign run priority_classifier Ana: Exports must use {TOKEN}.")
    slack.wait(lambda: len(told(ana, "/countersign command")) == 2)
    bo.command(channel, "/standup")
    slack.told(bo, "You have started")
    bo.command(channel, "/standup")
    slack.wait(lambda: bo.modal and bo.modal.fields)
    assert bo.submit({"Is anything in your way?": f"{TOKEN} has expired"}) == {}
    told(bo, "Stand-up")
    slack.wait(lambda: any("ANS-001" in message.words for message in workspace.messages(channel)))
    slack.wait(lambda: any(request.title == "PriorityReply" for request in claude.requests))

    with closing(Database(settings.bot_database)) as database, database.read() as session:
        stored = [
            str(session.scalars(select(one)).all())
            for one in (TranscriptRow.body, RecordRow.body, TurnRow.answers)
        ]
    assert [("[secret]" in text, TOKEN in text) for text in stored] == [(True, False)] * 3
    assert TOKEN not in str([call.params for call in workspace.calls])
    assert not any(TOKEN in request.user for request in claude.requests)
    assert len(told(bo, "your message")) == 1
