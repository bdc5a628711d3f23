"""JSON and CSV in shapes that no reader is written for. All are model-written."""

import csv
import io
import json

import pytest

from bot.transcripts import MayBeAMeeting, NotATranscript, read
from tests.support.transcripts import ANA, BO, MEETING, said

TURNS = [(n % 2, name, text, n * 10 + 10, n * 10 + 13) for n, (name, text) in enumerate(MEETING)]


def each(row):
    return [row(*turn) for turn in TURNS]


def words(row):
    return [row(who, name, *word) for who, name, text, at, to in TURNS for word in timed(text, at, to)]


def timed(text, at, to):
    step = (to - at) / len(text.split())
    return [
        (word, round(at + n * step, 3), round(at + n * step + step, 3)) for n, word in enumerate(text.split())
    ]


def table(header, row, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([*header, *each(row)])
    return file.getvalue()


def as_file(shape):
    return (shape if isinstance(shape, str) else json.dumps(shape)).encode()


SHAPES = {
    "milliseconds, beside chapters": {
        "chapters": [
            {"summary": "The team wants a log, and chose Kafka for it.", "start": 10000, "end": 43000}
        ],
        "utterances": each(
            lambda i, n, t, a, z: {"speaker": n, "text": t, "start": a * 1000, "end": z * 1000}
        ),
    },
    "words within turns": each(
        lambda i, n, t, a, z: {
            "participant": {"id": 100 + i, "name": n},
            "words": [
                {"text": w, "start_timestamp": {"relative": b}, "end_timestamp": {"relative": e}}
                for w, b, e in timed(t, a, z)
            ],
        }
    ),
    "words with spaces between": {
        "monologues": each(
            lambda i, n, t, a, z: {
                "speaker_name": n,
                "elements": [
                    one
                    for w, b, e in timed(t, a, z)
                    for one in (
                        {"type": "text", "value": w, "ts": b, "end_ts": e},
                        {"type": "punct", "value": " "},
                    )
                ],
            }
        )
    },
    "words listed twice": {
        "results": [
            {"alternatives": [{"words": words(row)}]}
            for row in (
                lambda i, n, w, a, z: {"word": w, "startTime": f"{a}s", "endTime": f"{z}s"},
                lambda i, n, w, a, z: {
                    "word": w,
                    "startTime": f"{a}s",
                    "endTime": f"{z}s",
                    "speakerLabel": n,
                },
            )
        ]
    },
    "guesses, and ticks": {
        "recognizedPhrases": each(
            lambda i, n, t, a, z: {
                "recognitionStatus": "Success",
                "speaker": n,
                "offsetInTicks": a * 10**7,
                "durationInTicks": 3 * 10**7,
                "nBest": [
                    {"lexical": t.lower()[:-1], "display": t},
                    {"lexical": "a wrong guess", "display": "A wrong guess."},
                ],
            }
        )
    },
    "ISO durations": each(
        lambda i, n, t, a, z: {"who": n, "said": t, "offset": f"PT{a}S", "duration": "PT3S"}
    ),
    "people by id": {
        "parties": [
            {"speakerId": "71", "name": ANA, "title": "Lead"},
            {"speakerId": "72", "name": BO, "title": "Engineer"},
        ],
        "transcript": each(
            lambda i, n, t, a, z: {
                "speakerId": f"7{i + 1}",
                "topic": "Logs",
                "sentences": [{"start": a * 1000, "end": z * 1000, "text": t}],
            }
        ),
    },
    "people by place": {
        "speakers": [ANA, BO],
        "lines": each(lambda i, n, t, a, z: {"speaker": i, "text": t, "start": a}),
    },
    "people by key": {
        "users": {"u0": ANA, "u1": BO},
        "lines": each(lambda i, n, t, a, z: {"user": f"u{i}", "text": t, "time": a}),
    },
    "speakers by time": {
        "diarization": each(lambda i, n, t, a, z: {"speaker": n, "start": a, "end": z}),
        "segments": each(lambda i, n, t, a, z: {"text": t, "start": a, "end": z}),
    },
    "German, with people by id": {
        "sprecherListe": [{"nr": 1, "anzeige": ANA}, {"nr": 2, "anzeige": BO}],
        "beiträge": each(
            lambda i, n, t, a, z: {"nr": a // 10, "sprecherNr": i + 1, "von": a, "bis": z, "inhalt": t}
        ),
    },
    "lists": each(lambda i, n, t, a, z: [a, z, n, t]),
    "keyed turns": {f"t{at}": {"speaker": name, "text": text, "start": at} for _, name, text, at, _ in TURNS},
    "listed by speaker": [
        {
            "speaker": who,
            "segments": [{"text": t, "start": a, "end": z} for _, n, t, a, z in TURNS if n == who],
        }
        for who in (ANA, BO)
    ],
    "JSON Lines": "\n".join(
        each(lambda i, n, t, a, z: json.dumps({"t": a, "from": n, "body": t, "lang": "en"}))
    ),
    "Japanese columns": table(
        [["番号", "発言", "話者", "開始"]], lambda i, n, t, a, z: [a // 10, t, n, f"00:{a}"]
    ),
    "semicolons and decimal commas": table(
        [["Sync", "", "", ""], [], ["Début", "Fin", "Orateur", "Texte"]],
        lambda i, n, t, a, z: [f"{a},0", f"{z},0", n, t],
        delimiter=";",
    ),
    "a range, and a mood": table(
        [["Time", "Sentiment", "Name", "Line"]],
        lambda i, n, t, a, z: [f"0:{a} - 0:{z}", ["Calm", "Glad"][i], n, t],
    ),
    "frames": table([["Speaker Name", "Start Time", "Text"]], lambda i, n, t, a, z: [n, f"00:00:{a}:12", t]),
    "offsets beside clock times": each(
        lambda i, n, t, a, z: {
            "speaker": n,
            "text": t,
            "start": {"relative": a, "absolute": f"2026-01-05T10:00:{a}Z"},
        }
    ),
    "a translation": table(
        [["Speaker", "Start", "Original", "Translation"]], lambda i, n, t, a, z: [n, a, t, f"Übersetzt: {t}"]
    ),
    "newest first": each(lambda i, n, t, a, z: {"speaker": n, "text": t, "start": a})[::-1],
    "two rows of headings": table(
        [["Who", "What", ""], ["Speaker", "Start", "Text"]], lambda i, n, t, a, z: [n, a, t]
    ),
    "no header": table([], lambda i, n, t, a, z: [f"00:00:{a}", n, t]),
}
DATA = {
    "reviews": [
        {"author": n, "date": f"2026-01-0{d + 1}T10:00:00Z", "text": t} for d, (n, t) in enumerate(MEETING)
    ],
    "a log": each(lambda i, n, t, a, z: {"time": a, "level": "info", "user": n, "message": "Signed in."}),
    "a chat with a model": each(lambda i, n, t, a, z: {"role": ["user", "assistant"][i], "content": t}),
    "translations": {
        "en": {"hello": "How are you?", "bye": "See you."},
        "de": {"hello": "Wie geht es?", "bye": "Bis bald."},
    },
    "tickets": table(
        [["Key", "Assignee", "Summary"]], lambda i, n, t, a, z: [f"A-{a}", n, "Fix the audit log"]
    ),
    "results": table(
        [["step", "time", "run", "loss"]], lambda i, n, t, a, z: [a, z, ["base", "wide"][i], 0.5]
    ),
    "a timetable": table(
        [["Start", "Speaker", "Talk"]], lambda i, n, t, a, z: [f"{9 + a // 10}:00:00", n, "Logs at scale"]
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_layout_is_inferred_from_the_fields(shape):
    lines = read(as_file(SHAPES[shape])).lines
    assert [(line.speaker, line.text, line.start) for line in lines] == each(lambda i, n, t, a, z: (n, t, a))


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("kind", DATA)
def test_data_is_refused_and_not_offered(kind, asked):
    with pytest.raises(NotATranscript) as refusal:
        read(as_file(DATA[kind]), asked)
    assert not isinstance(refusal.value, MayBeAMeeting)


def test_people_and_sentences_with_no_times_are_only_offered():
    file = as_file(table([["Name", "Comment"]], lambda i, n, t, a, z: [n, t]))
    with pytest.raises(MayBeAMeeting):
        read(file)
    assert said(file, asked=True) == MEETING


def test_times_of_day_count_from_the_first_and_give_the_date():
    entries = each(lambda i, n, t, a, z: {"user": n, "text": t, "at": f"2026-01-05T23:59:{a}-08:00"})
    transcript = read(as_file({"meeting": {"title": "Sync"}, "entries": entries}))
    assert [line.start for line in transcript.lines] == [0, 10, 20, 30]
    assert (transcript.title, str(transcript.date)) == ("Sync", "2026-01-05")


def test_a_twelve_hour_clock_passes_one():
    clock = {10: "12:59:40", 20: "12:59:50", 30: "1:00:00", 40: "1:00:10"}
    file = as_file(table([["Speaker", "Time", "Text"]], lambda i, n, t, a, z: [n, clock[a], t]))
    assert [line.start for line in read(file).lines] == [0, 10, 20, 30]


def test_the_parts_of_a_recording_that_was_restarted_are_not_shuffled():
    assert said(as_file(each(lambda i, n, t, a, z: {"speaker": n, "text": t, "start": a}) * 2)) == MEETING * 2


@pytest.mark.parametrize(
    "who",
    [
        lambda i: {"speakerId": ["6432345678555530064", "1184302957263301127"][i]},
        lambda i: {"participant": f"records/abc/participants/11820356{i}"},
        lambda i: {"channelTag": i + 1},
    ],
    ids=["long ids", "paths", "channels"],
)
def test_voices_with_no_names_are_numbered(who):
    rows = each(lambda i, n, t, a, z: {**who(i), "text": t, "start": a, "end": z})
    assert [line.speaker for line in read(as_file(rows)).lines] == ["Speaker 1", "Speaker 2"] * 2


def test_rows_that_have_only_an_end_start_where_the_last_ended():
    rows = each(lambda i, n, t, a, z: {"alternatives": [{"transcript": t}], "resultEndTime": f"{z}s"})
    lines = read(as_file({"results": rows})).lines
    assert [line.text for line in lines] == [text for _, text in MEETING]
    assert [line.start for line in lines] == [None, 13, 23, 33]


def test_a_spreadsheets_quoting_is_taken_off_tabbed_cells():
    file = table(
        [["Speaker", "Start", "Text"]], lambda i, n, t, a, z: [n, a, f'The "log": {t}'], delimiter="\t"
    )
    assert said(as_file(file)) == [(name, f'The "log": {text}') for name, text in MEETING]


def test_a_mood_is_no_speaker():
    rows = each(lambda i, n, t, a, z: {"start": a, "end": z, "text": t, "sentiment": ["Calm", "Glad"][i]})
    assert read(as_file(rows)).speakers == []


def test_a_whole_transcript_in_one_field_is_read_as_text():
    text = "\n".join(f"{name}: {words}" for name, words in MEETING)
    assert said(as_file({"title": "Sync", "transcript": text})) == MEETING
