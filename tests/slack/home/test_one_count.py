"""Everything that counts what waits gives the same number."""

from tests.support.meeting import AUDITED, POSTGRES, weighed
from tests.support.monitored_worker import figure


def test_home_the_digest_the_status_and_the_metrics_count_only_key_gates(slack, start, script):
    ana, channel = slack.ana, slack.channel
    script.requirements[1] = weighed(AUDITED, 5, weight="minor", type="functional")
    address = start().split()[-1]
    thread = slack.meeting()

    def everything_counts(requirements, decisions, actions):
        total = requirements + decisions + actions
        home = ana.open_home().words
        assert f"Your review queue ({total})" in home and f"{total} waiting" in home
        assert f"Requirements: {requirements} to review" in home and f"Actions: {actions} to review" in home
        assert ("Decisions: 1 to review" in home) == bool(decisions)
        assert figure(address, "open_gates") == total
        ana.command(channel, "/countersign status")
        slack.told(ana, f"Review {total} cards")
        ana.command(channel, "/countersign digest")
        slack.wait(
            lambda: any(f"{total} cards waiting" in m.words for m in slack.workspace.messages(channel))
        )

    everything_counts(2, 1, 1)
    ana.click(thread.recap, "Skip", near=POSTGRES)
    thread.says("Skipped")
    everything_counts(2, 0, 1)


def test_home_sends_a_lead_to_a_meetings_recap_in_one_line(slack, thread):
    home = slack.ana.open_home()
    assert "MTG-001" in home.words and "5 waiting" in home.words
    assert (POSTGRES in home.words, home.buttons) == (False, ["Refresh"])
    assert any(thread.recap.ts.replace(".", "") in link for link in home.links)
