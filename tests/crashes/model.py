"""Model-written replies that depend on the request alone, so that any call can be made again."""

import re

from evals.messages_api import Calls
from tests.support.meeting import Script, vtt, weighed
from tests.support.ship import plans

TRIAL = [("edit_file", {"path": "invoice.py", "old": "", "new": plans.TOTAL}), ("run", {"command": "true"})]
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
    if "submit_plan" in request.tools and not request.turn:
        return Calls(*TRIAL)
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
