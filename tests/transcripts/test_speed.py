"""Quadratic work would take a hundred times as long, so the bound leaves room for a busy machine."""

import contextlib
import json
import re
import time
import timeit

import pytest

from bot import transcripts
from tests.support.transcripts import LAYOUTS, MEETING, archive
from tests.transcripts.slow_patterns import expressions, slow_input_candidates

EXPRESSIONS = expressions(transcripts)
# fmt: off
FRAGMENTS = [
    " ", "a", "1", ".", ":", "(", "[", "*", "<v ", "0:", "a: ", '"', "。", "\n#", "a_", "\u0301\u0316",
]
# fmt: on
TRIFLE = 0.01
"""Seconds. Quadratic work on the larger text takes longer, and anything less is mostly noise."""


def in_step(work, write):
    """Whether ten times the text takes less than 25 times the CPU."""

    def seconds(text):
        return timeit.timeit(lambda: work(text), timer=time.process_time, number=1)

    small, large = write(1), write(10)
    return any((spent := seconds(large)) < TRIFLE or spent < 25 * seconds(small) for _ in range(3))


def attempt(source, asked=True):
    with contextlib.suppress(transcripts.Unreadable):
        transcripts.read(source.encode() if isinstance(source, str) else source, asked).model_dump_json()


def slow_inputs(method):
    def keeps_up(lead, fragment, size):
        return in_step(method, lambda times: f"{lead}{fragment * (size * times // len(fragment))}\0\n\0")

    # The small size comes first, as cubic work would never get through the large one.
    return (
        pump
        for pump in slow_input_candidates(method.__self__)
        if not all(keeps_up(*pump, size) for size in (50, 500))
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_time_grows_in_step_with_the_meeting(layout):
    assert in_step(attempt, lambda times: LAYOUTS[layout](MEETING * 25 * times))


PLACES = {
    "above": lambda write, long: f"{long}\n{write(MEETING)}",
    "as a name": lambda write, long: write([*MEETING, (long, "We need it. " * (len(long) // 100))]),
    "as words": lambda write, long: write([*MEETING, ("Ana", long)]),
    "below": lambda write, long: write(MEETING) + long,
}


def slow_rows(layout, cases):
    def slow(place, fragment, asked):
        def write(times):
            return PLACES[place](LAYOUTS[layout], f"{fragment * (1000 * times // len(fragment))}x")

        return not in_step(lambda text: attempt(text, asked), write)

    return [case for case in cases if slow(*case)]


@pytest.mark.parametrize(("turn", "layout"), list(enumerate(LAYOUTS)))
def test_time_grows_in_step_with_one_long_row(turn, layout):
    """Each layout meets each scrap, and the places take turns."""
    places = list(PLACES)
    assert slow_rows(layout, [(places[n % 4], one, n % 3 > 0) for n, one in enumerate(FRAGMENTS, turn)]) == []


@pytest.mark.long
@pytest.mark.parametrize("layout", LAYOUTS)
def test_time_grows_in_step_with_a_long_row_wherever_it_stands(layout):
    cases = [
        (place, fragment, asked) for place in PLACES for fragment in FRAGMENTS for asked in (True, False)
    ]
    assert slow_rows(layout, cases) == []


def word_xml(body, namespace="urn:w"):
    return archive({"word/document.xml": f'<w:document xmlns:w="{namespace}">{body}</w:document>'})


SHAPES = {
    "accents upon accents": lambda n: "Ana: a" + "\u0301\u0316" * n,
    "a long name on many lines": lambda n: json.dumps(
        [{"start": 0, "speaker": "Ana " * n, "text": "We all need it. " * (n // 4)}]
    ),
    "paragraphs": lambda n: word_xml("<w:p><w:r><w:t>Ana: We need it.</w:t></w:r></w:p>" * (n // 10)),
    "attributes": lambda n: word_xml(f"<w:pStyle {' '.join(f'a{i}={chr(34) * 2}' for i in range(n))}/>"),
    "a long namespace": lambda n: word_xml("<w:p/>" * n, "urn:" + "w" * 10 * n),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_time_grows_in_step_with_a_strange_file(shape):
    assert in_step(attempt, lambda times: SHAPES[shape](1000 * times))


def test_time_grows_in_step_for_every_regular_expression():
    assert len(EXPRESSIONS) > 60
    assert {name: slow for name, one in EXPRESSIONS.items() if (slow := next(slow_inputs(one), None))} == {}


@pytest.mark.parametrize("method", [re.compile(r"\s+$").search, re.compile(r"<v (\w+) ?\w+>").fullmatch])
def test_a_quadratic_expression_would_be_noticed(method):
    assert any(slow_inputs(method))
