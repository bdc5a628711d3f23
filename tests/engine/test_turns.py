"""The background gives way to people."""

import time

from agents.hurry import HURRY, ON_ITS_WAY, expect_hurry, giving_way, hurrying, politely


def test_only_the_background_waits_for_a_hurry_and_not_for_ever(upload):
    database = upload(go=False).engine.database

    def seconds_to_read():
        began = time.monotonic()
        with database.read():
            return time.monotonic() - began

    with hurrying():
        assert min(seconds_to_read() for _ in range(5)) < HURRY
        with giving_way():
            assert seconds_to_read() >= HURRY
            with database.write():
                assert min(seconds_to_read() for _ in range(5)) < HURRY
    with giving_way():
        assert min(seconds_to_read() for _ in range(5)) < HURRY


def test_a_long_loop_stands_still_for_a_click_that_is_on_its_way():
    began = time.monotonic()
    expect_hurry()
    with giving_way():
        assert list(politely("abc")) == ["a", "b", "c"]
    assert time.monotonic() - began >= ON_ITS_WAY
