"""Model-written replies that depend on the request alone, so that any call can be made again."""

import re

from evals.messages_api import Calls
from tests.support.meeting import Script, vtt, weighed
from tests.support.ship import plans
from tests.support.ship.jobs import write

TURNS = (
    [write("test_total.py", plans.TEST_TOTAL), ("run_step", {"step": 2})],
    [
        write("invoice.py", plans.FILES["invoice.py"] + plans.TOTAL),
        ("run_step", {"step": 4}),
        ("finish", {"files": ["test_total.py", "invoice.py"]}),
    ],
)
SOUND = {"findings": [], "summary": "It is sound."}
ENDINGS = {"submit_plan": plans.plan(), "submit_review": SOUND, "submit_test_review": SOUND}


def requirement(meeting):
    """It is its ticket's title too."""
    return f"Export {meeting} must finish within 60 seconds"


def action(meeting):
    return f"Write migration {meeting}."


def transcript(meeting):
    return vtt(
        [
            ("Ana Ruiz", f"Welcome to sync number {meeting}."),
            ("Bo Lind", f"{requirement(meeting)}."),
            ("Ana Ruiz", f"Agreed, and I will write migration {meeting}."),
        ]
    )


def answer(request):
    if "finish" in request.tools:
        return Calls(*TURNS[min(request.turn, 1)])
    if ending := next((name for name in request.tools if name in ENDINGS), None):
        return Calls((ending, ENDINGS[ending]))
    if request.title == "ClarifierReply":
        return plans.CLEAR
    script = Script()
    if meeting := re.search(r"Welcome to sync number (\d+)", request.user):
        script.requirements = [weighed(f"{requirement(meeting[1])}.", 2, 3, type="non-functional")]
        owned = weighed(action(meeting[1]), 3, owner="Ana Ruiz", due="")
        script.minutes |= {"decisions": [], "actions": [owned], "questions": []}
    return script.reply(request)
