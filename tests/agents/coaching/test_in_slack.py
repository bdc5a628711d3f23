import json

from bot import transcripts
from bot.cli import terminal
from bot.cli.batch.process import Batch
from bot.cli.report import as_text
from tests.agents.coaching.sessions import (
    INTERVIEW,
    INTERVIEWED,
    SCOPE,
    TESTS,
    USERS,
    USERS_AGAIN,
    transcript,
)
from tests.support.clock import quick
from tests.support.meeting import TIMELY
from tests.support.slack.driver import in_order


def test_the_menu_changes_the_route_for_those_who_may_approve(slack, start):
    start()
    thread = slack.meeting(name="standup.vtt")
    details = thread.details(slack.guest)
    assert "Read as a stand-up meeting, so no requirements are drafted." in details.words
    slack.guest.choose(details, "Team")
    in_order(slack.guest.modal.words, "Only full members", "Read as a stand-up meeting")
    assert "Requirements" not in thread.words

    assert slack.ana.choose(thread.details(slack.ana), "Client") is None
    thread.card(TIMELY, "P1")
    assert "Read as a client meeting." in slack.ana.modal.words
    slack.ana.choose(slack.ana.modal, "Coach")
    thread.says("coach meeting")
    slack.ana.close_modal()
    assert "Concerns: none" in thread.finished().details(slack.ana).words
    slack.wait(lambda: "Requirements" not in thread.words and "Priorit" not in thread.words)


def test_two_coach_meetings_feed_the_briefing_before_the_third(clock, slack, start):
    start(config=quick())
    ana, channel = slack.ana, slack.channel
    first = slack.drop(transcript(USERS, TESTS, SCOPE, INTERVIEW), "2026-02-16.vtt", comment="mentor call")
    first.click(ana, "Approve", INTERVIEW)
    first.card(INTERVIEW, "✅")
    second = slack.drop(transcript(INTERVIEWED, USERS_AGAIN, "Thanks <!channel>."), "coaching 2026-02-23.vtt")
    in_order(second.says("raised in 2 meetings").words, "Mon 16 Feb 2026", USERS, USERS_AGAIN)
    second.click(ana, "Approve", "ACT-001 is done")
    second.card("ACT-001 is done", "✅")

    def briefings():
        return [m for m in slack.workspace.messages(channel) if "Briefing for the coach" in m.words]

    ana.command(channel, "/countersign brief lunch")
    slack.told(ana, "I expect team or client or coach or stand-up")
    ana.command(channel, "/countersign brief mentor")
    in_order(
        slack.wait(briefings)[0].words, "raised in 2 meetings", USERS, USERS_AGAIN, "Delivered", INTERVIEWED
    )

    ana.command(channel, "/countersign schedule")
    slack.wait(lambda: ana.modal)
    assert ana.submit({"Time zone": "UTC", "Meeting 1: days": ["Monday"], "Meeting 1: kind": "Coach"}) == {}
    slack.told(ana, "Briefing for the coach meeting: Mondays at 09:00")
    clock.to("2026-03-02 09:00")
    slack.wait(lambda: len(briefings()) == 2)

    ana.delete_file(first.upload)
    slack.wait(lambda: not any("any users" in m.words for m in (*briefings(), *second.messages)))
    assert len(briefings()) == 2


def test_a_terminal_names_the_kind_and_counts_within_one_command(settings, tmp_path):
    files = {"coach 2026-02-23.vtt": (USERS_AGAIN,), "coach 2026-02-16.vtt": (USERS, TESTS)}
    given = [(name, transcripts.read(transcript(*lines), asked=True)) for name, lines in files.items()]
    for out in (tmp_path / "records", None):
        later, earlier = Batch(settings, terminal.CHANNEL, out, print).process(given, "", False)
        assert json.loads(later.model_dump_json())["meeting_kind"] == "coach"
        in_order(as_text(later), "Read as a coach meeting", "raised in 2 meetings", USERS, USERS_AGAIN)
        in_order(as_text(earlier), "first time", "\n  • ", "\n  • ")
