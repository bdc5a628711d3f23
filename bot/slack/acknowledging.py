"""Acknowledges every command, shortcut and click within Slack's three seconds, whatever its listener does."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context

from slack_bolt import App, BoltRequest, BoltResponse
from slack_bolt.request.payload_utils import is_action, is_shortcut, is_slash_command

PATIENCE = 1.5
"""Seconds. Work that ends sooner is stored before its acknowledgement, so that a crash can't lose it."""


class AcknowledgingApp(App):
    """A slow listener goes on after the acknowledgement, so none may put its reply in one.

    Events and forms are left out: Slack sends an event again, and a form's errors are its acknowledgement.
    """

    def dispatch(self, req: BoltRequest) -> BoltResponse:
        if not (is_slash_command(req.body) or is_shortcut(req.body) or is_action(req.body)):
            return super().dispatch(req)
        thread = ThreadPoolExecutor(1, "listener")
        serving = thread.submit(copy_context().run, super().dispatch, req)
        thread.shutdown(wait=False)
        return serving.result() if wait([serving], PATIENCE).done else BoltResponse(status=200)
