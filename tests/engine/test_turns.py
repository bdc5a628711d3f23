"""The background gives way to people."""

import time
from contextlib import nullcontext

from agents.hurry import HURRY, ON_ITS_WAY, expect_hurry, giving_way, hurrying, politely


def test_only_the_background_waits_for_a_hurry_and_not_for_ever(upload):
    database = upload(go=False).engine.database

    def seconds_to_read(during):
        began = time.monotonic()
        with during(), database.read():
            return time.monotonic() - began

    def is_quick(during):
        return any(seconds_to_read(during) < HURRY for _ in range(5))

    assert is_quick(hurrying)
    with giving_way():
        assert seconds_to_read(hurrying) >= HURRY
        assert is_quick(nullcontext)
        with database.write():
            assert is_quick(hurrying)


def test_a_slow_click_holds_a_long_loop_up_once_and_not_at_every_item():
    began = time.monotonic()
    with hurrying(), giving_way():
        assert sum(politely(range(100))) == 4950
    assert HURRY <= time.monotonic() - began < 20 * HURRY


def test_a_long_loop_stands_still_for_a_click_that_is_on_its_way():
    began = time.monotonic()
    expect_hurry()
    with giving_way():
        assert list(politely("abc")) == ["a", "b", "c"]
    assert time.monotonic() - began >= ON_ITS_WAY
