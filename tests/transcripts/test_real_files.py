import json
import re
from collections import Counter
from pathlib import Path

import pytest

from bot.transcripts import Unreadable, read

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def speech_of(transcript, speaker):
    return " ".join(line.text for line in transcript.lines if line.speaker == speaker)


@pytest.mark.parametrize("name", EXPECTED)
def test_files_that_other_readers_got_wrong(name):
    transcript, expected = read((CASES / name).read_bytes()), EXPECTED[name]
    assert transcript.speakers == expected["speakers"]
    assert all(words in speech_of(transcript, speaker) for speaker, words in expected["says"])
    assert not any(words in line.text for words in expected["never"] for line in transcript.lines)


def test_real_exports_have_the_right_speakers(corpus):
    folder = corpus / "transcripts"
    for name, expected in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        transcript = read((folder / name).read_bytes())
        speakers = {label.casefold() for label in expected["speaker_labels"]}
        assert sorted(map(str.casefold, transcript.speakers)) == sorted(speakers), name
        assert expected["sentence"] in speech_of(transcript, expected["speaker"]), name


@pytest.mark.parametrize(
    ("files", "cue"),
    [
        ("transcripts/zoom-vtt/*.vtt", r"--> .*\n([^:\n]+): (.*)"),
        ("transcripts/teams-vtt/*.vtt", r"<v ([^>]+)>([^<]*)"),
        ("ami/*.vtt", r"--> .*\n([^:\n]+): (.*)"),
    ],
)
def test_real_captions_lose_and_gain_no_word(corpus, files, cue):
    paths = sorted(corpus.glob(files))
    assert paths
    for path in paths:
        cues = re.findall(cue, path.read_text(encoding="utf-8"))
        lines = [line for line in read(path.read_bytes()).lines if line.speaker]
        spoken = Counter((speaker, word) for speaker, text in cues for word in text.split())
        assert Counter((line.speaker, word) for line in lines for word in line.text.split()) == spoken, path


def test_the_webvtt_conformance_files_are_read_or_have_no_speech(corpus):
    folder = corpus / "wpt-webvtt"
    for name, cues in json.loads((folder / "cue_counts.json").read_text()).items():
        try:
            assert read((folder / name).read_bytes()).lines
        except Unreadable as refusal:
            assert not cues and "no speech" in str(refusal), name
