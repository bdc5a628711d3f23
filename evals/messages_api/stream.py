"""Turns an answer into the events of a stream, at a model's pace."""

import json
import time
from collections.abc import Iterator, Mapping
from itertools import chain

from pydantic import BaseModel

from evals.messages_api.answers import THINKING, Calls, Drop, Stop, StreamError
from evals.messages_api.request import Json, Request, tokens

CHARACTERS_A_DELTA = 200


class Stream:
    def __init__(self, request: Request, first_token_seconds: float, tokens_per_second: float) -> None:
        self._request = request
        self._first_token = time.monotonic() + first_token_seconds
        self._tokens_per_second = tokens_per_second
        self._written = 0
        self._cut_off = False

    def events(self, answer: Calls | Stop | StreamError | Drop, usage: Json) -> Iterator[Json]:
        request = self._request
        if isinstance(answer, StreamError) and not answer.begun:
            yield _error(answer)
            return
        message: Json = {"id": "msg_standin", "type": "message", "role": "assistant", "model": request.model}
        message |= {"content": [], "stop_reason": None, "stop_sequence": None}
        yield {"type": "message_start", "message": message | {"usage": usage | {"output_tokens": 1}}}
        yield {"type": "ping"}
        signature = {"type": "signature_delta", "signature": request.signature(len(request.body["messages"]))}
        thinking = chain(self._deltas("thinking_delta", "thinking", THINKING), [signature])
        yield from _block(0, {"type": "thinking", "thinking": "", "signature": ""}, thinking)
        if isinstance(answer, StreamError):
            for empty, deltas in self._content(Stop("", answer.text)):
                yield from _block(1, empty, deltas)
            yield _error(answer)
        if isinstance(answer, Calls | Stop):
            for index, (empty, deltas) in enumerate(self._content(answer), start=1):
                if not self._cut_off:
                    yield from _block(index, empty, deltas)
            yield {
                "type": "message_delta",
                "delta": {
                    "stop_reason": "max_tokens" if self._cut_off else answer.reason,
                    "stop_sequence": None,
                    "stop_details": _details(answer),
                },
                "usage": {"output_tokens": tokens(self._written)},
            }
            yield {"type": "message_stop"}

    def _content(self, answer: Calls | Stop) -> Iterator[tuple[Json, Iterator[Json]]]:
        if answer.text:
            yield {"type": "text", "text": ""}, self._deltas("text_delta", "text", answer.text)
        for number, (name, arguments) in enumerate(answer.calls if isinstance(answer, Calls) else ()):
            empty = {
                "type": "tool_use",
                "id": f"toolu_{self._request.turn}_{number}",
                "name": name,
                "input": {},
            }
            yield empty, self._deltas("input_json_delta", "partial_json", as_json(arguments))

    def _deltas(self, kind: str, field: str, text: str) -> Iterator[Json]:
        room = self._request.body["max_tokens"] * 4 - self._written
        self._cut_off = len(text) > room
        text = text[:room]
        for start in range(0, len(text), CHARACTERS_A_DELTA):
            piece = text[start : start + CHARACTERS_A_DELTA]
            self._written += len(piece)
            due = self._first_token + self._written / 4 / self._tokens_per_second
            time.sleep(max(0, due - time.monotonic()))
            yield {"type": kind, field: piece}


def as_json(value: Mapping[str, object] | BaseModel) -> str:
    return value.model_dump_json() if isinstance(value, BaseModel) else json.dumps(value, ensure_ascii=False)


def _details(answer: Calls | Stop) -> Json | None:
    category = answer.category if isinstance(answer, Stop) else None
    return {"type": "refusal", "category": category} if answer.reason == "refusal" else None


def _error(answer: StreamError) -> Json:
    return {"type": "error", "error": {"type": answer.type, "message": "The stand-in was told to fail."}}


def _block(index: int, empty: Json, deltas: Iterator[Json]) -> Iterator[Json]:
    yield {"type": "content_block_start", "index": index, "content_block": empty}
    for delta in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}
