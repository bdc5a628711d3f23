from bot.slack.failure_notices import Request as Request
from bot.slack.failure_notices import reason_for as reason_for
from bot.slack.failure_notices import request_handler as request_handler
from bot.slack.failure_notices import send_direct as send_direct

__all__ = ["Request", "reason_for", "request_handler", "send_direct"]
