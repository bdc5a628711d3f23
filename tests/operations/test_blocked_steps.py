"""Meetings that wait for an earlier one leave the workers free."""

import threading

from tests.support.meeting import SPEECH, vtt
from tests.support.monitored_worker import figure


def test_a_digest_is_made_while_a_meeting_waits_for_an_earlier_one(slack, start, claude, script, settings):
    asked, release = threading.Event(), threading.Event()

    def answer(request):
        if request.title == "MinutesReply" and not asked.is_set():
            asked.set()
            release.wait(120)
        return script(request)

    claude.answer = answer
    address = start(config=settings.config.model_copy(update={"slots": 2})).split()[-1]
    try:
        first = slack.drop()
        slack.wait(asked.is_set)
        second = slack.drop(vtt([*SPEECH, ("Bo Lind", "That is all.")]), "later.vtt")
        slack.wait(lambda: figure(address, "steps_total", outcome="blocked"))
        slack.bo.command(slack.channel, "/countersign digest")
        slack.wait(lambda: figure(address, "steps_total", agent="digest"))
    finally:
        release.set()
    first.finished()
    second.finished()
