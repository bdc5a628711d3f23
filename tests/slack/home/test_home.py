"""Home, as people use it."""

import datetime as dt
import time

from sqlalchemy import select, update

from agents.records import Person
from agents.records.minutes import Action
from bot.settings import Config
from bot.store.tables import CallRow, RecordRow, RunRow, StepRow
from evals.messages_api import HttpError
from tests.support.history import History, configured
from tests.support.meeting import AUDITED, MIGRATION, POSTGRES, TIMELY
from tests.support.slack.before_recaps import predate_recaps
from tests.support.slack.driver import in_order

GONE = "no longer in, so nothing was done"


def top(slack, person, words):
    """Waits for these words above the Refresh button, and gives that Home."""
    __tracebackhide__ = True
    return slack.wait(lambda: (home := person.home) and words in home.words.partition("As of ")[0] and home)


def press(person, button, near, on=None):
    assert person.click(on or person.home, button, near=near) is None


def test_a_meeting_from_before_recaps_is_reviewed_and_its_action_done_from_home(slack, thread, database):
    predate_recaps(database)
    thread.says("Open questions")
    ana, bo = slack.ana, slack.bo
    old, bos = ana.open_home(), bo.open_home()
    in_order(old.words, "Your review queue (5)", "MTG-001", "5 waiting, for under an hour", "3 to review")
    assert old.card(POSTGRES).endswith(thread.card(POSTGRES).partition(POSTGRES)[2])
    assert old.links
    assert "kaleidoscope" not in old.words

    for _ in range(2):
        press(ana, "Approve", MIGRATION, old)
    assert "Your review queue (4)" in top(slack, ana, "ACT-001 is approved").words
    thread.card(MIGRATION, "Approved by @Ana Ruiz")
    press(bo, "Reject", MIGRATION, bos)
    top(slack, bo, "ACT-001 was approved by @Ana Ruiz just before your click")
    slack.told(ana, "too late")

    press(ana, "Edit", TIMELY)
    assert ana.submit({"Statement": "Exports take 30 seconds."}) == {}
    assert "Exports take 30 seconds." in top(slack, ana, "Your edit is saved").words
    press(bo, "Approve", TIMELY, bos)
    top(slack, bo, "has changed since that card was drawn")
    assert "Approved" not in thread.card("Exports take 30 seconds.")

    press(ana, "Reject", AUDITED)
    press(ana, "Add a reason", None, top(slack, ana, "is rejected"))
    assert ana.submit({"Why was it rejected?": "We have no such log."}) == {}
    top(slack, ana, "Your reason is saved")
    thread.card(AUDITED, "We have no such log.")

    bos = bo.open_home()
    assert "Your actions (1)" in bos.words
    assert "Done" not in ana.home.buttons
    thread.click(slack.guest, "Done", MIGRATION)
    slack.told(slack.guest, "Only its owner")
    for _ in range(2):
        press(bo, "Done", MIGRATION, bos)
    assert "Actions: 1 done" in top(slack, bo, "ACT-001 is done").words
    thread.card("ACT-001 is done", "Approved by @Bo Lind")
    press(bo, "Undo", MIGRATION)
    assert "Your actions (1)" in top(slack, bo, "Done is taken back from ACT-001").words
    assert "CLS-002" not in thread.words

    slack.workspace.add_user("Cy").join(slack.channel)
    slack.wait(lambda: not slack.workspace.unacknowledged)
    slack.workspace.fail("conversations.info", 500)
    press(ana, "Approve", POSTGRES)
    in_order(top(slack, ana, "could not draw Home").words, "Your click was saved", "could not")
    press(ana, "Refresh", None)
    slack.wait(lambda: "Decisions: 1 approved" in ana.home.words)


def test_home_shows_and_does_only_what_a_persons_channels_could(slack, start, database):
    workspace, ana, bo, guest = slack.workspace, slack.ana, slack.bo, slack.guest
    cy, nobody = workspace.add_user("Cy"), workspace.add_user("Nobody")
    outsider = workspace.add_user("Olu", outsider=True)
    leads = workspace.add_channel("leads", private=True, members=[ana, bo])
    staff = workspace.add_channel("staff", members=[cy])
    shared = workspace.add_channel("client", shared=True, members=[ana, outsider])
    other = workspace.add_channel("other", members=[ana])
    past = History(database, leads.id, ana.id)

    def action(meeting, text, owner):
        return past.add(meeting, Action(text=text, owner=Person(name="X", user=owner.id)), "minutes")

    secret, ours = past.meeting("Takeover"), past.meeting("Ours", slack.channel.id)
    past.requirement(secret, "Zeppelin draft.", state="open")
    for person in (cy, guest, outsider, nobody):
        action(secret, "Count the airships.", person)
    action(ours, "Send the logo.", guest)
    past.requirement(ours, "Our draft.", state="open")
    past.requirement(past.meeting("Theirs", shared.id), "Shared.")
    past.requirement(past.meeting("Elsewhere", other.id), "Another project's.")
    past.ship(past.requirement(secret, "Blimps."), 7)
    with database.write() as session:
        session.execute(update(RecordRow).filter_by(state="open", gate=True).values(waits_since=time.time()))
        for channel, usd in ((leads, 1), (slack.channel, 2), (other, 4)):
            step = session.scalar(select(StepRow).join(RunRow).filter_by(channel=channel.id))
            session.add(CallRow(run_id=step.run_id, step_id=step.id, model="m", usd=usd, settled=True))
    predate_recaps(database)
    channels = [slack.channel.id, leads.id, staff.id, shared.id]
    start(config=Config(projects={"app": {"channels": channels, "share_private": [leads.id]}}))

    in_order(
        ana.open_home().words, "Zeppelin draft", "Running ships (1)", "acme/api#7", "$7.00 of today's $50"
    )
    home = cy.open_home()
    in_order(home.words, "Count the airships", "Requirements: 2 approved", "$3.00 of")
    assert [word for word in ("draft.", "Takeover", "ships (", "to review") if word in home.words] == []
    press(cy, "Done", "airships")
    top(slack, cy, "ACT-001 is done")

    home = guest.open_home()
    in_order(home.words, "Send the logo", "Requirements: 1 to review\n", "Actions: 1 open\n", "$2.00 of")
    assert (home.buttons, "airships" in home.words) == (["Refresh", "Accept", "Not mine", "Done"], False)
    press(guest, "Done", "logo")
    press(guest, "Undo", "logo", top(slack, guest, "is done"))
    top(slack, guest, "taken back")
    home = outsider.open_home()
    in_order(home.words, "No open action", "Requirements: 1 approved\n", "$0.00 of")
    assert (home.buttons, "Actions:" in home.words) == (["Refresh"], False)
    home = nobody.open_home()
    assert (home.words.startswith("How it works"), home.buttons) == (True, [])

    old, cys = bo.open_home(), cy.home
    press(bo, "Edit", "Zeppelin")
    bo.leave(leads)
    cy.leave(staff)
    slack.wait(lambda: "Zeppelin" not in bo.home.words and cy.home.words.startswith("How it works"))
    assert GONE in bo.submit({"Statement": "Mine now."})["Statement"]
    bo.close_modal()
    for button in ("Show context", "Approve"):
        bo.open_home()
        press(bo, button, "Zeppelin", old)
        assert ("Zeppelin" in top(slack, bo, GONE).words, bo.modal) == (False, None)
    press(cy, "Undo", "airships", cys)
    assert "airships" not in top(slack, cy, GONE).words
    assert "Zeppelin draft" in ana.open_home().words


def test_a_crowded_home_fits_and_says_what_is_left_out(slack, start, database):
    ana, past, today = (
        slack.ana,
        History(database, slack.channel.id, slack.ana.id),
        dt.datetime.now(dt.UTC).date(),
    )
    for number in range(12):
        meeting = past.meeting(f"Sync {number} <!channel>")
        names = [past.requirement(meeting, f"Draft {number}.{n}", state="open") for n in range(4)]
        due = today + dt.timedelta(8 - number)
        past.add(
            meeting, Action(text=f"Job {number}.", owner=Person(name="A", user=ana.id), due=due), "minutes"
        )
        with database.write() as session:
            since = time.time() - (number + 1.5) * 86_400
            session.execute(update(RecordRow).where(RecordRow.name.in_(names)).values(waits_since=since))
    predate_recaps(database)
    start(config=configured(slack.channel.id, jira=None, repositories=()))
    home = ana.open_home()
    shown = home.buttons.count("Approve")
    assert (95 < len(home.blocks) <= 100, shown >= 12) == (True, True)
    in_order(
        home.words, "queue (48)", "Sync 11 <!channel>", "for 12 days", "Draft 11.3", "Sync 10", "Draft 10.0"
    )
    in_order(home.words, f"No room here for {48 - shown} more", "and 8 in 2 other threads")
    in_order(home.words, "Your actions (12)", "Job 11.", "was due", "Job 2.", "2 more, due later")


def test_an_approver_starts_and_retries_from_home_and_others_get_no_queue(slack, start, script):
    project = {"channels": [slack.channel.id], "approvers": [slack.ana.id]}
    start(config=Config.model_validate({"projects": {"app": project}}))
    script.first["MinutesReply"] = [HttpError(400)]
    thread = slack.drop(by=slack.guest)
    thread.says("Press Start")
    assert slack.bo.open_home().buttons == ["Refresh"]
    press(slack.ana, "Start", None, slack.ana.open_home())
    top(slack, slack.ana, "Started")
    thread.says("Minutes failed")
    press(slack.ana, "Retry", "Minutes failed", slack.ana.open_home())
    top(slack, slack.ana, "running again")
    thread.card(POSTGRES)


def test_offline_is_said_once_for_a_threads_cards(slack, start, database):
    start(anthropic_api_key=None)
    thread = slack.meeting()
    predate_recaps(database)
    thread.says("Decisions")
    home = slack.ana.open_home()
    queue = home.words.partition("Your actions")[0]
    assert home.buttons.count("Approve") > 1
    in_order(queue, "MTG-001", "Offline", "Approve")
    assert queue.count("Offline") == 1
