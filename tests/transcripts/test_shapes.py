"""Files in the shapes that people bring. They are model-written, with invented names."""

import json
from pathlib import Path

import pytest

from bot.transcripts import read
from tests.support.transcripts import verdict

CASES = Path(__file__).parent / "cases"
EXPECTED = {
    f"{folder}/{name}": expected
    for folder in ("shapes", "layouts")
    for name, expected in json.loads((CASES / folder / "expected.json").read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_plain_upload_is_taken_or_left_alone(name):
    assert verdict((CASES / name).read_bytes()) == EXPECTED[name]["upload"]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "speakers" in EXPECTED[name]])
def test_the_speech_is_read_and_nothing_else(name):
    transcript, expected = read((CASES / name).read_bytes(), asked=True), EXPECTED[name]
    assert transcript.speakers == expected["speakers"]
    for speaker, words in expected["says"]:
        assert words in " ".join(line.text for line in transcript.lines if line.speaker == speaker)
    assert [line.text for line in transcript.lines if any(map(line.text.count, expected["never"]))] == []
    stated = {
        "title": transcript.title,
        "date": str(transcript.date),
        "day_without_year": "{:02}-{:02}".format(*transcript.day_without_year or (0, 0)),
    }
    assert all(stated[field] == expected[field] for field in stated.keys() & expected.keys()), stated
