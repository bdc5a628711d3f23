"""Far from Slack's servers, every request is still acknowledged, and every modal still opens."""

from concurrent.futures import ThreadPoolExecutor

from bot.local import Pace
from bot.slack.submissions import STILL_SAVING
from tests.support.meeting import MIGRATION, TIMELY
from tests.support.slack.before_recaps import predate_recaps

FAR = Pace(latency=1.1)
"""Three calls in a row take longer than Slack waits, and so do two and the opening of a modal."""


def newcomers(slack, count, **how):
    """People whom the bot has yet to look up."""
    people = [slack.workspace.add_user(f"Person {n}", **how) for n in range(count)]
    for person in people:
        person.join(slack.channel)
    slack.wait(lambda: not slack.workspace.unacknowledged)
    return people


def test_nothing_waits_for_slow_calls_to_be_acknowledged_or_opened(slack, thread, database):
    predate_recaps(database)  # So that Home has cards too.
    thread.says("Open questions")
    channel, card = slack.channel, thread.says(TIMELY)
    asker, scheduler, setter, trier, reporter, editor, at_home, joiner, approver = newcomers(slack, 9)
    guest, home = slack.guest, at_home.open_home()
    slack.workspace.api.pace = FAR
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
        lambda: slack.bo.shortcut(thread.upload, "log_decision"),
        lambda: slack.ana.command(channel, "/countersign status"),
        lambda: guest.command(channel, "/countersign schedule"),
    )
    with ThreadPoolExecutor(len(requests)) as pool:
        assert list(pool.map(lambda send: send(), requests)) == [None] * len(requests)
    for person in (scheduler, setter, trier, reporter, editor, at_home):
        slack.wait(lambda person=person: person.modal and person.modal.fields, 20)
    slack.wait(lambda: guest.modal and "Only full members" in guest.modal.words, 20)
    assert guest.modal.fields == {}
    slack.workspace.api.pace = Pace()
    slack.told(asker, "It will be in this channel")
    slack.told(joiner, "You have started a stand-up")
    slack.told(slack.ana, "MTG-001")
    thread.card(MIGRATION, "Approved")
    assert {call.outcome for call in slack.calls("views.open")} == {"ok"}
    assert scheduler.submit({"Time zone": "Lisbon"}) == {}
    slack.told(scheduler, "Saved, in Europe/Lisbon time")


def test_a_slow_form_is_acknowledged_saved_once_and_then_says_how_it_ended(slack, thread):
    ana, bo = slack.ana, slack.bo
    ana.command(slack.channel, "/countersign schedule")
    bo.command(slack.channel, "/countersign schedule")
    slack.wait(lambda: all(one.modal and one.modal.fields for one in (ana, bo)))
    newcomers(slack, 1)  # The bot must ask again who is in the channel.
    slack.workspace.api.pace = Pace(latency=3.2)

    def save(person, zone):
        return [person.submit({"Time zone": zone}) for _ in range(2)]

    with ThreadPoolExecutor(2) as pool:
        answers = [one for both in pool.map(save, (ana, bo), ("Lisbon", "Atlantis")) for one in both]
    assert [list(one.values()) for one in answers] == [[STILL_SAVING]] * 4
    slack.workspace.api.pace = Pace()
    slack.wait(lambda: "Saved" in ana.modal.words and "Not saved. Time zone:" in bo.modal.words)
    slack.told(ana, "Saved, in Europe/Lisbon time")
    assert bo.submit({"Time zone": "Paris"}) == {}
    assert len(ana.ephemerals) == 1
