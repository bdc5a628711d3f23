"""Far from Slack's servers, every request is still acknowledged, and every modal still opens."""

from concurrent.futures import ThreadPoolExecutor

from bot.local import Pace
from bot.slack.submissions import STILL_SAVING
from tests.support.meeting import MIGRATION, TIMELY

FAR = Pace(latency=1.1)
"""Three calls in a row take longer than Slack waits, and so do two and the opening of a modal."""


def newcomers(office, count, **how):
    """People whom the bot has yet to look up."""
    people = [office.workspace.add_user(f"Person {n}", **how) for n in range(count)]
    for person in people:
        person.join(office.channel)
    office.wait(lambda: not office.workspace.unacknowledged)
    return people


def test_nothing_waits_for_slow_calls_to_be_acknowledged_or_opened(office, thread):
    channel, card = office.channel, thread.says(TIMELY)
    asker, scheduler, setter, trier, reporter, editor, at_home, joiner, approver = newcomers(office, 9)
    guest, home = office.guest, at_home.open_home()
    office.workspace.api.pace = FAR
    requests = (
        lambda: asker.command(channel, "/countersign digest"),
        lambda: scheduler.command(channel, "/countersign schedule"),
        lambda: setter.command(channel, "/standup settings"),
        lambda: trier.command(channel, "/countersign run"),
        lambda: reporter.shortcut(card, "report_bug"),
        lambda: editor.click(card, "Edit", TIMELY),
        lambda: at_home.click(home, "Edit", TIMELY),
        lambda: joiner.command(channel, "/standup"),
        lambda: approver.click(thread.says(MIGRATION), "Approve", MIGRATION),
        lambda: office.bo.shortcut(thread.upload, "log_decision"),
        lambda: office.ana.command(channel, "/countersign status"),
        lambda: guest.command(channel, "/countersign schedule"),
    )
    with ThreadPoolExecutor(len(requests)) as pool:
        assert list(pool.map(lambda send: send(), requests)) == [None] * len(requests)
    for person in (scheduler, setter, trier, reporter, editor, at_home):
        office.wait(lambda person=person: person.modal and person.modal.fields, 20)
    office.wait(lambda: guest.modal and "Only full members" in guest.modal.words, 20)
    assert guest.modal.fields == {}
    office.workspace.api.pace = Pace()
    office.told(asker, "It will be in this channel")
    office.told(joiner, "You have started a stand-up")
    office.told(office.ana, "MTG-001")
    thread.card(MIGRATION, "Approved")
    assert {call.outcome for call in office.calls("views.open")} == {"ok"}
    assert scheduler.submit({"Time zone": "Lisbon"}) == {}
    office.told(scheduler, "Saved, in Europe/Lisbon time")


def test_a_slow_form_is_acknowledged_saved_once_and_then_says_how_it_ended(office, thread):
    ana, bo = office.ana, office.bo
    ana.command(office.channel, "/countersign schedule")
    bo.command(office.channel, "/countersign schedule")
    office.wait(lambda: all(one.modal and one.modal.fields for one in (ana, bo)))
    newcomers(office, 1)  # The bot must ask again who is in the channel.
    office.workspace.api.pace = Pace(latency=3.2)

    def save(person, zone):
        return [person.submit({"Time zone": zone}) for _ in range(2)]

    with ThreadPoolExecutor(2) as pool:
        answers = [one for both in pool.map(save, (ana, bo), ("Lisbon", "Atlantis")) for one in both]
    assert [list(one.values()) for one in answers] == [[STILL_SAVING]] * 4
    office.workspace.api.pace = Pace()
    office.wait(lambda: "Saved" in ana.modal.words and "Not saved. Time zone:" in bo.modal.words)
    office.told(ana, "Saved, in Europe/Lisbon time")
    assert bo.submit({"Time zone": "Paris"}) == {}
    assert len(ana.ephemerals) == 1
