"""A stand-in for Anthropic's Messages API on loopback, which refuses what the real one refuses.

    with MessagesApi(lambda request: {"items": []}) as api:
        claude = Claude(api.access, DEFAULT_MODELS)

A token is four characters. Replies are streamed, and begin with a thinking block.
"""

from evals.messages_api.answers import Answer, Calls, Drop, HttpError, Stop, StreamError
from evals.messages_api.request import Json, Request, ToolResult
from evals.messages_api.rules import Account
from evals.messages_api.server import MessagesApi

__all__ = [
    "Account",
    "Answer",
    "Calls",
    "Drop",
    "HttpError",
    "Json",
    "MessagesApi",
    "Request",
    "Stop",
    "StreamError",
    "ToolResult",
]
