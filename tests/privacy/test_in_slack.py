"""A private and a public channel in one project, as their members see them."""

import pytest

from bot.settings import Config
from tests.support.meeting import vtt
from tests.support.memory import MIGRATE, POSTGRES, REDIS
from tests.support.slack.before_recaps import predate_recaps
from tests.support.threads import among


@pytest.mark.parametrize("cards_on_home", [False, True], ids=["recap", "before recaps"])
def test_a_channel_that_is_made_private_leaves_why_the_digest_home_and_cards(
    slack, start, script, database, cards_on_home
):
    workspace, ana, bo = slack.workspace, slack.ana, slack.bo
    leads = workspace.add_channel("leads", members=[ana])
    staff = workspace.add_channel("staff", members=[ana, bo])
    # The bot has not been invited to this one, so Slack does not show it.
    unseen = workspace.add_channel("board", private=True, members=[ana], bot=False)
    start(config=Config(projects={"app": {"channels": [leads.id, staff.id, unseen.id]}}))

    theirs = slack.meeting(data=vtt([("Ana Ruiz", REDIS), ("Ana Ruiz", MIGRATE)]), channel=leads)
    theirs.click(ana, "Edit", MIGRATE)
    assert slack.wait(lambda: ana.modal) and ana.submit({"Owner in Slack": bo}) == {}
    theirs.card(MIGRATE, "@Bo Lind")
    for text in (REDIS, MIGRATE):
        theirs.click(ana, "Approve", text)
        theirs.approved(text)
    script.verdicts[POSTGRES, REDIS] = "changes"
    ours = slack.meeting(data=vtt([("Bo Lind", POSTGRES)]), channel=staff, by=bo)
    if cards_on_home:
        predate_recaps(database)
        slack.wait(lambda: "Decisions" in ours.headings and "Needs a look" not in ours.headings)
    assert "Redis" in ours.says("Changes DEC-001").words
    assert among(bo.open_home().words, MIGRATE, "Redis") == [MIGRATE, *["Redis"] * cards_on_home]

    ana.convert(leads, private=True)
    slack.wait(lambda: not among(ours.words + bo.home.words, "DEC-001", "Redis", MIGRATE))
    bo.command(staff, "/countersign why DEC-001")
    slack.told(bo, "This channel has no record of")
    ours.click(bo, "Approve", POSTGRES)
    ours.card(POSTGRES, "✅")
    bo.command(staff, "/countersign digest")
    digest = slack.wait(lambda: next((m for m in workspace.messages(staff) if "digest" in m.words), None))
    assert among(digest.words, POSTGRES, "Redis", "DEC-001", MIGRATE) == [POSTGRES]
    assert "Decisions: 2 approved" in ana.open_home().words
    ana.command(leads, "/countersign why DEC-001")
    assert "replaced" not in slack.told(ana, REDIS).words


def test_a_home_is_drawn_again_once_a_meeting_on_it_is_forgotten(slack, start):
    start()
    thread = slack.meeting(data=vtt([("Ana Ruiz", REDIS)]), name="Takeover.vtt")
    assert "Takeover" in slack.bo.open_home().words
    slack.ana.delete_file(thread.upload)
    slack.wait(lambda: "Takeover" not in slack.bo.home.words)
