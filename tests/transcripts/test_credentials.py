"""A transcript has no credential in it, whatever its layout, and says what it had and where."""

import json

import pytest

from agents.records.meeting import describe
from agents.records.transcript import Transcript
from bot.transcripts import read
from tests.support.credentials import (
    AWS_ID,
    AWS_SECRET,
    DATABASE,
    GITHUB,
    PASSWORD,
    PRIVATE_KEY,
    SLACK,
    leaked,
)
from tests.support.runs import WEDNESDAY
from tests.support.transcripts import ANA, BO, LAYOUTS, MEETING, word_file

SAID = [
    (BO, f"Use {AWS_ID} with {AWS_SECRET} for the bucket."),
    (ANA, f"The job connects to {DATABASE} at night."),
    (BO, f"And my token is {GITHUB[:17]}"),
    (BO, f"{GITHUB[17:]} if you need it."),
]
KINDS = ["an AWS access key", "an AWS secret key", "a password in a URL", "a GitHub token"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_is_masked(layout):
    transcript = read(LAYOUTS[layout]([*MEETING, *SAID]).encode())
    assert not leaked(transcript.model_dump_json())
    assert [one.kind for one in transcript.masked] == KINDS
    assert "Use [secret] with [secret] for the bucket." in [line.text for line in transcript.lines]


def test_it_says_on_which_line_and_by_whom():
    transcript = read(LAYOUTS["zoom vtt"]([*MEETING, SAID[1]]).encode())
    assert list(map(str, transcript.masked)) == ["a password in a URL, in line 5 (Ana Ruiz, 0:50)"]
    assert Transcript.model_validate_json(transcript.model_dump_json()) == transcript


def test_a_key_that_runs_on_past_an_interruption_is_masked():
    split = [(BO, f"It is {SLACK[:22]}"), (ANA, "Hold on, let me find a pen for that."), (BO, SLACK[22:])]
    assert not leaked(read(LAYOUTS["zoom vtt"](split).encode()))


@pytest.mark.parametrize("layout", ["plain", "zoom vtt", "zoom later chat", "otter", "gemini"])
@pytest.mark.parametrize(
    "pasted",
    [
        PRIVATE_KEY,
        DATABASE,
        f"Password: {PASSWORD}",
        f"aws_access_key_id: {AWS_ID}\naws_secret_access_key: {AWS_SECRET}",
        f"Access key ID: {AWS_ID}\nSecret: {AWS_SECRET}",
        GITHUB.replace("_", r"\_"),
        f"DB_PASSWORD={PASSWORD}\nGITHUB_TOKEN={GITHUB}",
    ],
    ids=range(7),
)
def test_rows_that_are_pasted_in_are_masked(layout, pasted):
    text = LAYOUTS[layout]([*MEETING, (BO, f"Here it is\n{pasted}"), *MEETING]).encode()
    transcript = read(text, asked=True)
    assert transcript.masked and not leaked(transcript)


def test_a_word_file_is_masked():
    assert not leaked(read(word_file(f"{name}: {text}" for name, text in [*MEETING, *SAID])))


def test_one_that_an_earlier_release_stored_is_masked_as_it_is_loaded():
    lines = [
        {"n": n, "speaker": who, "start": None, "end": None, "text": text}
        for n, (who, text) in enumerate(SAID, 1)
    ]
    transcript = Transcript.model_validate_json(json.dumps({"format": "vtt", "lines": lines}))
    assert not leaked(transcript) and [line.n for line in transcript.lines] == [1, 2, 3, 4]


def test_a_file_s_name_and_its_comment_are_masked():
    transcript = read(LAYOUTS["plain"](MEETING).encode())
    meeting = describe(transcript, f"sync_{GITHUB}.vtt", f"The password is {PASSWORD}", WEDNESDAY)
    assert (meeting.title, meeting.comment) == ("Sync [secret]", "The password is [secret]")
    assert list(map(str, meeting.masked)) == [
        "a GitHub token, in the file's name",
        "a password, in the comment",
    ]
