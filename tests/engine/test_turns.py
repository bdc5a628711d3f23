"""The background gives way to people."""

import time

from agents.hurry import HURRY, giving_way, hurrying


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
