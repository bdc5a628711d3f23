"""A working week in Lisbon and New York, with an outage and a second scheduler."""

import time
from collections import Counter

import pytest

from bot.features.standups.routine import Routine
from tests.support.clock import let_finish, quick, second_scheduler
from tests.support.meeting import AUDITED, ENCRYPTED, MIGRATION, TIMELY, vtt

DONE = Routine(zone="UTC").questions["done"]
SECRET = "Dana is leaving us."
MARKS = {
    "Daily digest": "digest",
    "Weekly digest": "weekly",
    "⏰ Alerts": "alerts",
    "Briefing for": "briefing",
    "A reminder": "nudge",
    "Stand-up, ": "summary",
}

# In UTC, which is Lisbon's time until the end of March. New York is five hours behind, and four from the 8th.
WEEK = {
    "02 09:00": ["product digest", "Ana ask"],
    "02 11:00": ["product summary"],
    "02 14:00": ["billing digest", "Cleo ask"],
    "02 16:01": ["Cleo nudge"],
    "03 09:00": ["product digest", "Ana ask"],
    "03 11:00": ["product summary"],
    "03 14:00": ["billing digest", "Cleo ask"],
    "03 16:01": ["Cleo nudge"],
    # The bot is down from here until half past ten.
    "04 10:30": ["product digest", "product alerts", "Ana ask"],
    "04 11:00": ["product summary"],
    "04 14:00": ["billing digest", "product briefing", "Cleo ask"],
    "04 16:01": ["Cleo nudge"],
    "05 09:00": ["product digest", "product alerts", "Ana ask"],
    "05 11:00": ["product summary"],
    "05 14:00": ["billing digest", "billing alerts", "Cleo ask"],
    "05 16:01": ["Cleo nudge"],
    "06 09:00": ["product digest", "Ana ask"],
    "06 11:00": ["product summary"],
    "06 14:00": ["billing digest", "Cleo ask"],
    "06 16:01": ["product weekly", "Cleo nudge"],
    "07 09:00": [],
    "09 09:00": ["product digest", "product alerts", "Ana ask"],
    "09 11:00": ["product summary"],
    "09 13:00": ["billing digest", "Cleo ask"],
}


@pytest.mark.long
def test_each_message_comes_exactly_once_and_no_draft_leaves_its_channel(
    clock, slack, start, settings, script, claude
):
    workspace = slack.workspace
    ana = workspace.add_user("Ana Lopes", tz="Europe/Lisbon")
    cleo = workspace.add_user("Cleo Park", tz="America/New_York")
    product = workspace.add_channel("team", members=[ana, cleo])
    billing = workspace.add_channel("billing", members=[cleo], private=True)
    config = quick(projects={"app": {"channels": [product.id, billing.id]}})
    start(config=config)

    meeting = slack.meeting(by=ana, channel=product)
    for text in (TIMELY, ENCRYPTED, MIGRATION):
        meeting.click(ana, "Approve", text)
    script.requirements[1]["text"] = SECRET
    slack.meeting(by=cleo, channel=billing, data=vtt() + b"\n20:00.000 --> 20:01.000\nBo Lind: Bye.\n")
    ana.command(product, "/countersign schedule")
    recurring = {"Meeting 1: days": ["Wednesday"], "Meeting 1: time": "15:00"}
    assert ana.submit({"Weekly digest: days": ["Friday"], **recurring}) == {}
    ana.command(product, "/standup")
    slack.told(ana, "I will next ask you on Mon 2")

    def heard():
        places = {"product": workspace.messages(product)[1:], "billing": workspace.messages(billing)[1:]}
        places |= {"Ana": ana.dms, "Cleo": cleo.dms}
        return Counter(
            f"{place} {next((kind for mark, kind in MARKS.items() if mark in message.text), 'ask')}"
            for place, messages in places.items()
            for message in messages
        )

    expected = Counter()
    with second_scheduler(slack, settings.model_copy(update={"config": config})):
        for moment, due in WEEK.items():
            if moment == "02 14:00":
                cleo.command(product, "/standup")
                slack.told(cleo, "I will next ask you")
            if moment == "04 10:30":
                start.stop()
                clock.to("2026-03-04 09:00")
                time.sleep(1)
                clock.to("2026-03-04 10:30")
                start(config=config)
            else:
                clock.to(f"2026-03-{moment}")
            expected.update(due)
            slack.wait(lambda: heard() >= expected, 20)
            let_finish(slack, settings)
            assert heard() == expected, moment
            if "Ana ask" in due:
                ana.click(ana.dms[-1], "Answer")
                slack.wait(lambda: ana.modal and ana.modal.fields)
                assert ana.submit({DONE: f"The work of {moment}."}) == {}
        start(config=config)
        time.sleep(2)
    assert heard() == expected

    ana.command(product, "/countersign ask Is Dana leaving us?")
    ana.command(product, "/countersign brief")
    slack.wait(lambda: heard().total() == expected.total() + 2)
    ana.open_home()
    seen = [*workspace.messages(product), *ana.dms, slack.wait(lambda: ana.home)]
    assert SECRET not in "\n".join(one.words for one in seen)
    asked = [
        request.user
        for request in claude.requests
        if request.title == "LeadReply" or "answer" in request.tools
    ]
    assert SECRET not in "\n".join(asked)
    elsewhere = "\n".join(message.words for message in workspace.messages(billing))
    assert (TIMELY in elsewhere, AUDITED in elsewhere, "The work of" in elsewhere) == (True, False, False)
