import datetime as dt

from agents.text import day
from tests.support.meeting import MIGRATION


def test_done_is_dated_today_on_its_actions_card_and_in_why(slack, bot):
    thread, ana = slack.meeting(name="sync 2026-03-04.vtt"), slack.ana
    thread.click(ana, "Approve", MIGRATION)
    thread.approved(MIGRATION)
    thread.click(ana, "Done", MIGRATION)
    today = day(dt.datetime.now(dt.UTC).date())
    assert "4 Mar 2026" in thread.messages[0].words
    thread.card(MIGRATION, "Done.")
    ana.click(thread.recap, thread.recap.menu("Write the migration")[-1], near="Write the migration")
    assert f"Closed by CLS-001 ({today})" in ana.modal.words
    ana.close_modal()
    ana.command(slack.channel, "/countersign why ACT-001")
    assert f"Done on {today}" in slack.told(ana, "Why ACT-001").words
