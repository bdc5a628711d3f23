"""The prompt cache, which holds exact prefixes that end at a marked block, for each model separately."""

import hashlib
import time

from evals.messages_api.request import Json, Request, tokens

LEAST_TOKENS = {"claude-haiku-4-5": 4_096}
USUAL_LEAST_TOKENS = 512
LOOKBACK = 20
"""From each mark, the API looks this many blocks back for a prefix that it holds."""
SECONDS_KEPT = 300


class Cache:
    def __init__(self) -> None:
        self._expiry: dict[str, float] = {}

    def usage(self, request: Request) -> Json:
        """Return a request's token counts, reading its longest cached prefix and caching the rest."""
        least, now = LEAST_TOKENS.get(request.model, USUAL_LEAST_TOKENS), time.monotonic()
        digest, characters = hashlib.sha256(request.model.encode()), 0
        prefixes: list[tuple[str, int]] = []
        marked: dict[str, int] = {}
        read = 0
        for piece in request.pieces():
            digest.update(piece.identity.encode())
            characters += piece.characters
            prefixes.append((digest.hexdigest(), tokens(characters)))
            if piece.marked and tokens(characters) >= least:
                marked.update(prefixes[-1:])
                held = [size for prefix, size in prefixes[-LOOKBACK:] if self._expiry.get(prefix, 0) > now]
                read = max([read, *held])
        self._expiry.update(dict.fromkeys(marked, now + SECONDS_KEPT))
        cached = max(marked.values(), default=0)
        return {
            "input_tokens": request.input_tokens - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
        }
