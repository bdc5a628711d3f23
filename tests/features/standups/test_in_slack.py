from contextlib import closing

from agents.records import Person
from agents.records.minutes import Action
from bot.features.standups.routine import Routine
from bot.store.database import Database
from tests.support.clock import let_finish, quick, second_scheduler
from tests.support.history import History
from tests.support.slack.driver import in_order

DONE, NEXT, BLOCKED = Routine(zone="UTC").questions.values()


def says(slack, person, line, words):
    __tracebackhide__ = True
    assert person.command(slack.channel, f"/standup {line}") is None
    return slack.wait(lambda: person.ephemerals and words in person.ephemerals[-1].words, 10)


def dm(slack, person, words):
    __tracebackhide__ = True
    return slack.wait(lambda: next((m for m in reversed(person.dms) if words in m.words), None), 20)


def form(slack, person):
    return slack.wait(lambda: person.modal and person.modal.fields, 10)


def summaries(slack):
    return [m for m in slack.workspace.messages(slack.channel) if m.words.startswith("Stand-up, ")]


def summary(slack, day, words=""):
    __tracebackhide__ = True
    return slack.wait(
        lambda: next((m for m in summaries(slack) if day in m.text and words in m.words), None), 20
    )


def test_two_days_in_two_zones_with_a_restart_and_two_schedulers(slack, start, settings, clock):
    ana, bo, gil, channel = slack.ana, slack.bo, slack.guest, slack.channel
    cleo = slack.workspace.add_user("Cleo Park", tz="America/New_York")
    cleo.join(channel)
    with closing(Database(settings.bot_database)) as database:
        past = History(database, channel.id, ana.id)
        for person, text in ((ana, "Write the migration."), (bo, "Order the cake.")):
            past.add(past.meeting(), Action(text=text, owner=Person(name="x", user=person.id)), "minutes")
    start(config=quick(poll_seconds=1))
    says(slack, ana, "", "I will next ask you on Mon 2 Mar 2026 at 09:00")
    says(slack, bo, "join", "You have joined.")
    says(slack, gil, "", "You have joined.")
    slack.workspace.fail("chat.postMessage", "drop_after")

    with second_scheduler(slack, settings):
        clock.to("2026-03-02 09:00")
        asked = dm(slack, ana, "Answer the stand-up of Mon 2 Mar 2026 in #product")
        dm(slack, bo, "Answer the stand-up"), dm(slack, gil, "Answer the stand-up")
        let_finish(slack, settings)
        slack.workspace.fail("conversations.info", 500, times=50)
        ana.click(asked, "Answer")
        assert form(slack, ana)[NEXT] == "• ACT-001 Write the migration."
        assert "at least one" in ana.submit({NEXT: ""})[DONE]
        assert ana.submit({DONE: "Fixed <!channel> *exports*.", BLOCKED: "No access to staging"}) == {}
        slack.workspace.recover()
        dm(slack, ana, "You have answered")
        gil.click(dm(slack, gil, "Answer the stand-up"), "Skip today")
        dm(slack, gil, "You have skipped")
        bo.click(dm(slack, bo, "Answer the stand-up"), "Answer")
        assert "cake" in form(slack, bo)[NEXT]
        bo.close_modal()

        clock.to("2026-03-02 10:02")
        dm(slack, bo, "A reminder")
        start(config=quick(poll_seconds=1))
        assert summaries(slack) == []
        clock.to("2026-03-02 11:00")
        monday = summary(slack, "Mon 2", "Claude's overview")
        in_order(monday.words, "Claude's overview", "No access to staging", "Fixed <!channel> *exports*.")
        in_order(monday.words, "No answer yet: Bo Lind", "Skipped: Gil Guest")
        assert monday.pings == [] and "cake" not in monday.words

        gil.click(monday, "Clear")
        slack.told(gil, "Only Ana Ruiz, or someone who may approve here")
        ana.click(monday, "Reject")
        bo.click(summary(slack, "Mon 2", "Rejected"), "Add or edit mine")
        form(slack, bo)
        assert bo.submit({NEXT: "Imports.", BLOCKED: "none"}) == {}
        assert "No answer yet" not in summary(slack, "Mon 2", "Imports.").words
        slack.told(bo, "Your answer is in the summary of Mon 2 Mar")

        says(slack, cleo, "", "I will next ask you on Mon 2 Mar 2026 at 09:00, your time")
        clock.to("2026-03-02 09:00", "America/New_York")
        dm(slack, cleo, "posted on Tue 3 Mar 2026 at 06:00, your time")
        cleo.command(channel, "/standup")
        form(slack, cleo)
        assert cleo.submit({DONE: "Billing."}) == {}
        bo.leave(channel)
        slack.workspace.deactivate(gil)
        says(slack, ana, "away until Thursday", "back on Thu 5 Mar 2026")
        clock.to("2026-03-03 11:00")
        tuesday = summary(slack, "Tue 3")
        in_order(tuesday.words, "Ana Ruiz, since Mon 2 Mar 2026: No access", "Billing.", "Away: Ana Ruiz")
        cleo.click(tuesday, "Clear")
        ana.click(summary(slack, "Tue 3", "Cleared by Cleo Park"), "Still blocked")
        summary(slack, "Tue 3", "🚧 Ana Ruiz")
        ana.command(channel, "/countersign why STU-002")
        slack.told(ana, "Stand-up, Tue 3 Mar 2026")

    assert [len(person.dms) for person in (ana, bo, gil, cleo)] == [1, 2, 1, 1]
    assert len(summaries(slack)) == 2


def test_settings_going_away_and_leaving(slack, start, clock):
    ana, bo, gil, channel = slack.ana, slack.bo, slack.guest, slack.channel
    start(config=quick(poll_seconds=1))
    says(slack, gil, "", "no stand-up yet")
    says(slack, gil, "settings", "Only full members")
    says(slack, bo, "skip", "You are not in this stand-up")
    says(slack, bo, "fixed the export", "so nothing was posted")

    ana.command(channel, "/standup settings")
    assert "I don't know that zone" in ana.submit({"Time zone": "Mars"})["Time zone"]
    assert (
        "room for 5" in ana.submit({"Time zone": "lisbon", "More questions": "Why?\n" * 6})["More questions"]
    )
    changes = {"Time zone": "lisbon", "More questions": "Lunch?", "Question on what is done": ""}
    assert ana.submit(changes | {"Ask each person at their own": "06:30", "Summary: time": "12:00"}) == {}
    slack.told(ana, "weekdays at 12:00, Europe/Lisbon time")

    says(slack, bo, "", "I will next ask you in a moment")
    bo.click(dm(slack, bo, "Answer the stand-up"), "I'm away")
    assert "can't tell which day" in bo.submit({"When are you back?": "soon"})["When are you back?"]
    assert bo.submit({"When are you back?": "in two weeks"}) == {}
    says(slack, ana, "status", "In it: Bo Lind (back Mon 16 Mar 2026)")
    bo.click(dm(slack, bo, "Until Mon 16 Mar 2026, you are away"), "I'm back")
    bo.click(dm(slack, bo, "Answer the stand-up"), "Answer")
    assert list(form(slack, bo)) == [NEXT, "Lunch?", BLOCKED]

    bo.leave(channel)
    slack.wait(lambda: not slack.workspace.unacknowledged)
    assert "not in this stand-up" in bo.submit({"Lunch?": "Soup."})[NEXT]
    says(slack, gil, "", "You have joined")
    dm(slack, gil, "Answer the stand-up")
    says(slack, gil, "leave", "You have left")
    assert dm(slack, gil, "You have left").buttons == []
    assert (len(bo.dms), ana.dms) == (1, [])
