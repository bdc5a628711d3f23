import pytest

from bot.features.ask.threads import lines_repeated

LINES = {
    "job": "Exports run as a background job, with a link by email.",
    "test": "Prototype the background job and load-test it.",
    "short": "Drop IE.",
}


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("The load test of the prototype is mine", ("test",)),
        ("> Exports run as a background job\nOnly the large ones, surely?", ("job",)),
        ("the link by email for exports is wrong", ("job",)),
        ("Do we really drop IE this year?", ("short",)),
        ("Good job on the exports, everyone", ()),
        ("I'll send a link to the slides by email tonight, and book the room for our next job fair", ()),
        ("I have to drop, bye", ()),
        ("", ()),
    ],
)
def test_a_reply_is_about_the_line_that_it_mostly_repeats(reply, meant):
    assert lines_repeated(LINES, reply) == meant
