"""A meeting is recognised in another transcription, and never mistaken for another of its series."""

import datetime as dt
import random
from itertools import permutations

import pytest

from agents.records.meeting import Meeting
from agents.records.transcript import Line, Transcript
from bot import transcripts
from bot.queries import same_meeting
from bot.queries.same_meeting import content_of, repeats
from bot.service import AlreadySubmitted
from bot.service import meetings as starting
from bot.store.tables import UNASKED, RunRow

DAY = dt.date(2026, 3, 4)


def speech(seed, count=600, letters="abcdefghijklmnoprstu"):
    chance = random.Random(seed)
    return ["".join(chance.choices(letters, k=chance.randint(2, 6))) for _ in range(count)]


def transcript(words, per_line=12, space=" "):
    texts = (space.join(words[at : at + per_line]) for at in range(0, len(words), per_line))
    lines = (Line(n=n, speaker="Ana", start=None, end=None, text=text) for n, text in enumerate(texts, 1))
    return Transcript(format="plain", lines=tuple(lines), masked=())


def misheard(words, one_in=10):
    return transcript(["um," if n % one_in == 0 else word.upper() for n, word in enumerate(words, 1)], 7)


WORDS = speech(1)


def test_other_lines_punctuation_and_misheard_words_are_the_same_meeting():
    assert repeats(misheard(WORDS), transcript(WORDS)) and repeats(transcript(WORDS), misheard(WORDS))
    chinese = speech(2, letters="我们决定导出任务后台运行")
    assert repeats(transcript(chinese, 5, "，"), transcript(chinese, 9, ""))


def test_a_transcript_that_adds_something_is_no_repeat():
    assert repeats(transcript(WORDS[:450]), transcript(WORDS))
    assert not repeats(transcript(WORDS), transcript(WORDS[:450]))
    assert not repeats(transcript(WORDS[:250] + speech(2, 100) + WORDS[350:]), transcript(WORDS))
    assert not repeats(transcript(WORDS[:50] + speech(2, 10)), transcript(WORDS[:60]))
    assert not repeats(transcript(["yes"]), transcript(["no"]))


@pytest.mark.long
def test_real_meetings_repeat_only_themselves(corpus):
    real = [
        transcripts.read(file.read_bytes())
        for file in corpus.glob("[ac]*/*.vtt")
        if file.stat().st_size > 9999
    ]
    assert len(real) >= 20
    assert not any(repeats(*pair) for pair in permutations(real, 2))
    for one in real:
        assert repeats(misheard(" ".join(line.text for line in one.lines).split()), one)


@pytest.fixture
def team(start_team):
    return start_team()


@pytest.fixture
def start(team):
    def start(said, file=None, days=0, assumed=False, channel="C1"):
        """Return the new run, or the id of the one that has the meeting. With no `file`, it arrives."""
        meeting = Meeting(title="Sync", date=DAY + dt.timedelta(days), date_assumed=assumed)
        row = RunRow(
            channel=channel, content=content_of(said), file=file, started_by="ana" if file else UNASKED
        )
        try:
            return starting.start_meeting(team.engine, row, meeting, said)
        except AlreadySubmitted as refusal:
            return refusal.earlier.id

    return start


@pytest.mark.both_databases
def test_an_upload_and_an_arrival_are_one_meeting_in_either_order(start):
    arrived = start(transcript(WORDS))
    assert start(misheard(WORDS), "F1", days=9, assumed=True) == arrived.id
    uploaded = start(misheard(WORDS), "F2", days=2, assumed=True, channel="C2")
    assert start(transcript(WORDS), channel="C2") == uploaded.id


def test_another_days_meeting_and_a_corrected_upload_are_read(start):
    start(transcript(WORDS), "F1", assumed=True)
    assert isinstance(start(misheard(WORDS, 50), "F2"), RunRow)
    assert isinstance(start(misheard(WORDS), days=7), RunRow)


def test_a_forgotten_upload_does_not_arrive_but_may_be_uploaded_again(team, start):
    uploaded = start(misheard(WORDS), "F1")
    team.service().forget(uploaded)
    assert start(transcript(WORDS)) == uploaded.id
    assert isinstance(start(transcript(speech(2))), RunRow)
    assert isinstance(start(misheard(WORDS), "F2"), RunRow)


def test_a_copy_that_comes_during_the_comparison_is_still_found(start, monkeypatch):
    others = []

    def overtaken(*arguments):
        monkeypatch.undo()
        found = same_meeting.earlier_run(*arguments)
        others.append(start(misheard(WORDS), "F1"))
        return found

    monkeypatch.setattr(starting, "earlier_run", overtaken)
    assert start(transcript(WORDS)) == others[0].id
