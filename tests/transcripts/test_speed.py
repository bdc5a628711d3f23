"""Quadratic work would take a hundred times as long, so the bound leaves room for a busy machine."""

import contextlib
import time
import timeit

import pytest

from bot.transcripts import Unreadable, read
from tests.transcripts.samples import LAYOUTS, MEETING


def growth(write):
    def seconds(data):
        def attempt():
            with contextlib.suppress(Unreadable):
                read(data, asked=True)

        return min(timeit.repeat(attempt, timer=time.process_time, number=1, repeat=3))

    return seconds(write(10).encode()) / seconds(write(1).encode())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_time_grows_in_step_with_the_meeting(layout):
    assert growth(lambda times: LAYOUTS[layout](MEETING * 25 * times)) < 25


@pytest.mark.parametrize(
    "scrap", [" ", "a", "1", ".", ":", "(", "[", "*", "<v ", "0:", "a: ", '"', "。", "\n#"]
)
def test_time_grows_in_step_with_one_long_row(scrap):
    for layout in ("plain", "zoom vtt", "otter", "zoom cloud chat"):
        write = LAYOUTS[layout]
        assert growth(lambda times, write=write: f"{write(MEETING)}{scrap * 1000 * times}x") < 25, layout
