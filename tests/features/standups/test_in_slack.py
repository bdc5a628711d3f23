from contextlib import closing

from agents.records import Person
from agents.records.minutes import Action
from bot.features.standups.routine import Routine
from bot.store.database import Database
from tests.support.clock import let_finish, quick, second_scheduler
from tests.support.history import History
from tests.support.slack.office import in_order

DONE, NEXT, BLOCKED = Routine(zone="UTC").questions.values()


def says(office, person, line, words):
    __tracebackhide__ = True
    assert person.command(office.channel, f"/standup {line}") is None
    return office.wait(lambda: person.ephemerals and words in person.ephemerals[-1].words, 10)


def dm(office, person, words):
    __tracebackhide__ = True
    return office.wait(lambda: next((m for m in reversed(person.dms) if words in m.words), None), 20)


def form(office, person):
    return office.wait(lambda: person.modal and person.modal.fields, 10)


def summaries(office):
    return [m for m in office.workspace.messages(office.channel) if m.words.startswith("Stand-up, ")]


def summary(office, day, words=""):
    __tracebackhide__ = True
    return office.wait(
        lambda: next((m for m in summaries(office) if day in m.text and words in m.words), None), 20
    )


def test_two_days_in_two_zones_with_a_restart_and_two_schedulers(office, start, settings, clock):
    ana, bo, gil, channel = office.ana, office.bo, office.guest, office.channel
    cleo = office.workspace.add_user("Cleo Park", tz="America/New_York")
    cleo.join(channel)
    with closing(Database(settings.bot_database)) as database:
        past = History(database, channel.id, ana.id)
        for person, text in ((ana, "Write the migration."), (bo, "Order the cake.")):
            past.add(past.meeting(), Action(text=text, owner=Person(name="x", user=person.id)), "minutes")
    start(config=quick(poll_seconds=1))
    says(office, ana, "", "I will next ask you on Mon 2 Mar 2026 at 09:00")
    says(office, bo, "join", "You have joined.")
    says(office, gil, "", "You have joined.")
    office.workspace.fail("chat.postMessage", "drop_after")

    with second_scheduler(office, settings):
        clock.to("2026-03-02 09:00")
        asked = dm(office, ana, "Answer the stand-up of Mon 2 Mar 2026 in #product")
        dm(office, bo, "Answer the stand-up"), dm(office, gil, "Answer the stand-up")
        let_finish(office, settings)
        office.workspace.fail("conversations.info", 500, times=50)
        ana.click(asked, "Answer")
        assert form(office, ana)[NEXT] == "• ACT-001 Write the migration."
        assert "at least one" in ana.submit({NEXT: ""})[DONE]
        assert ana.submit({DONE: "Fixed <!channel> *exports*.", BLOCKED: "No access to staging"}) == {}
        office.workspace.recover()
        dm(office, ana, "You have answered")
        gil.click(dm(office, gil, "Answer the stand-up"), "Skip today")
        dm(office, gil, "You have skipped")
        bo.click(dm(office, bo, "Answer the stand-up"), "Answer")
        assert "cake" in form(office, bo)[NEXT]
        bo.close_modal()

        clock.to("2026-03-02 10:02")
        dm(office, bo, "A reminder")
        start(config=quick(poll_seconds=1))
        assert summaries(office) == []
        clock.to("2026-03-02 11:00")
        monday = summary(office, "Mon 2", "Claude's overview")
        in_order(monday.words, "Claude's overview", "No access to staging", "Fixed <!channel> *exports*.")
        in_order(monday.words, "No answer yet: Bo Lind", "Skipped: Gil Guest")
        assert monday.pings == [] and "cake" not in monday.words

        gil.click(monday, "Clear")
        office.told(gil, "Only Ana Ruiz, or someone who may approve here")
        ana.click(monday, "Reject")
        bo.click(summary(office, "Mon 2", "Rejected"), "Add or edit mine")
        form(office, bo)
        assert bo.submit({NEXT: "Imports.", BLOCKED: "none"}) == {}
        assert "No answer yet" not in summary(office, "Mon 2", "Imports.").words
        office.told(bo, "Your answer is in the summary of Mon 2 Mar")

        says(office, cleo, "", "I will next ask you on Mon 2 Mar 2026 at 09:00, your time")
        clock.to("2026-03-02 09:00", "America/New_York")
        dm(office, cleo, "posted on Tue 3 Mar 2026 at 06:00, your time")
        cleo.command(channel, "/standup")
        form(office, cleo)
        assert cleo.submit({DONE: "Billing."}) == {}
        bo.leave(channel)
        office.workspace.deactivate(gil)
        says(office, ana, "away until Thursday", "back on Thu 5 Mar 2026")
        clock.to("2026-03-03 11:00")
        tuesday = summary(office, "Tue 3")
        in_order(tuesday.words, "Ana Ruiz, since Mon 2 Mar 2026: No access", "Billing.", "Away: Ana Ruiz")
        cleo.click(tuesday, "Clear")
        ana.click(summary(office, "Tue 3", "Cleared by Cleo Park"), "Still blocked")
        summary(office, "Tue 3", "🚧 Ana Ruiz")
        ana.command(channel, "/countersign why STU-002")
        office.told(ana, "Stand-up, Tue 3 Mar 2026")

    assert [len(person.dms) for person in (ana, bo, gil, cleo)] == [1, 2, 1, 1]
    assert len(summaries(office)) == 2


def test_settings_going_away_and_leaving(office, start, clock):
    ana, bo, gil, channel = office.ana, office.bo, office.guest, office.channel
    start(config=quick(poll_seconds=1))
    says(office, gil, "", "no stand-up yet")
    says(office, gil, "settings", "Only full members")
    says(office, bo, "skip", "You are not in this stand-up")
    says(office, bo, "fixed the export", "so nothing was posted")

    ana.command(channel, "/standup settings")
    assert "I don't know that zone" in ana.submit({"Time zone": "Mars"})["Time zone"]
    assert (
        "room for 5" in ana.submit({"Time zone": "lisbon", "More questions": "Why?\n" * 6})["More questions"]
    )
    changes = {"Time zone": "lisbon", "More questions": "Lunch?", "Question on what is done": ""}
    assert ana.submit(changes | {"Ask each person at their own": "06:30", "Summary: time": "12:00"}) == {}
    office.told(ana, "weekdays at 12:00, Europe/Lisbon time")

    says(office, bo, "", "I will next ask you in a moment")
    bo.click(dm(office, bo, "Answer the stand-up"), "I'm away")
    assert "can't tell which day" in bo.submit({"When are you back?": "soon"})["When are you back?"]
    assert bo.submit({"When are you back?": "in two weeks"}) == {}
    says(office, ana, "status", "In it: Bo Lind (back Mon 16 Mar 2026)")
    bo.click(dm(office, bo, "Until Mon 16 Mar 2026, you are away"), "I'm back")
    bo.click(dm(office, bo, "Answer the stand-up"), "Answer")
    assert list(form(office, bo)) == [NEXT, "Lunch?", BLOCKED]

    bo.leave(channel)
    office.wait(lambda: not office.workspace.unacknowledged)
    assert "not in this stand-up" in bo.submit({"Lunch?": "Soup."})[NEXT]
    says(office, gil, "", "You have joined")
    dm(office, gil, "Answer the stand-up")
    says(office, gil, "leave", "You have left")
    assert dm(office, gil, "You have left").buttons == []
    assert (len(bo.dms), ana.dms) == (1, [])
