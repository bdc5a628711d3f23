"""A reading with signs of a misread is offered, and its layout is asked for. Samples are model-written."""

import pytest

from bot.transcripts import read
from bot.transcripts.layout import Layout
from tests.support.transcripts import LAYOUTS, MEETING, said, verdict


def written(style, meeting=MEETING * 2, first=1):
    return "".join(
        style.format(name=name, text=text, n=n, time=f"00:00:{n * 5:02}")
        for n, (name, text) in enumerate(meeting, first)
    )


TAGGED = written("[{time}] [en-US] {name}: {text}\n")
TIMED = written("[{time}] {name}: {text}\n")
MISREAD = {
    "a tag as the speaker": TAGGED,
    "a column in the words": written("{time} | {name} | Neutral | {text}\n"),
    "names in a second style": TIMED + written("{name} - {text}\n", MEETING),
    "times in a second style": TIMED + written("Cy Oduya ~{time}~ {text}\n", MEETING, first=9),
    "names that were not read": written("{name}: {text}\n") + "Cy Oduya\nNot now.\nCy Oduya\nLater.\n",
    "speech in the footer": written("{name}: {text}\n")
    + "\n---\n"
    + written("{name} (2:0{n} PM)\n{text}\n", MEETING[1:2] * 2),
    "a time to the second": written("{name}: {text}\n") + "14:00:19 (read after 3 seconds)\n",
    "chapters as speakers": written("{time} - {name}\n{text}\n\n").replace("Bo Lind", "Back to the logs"),
    "a tag in the names": written("[e{n}f] {name}: {text}\n"),
    "numbered rows": written("{n}0  {name}: Well,\n{n}1  {text}\n"),
    "labels that may be topics": "Budget: We are over.\nHiring: I can decide.\nOffice: We move today.",
}


def asks_for_a_layout(source):
    samples = []
    read(source.encode(), True, lambda sample, _: samples.append(sample))
    return bool(samples)


@pytest.mark.parametrize("sign", MISREAD)
def test_a_doubtful_reading_is_offered_and_its_layout_is_asked_for(sign):
    assert (verdict(MISREAD[sign]), asks_for_a_layout(MISREAD[sign])) == ("offered", True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_times_and_names_that_people_say_raise_no_doubt(layout):
    source = LAYOUTS[layout]([*MEETING, ("Ana Ruiz", "Bo Lind, play it from 0:55 again."), *MEETING])
    assert (verdict(source), asks_for_a_layout(source)) == ("taken", False)


def test_a_described_layout_replaces_a_doubtful_one():
    transcript = read(TAGGED.encode(), True, lambda *_: Layout(turns=("[{time}] [{any}] {name}: {words}",)))
    assert [(line.speaker, line.text) for line in transcript.lines] == MEETING * 2


def test_a_role_in_a_list_of_people_is_no_speaker():
    present = "".join(
        f"* {name} (voting member)\n" for name in ("Ana Ruiz", "Bo Lind", "Cy Oduya", "Di Novak")
    )
    notes = f"# Council meeting\n\n## Present\n\n{present}\n## Agenda\n\n* We keep the logs.\n"
    assert {speaker for speaker, _ in said(notes, asked=True)} == {None}


def test_a_topic_in_minutes_is_no_speaker():
    entries = written("* {name}: {text}\n* docs: add a page\n", MEETING)
    assert read(f"# Council meeting\n\n{entries}".encode(), asked=True).speakers == ["Ana Ruiz", "Bo Lind"]
