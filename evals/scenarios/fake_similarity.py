"""Stands in for the similarity model, which would have to be downloaded: shared words make texts alike."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

NAME = "shared words"
DIMENSIONS = 256


class SharedWords:
    def embed(self, documents: Sequence[str]) -> Iterator["NDArray[Any]"]:
        import numpy as np

        for text in documents:
            vector = np.zeros(DIMENSIONS)
            vector[[zlib.crc32(word.encode()) % DIMENSIONS for word in re.findall(r"\w+", text.lower())]] = 1
            yield vector
