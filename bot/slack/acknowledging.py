"""Acknowledges every command, shortcut and click within Slack's three seconds, whatever its listener does."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Any

from slack_bolt import App, BoltRequest, BoltResponse
from slack_bolt.request.payload_utils import is_action, is_shortcut, is_slash_command

PATIENCE = 1.5
"""Seconds. Work that ends sooner is stored before its acknowledgement, so that a crash can't lose it."""


class AcknowledgingApp(App):
    """A slow listener goes on after the acknowledgement, so none may put its reply in one.

    Events are left out, as Slack sends them again. So are forms, which `on_submit` acknowledges.
    """

    when_late: Callable[[dict[str, Any], Future[BoltResponse]], None] | None = None
    """Called with the request and its listener, just before an acknowledgement that is ahead of the work."""

    def dispatch(self, req: BoltRequest) -> BoltResponse:
        if not (is_slash_command(req.body) or is_shortcut(req.body) or is_action(req.body)):
            return super().dispatch(req)
        thread = ThreadPoolExecutor(1, "listener")
        serving = thread.submit(copy_context().run, super().dispatch, req)
        thread.shutdown(wait=False)
        if wait([serving], PATIENCE).done:
            return serving.result()
        if self.when_late:
            self.when_late(req.body, serving)
        return BoltResponse(status=200)
