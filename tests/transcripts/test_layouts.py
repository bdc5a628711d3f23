import datetime as dt
import json

import docx
import pytest

from bot.transcripts import read
from tests.support.transcripts import ANA, BO, GUID, LAYOUTS, MEETING, said, saved, word_file


def vtt(*cues):
    return "\n\n".join(["WEBVTT", *cues])


def times(source):
    return [(line.start, line.end) for line in read(source.encode()).lines]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_speech_and_nothing_else(layout):
    assert said(LAYOUTS[layout](MEETING)) == MEETING


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_are_kept_as_written(layout):
    names = ["Ruiz, Ana", "Bo Lind (She/Her)", "Cy | Platform", "Łukasz", "kclowes", "Team Room 40/3125 (8)"]
    meeting = [(name, "Yes, we need an audit log.") for name in names * 2]
    assert said(LAYOUTS[layout](meeting)) == meeting


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_colon_in_speech_makes_no_speaker_and_markup_stays_text(layout):
    meeting = [*MEETING, (ANA, "One thing: tell <!channel> that a < b.")]
    assert said(LAYOUTS[layout](meeting)) == meeting


@pytest.mark.parametrize("layout", ["new teams text", "meet", "gemini", "otter", "plain", "zoom vtt"])
def test_a_word_file_reads_like_its_text(layout):
    assert said(word_file(LAYOUTS[layout](MEETING).splitlines())) == MEETING


def test_old_teams_word_files_break_rows_inside_one_paragraph():
    cues = [f"0:0:{n}0.0 --> 0:0:{n}3.0\n{name}\n{text}" for n, (name, text) in enumerate(MEETING, 1)]
    assert said(word_file(cues)) == MEETING


def test_word_tables_are_read_and_word_headings_are_not():
    document = docx.Document()
    document.add_heading("Billing: next quarter")
    for row, (name, text) in zip(document.add_table(4, 1).rows, MEETING, strict=True):
        row.cells[0].text = f"{name}: {text}"
    assert said(saved(document)) == MEETING


def test_old_teams_times_are_whole_milliseconds_and_never_negative():
    source = vtt("0:0:-6.-820 --> 0:0:1.5\n<v Ana>Hello.</v>", "0:0:9.40 --> 0:1:2.500\n<v Bo>Hi.</v>")
    assert times(source) == [(0, 1.005), (9.04, 62.5)]


def test_a_cue_that_ends_before_it_starts_keeps_its_words():
    assert times(vtt("00:09.000 --> 00:02.000\n<v Ana>Hello.")) == [(9, None)]


def test_wall_clock_times_count_from_the_first_entry_across_midnight():
    assert times("[Ana] 23:59:58\nCan we fix it?\n\n[bo] 00:00:03\nYes.") == [(0, None), (5, None)]


def test_meet_turns_take_the_time_of_the_marker_above_them():
    source = "Ana: We need it.\n00:05:00\nBo: Agreed.\nMeeting ended after 00:06:10"
    assert times(source) == [(None, None), (300, None)]


@pytest.mark.parametrize(
    "source",
    [
        "start\tend\ttext\n1500\t3000\tWe need it.",
        json.dumps({"transcription": [{"offsets": {"from": 1500, "to": 3000}, "text": " We need it."}]}),
        json.dumps(
            {"sentences": [{"speaker_name": None, "text": "We need it.", "start_time": 1.5, "end_time": 3}]}
        ),
        "0:00:01.500,0:00:03.000\nWe need it.",
        "00:00:01.500 --> 00:00:03.000\n\nWe need it.",
        vtt(f"{GUID}-0\n00:00:01.500 --> 00:00:03.000\nWe need it."),
        vtt('1 "" (0)\n00:00:01.500 --> 00:00:03.000\nWe need it.'),
    ],
    ids=["whisper tsv", "whisper.cpp", "fireflies api", "youtube sbv", "graph", "onedrive", "webex"],
)
def test_a_file_with_no_names_has_no_speakers(source):
    assert said(source) == [(None, "We need it.")]
    assert times(source) == [(1.5, 3)]


@pytest.mark.parametrize("layout", ["otter", "plain", "zoom vtt", "new teams vtt"])
def test_an_unknown_speaker_stays_unknown(layout):
    source = LAYOUTS[layout]([*MEETING, ("Unknown Speaker", "I object.")])
    assert said(source) == [*MEETING, (None, "I object.")]


def test_a_cue_with_no_name_is_not_given_to_the_last_speaker():
    source = vtt("00:01.000 --> 00:02.000\nAna: We need", "00:02.000 --> 00:03.000\nOne thing: a log.")
    assert said(source) == [("Ana", "We need"), (None, "One thing: a log.")]


def test_a_webex_name_may_hold_brackets_and_lack_a_number():
    assert said(vtt('1 "Ana (Acme)"\n00:01.000 --> 00:02.000\nHello.')) == [("Ana (Acme)", "Hello.")]


def test_one_cue_may_hold_several_speakers():
    source = vtt("00:01.000 --> 00:05.000\n(Ana Ruiz)\nWe need it.\n(Bo Lind)\nAgreed.")
    assert said(source) == [(ANA, "We need it."), (BO, "Agreed.")]


def test_graph_text_just_above_the_next_timing_is_no_cue_id():
    source = "00:01.000 --> 00:02.000\n\nAgreed\n00:15.000 --> 00:16.000\n\nGo."
    assert said(source) == [(None, "Agreed"), (None, "Go.")]


def test_a_sound_in_brackets_is_no_speaker():
    source = vtt("00:01.000 --> 00:05.000\n(Ana Ruiz)\nWe need it.", "00:05.000 --> 00:06.000\n(Laughter)")
    assert read(source.encode()).speakers == [ANA]


def test_comments_stray_rows_and_word_times_are_not_speech():
    source = vtt(
        "NOTE Made by a tool.",
        "intro\n00:01.000 --> 00:02.000 align:start\n<v Ana>We<00:00:01.500><c> need</c> R&amp;D.",
        "stray",
        "NOTE Checked.",
        "00:03.000 --> 00:04.000\n<v Bo>Agreed.",
    )
    assert said(source) == [("Ana", "We need R&D."), ("Bo", "Agreed.")]


def test_rolling_captions_are_read_once():
    rows = ["we need", "we need\nan audit log", "an audit log\nby friday"]
    source = vtt(*(f"00:0{n}.000 --> 00:0{n + 1}.000\n{row}" for n, row in enumerate(rows)))
    assert said(source) == [(None, "we need an audit log by friday")]


@pytest.mark.parametrize("sender", ["Bo Lind", "bo"])
@pytest.mark.parametrize("reply", ['"Ship on Fri..."\n\n', "“Ship on Friday?”:\n", '"Ship on Friday?": '])
def test_quoted_replies_and_reactions_are_not_the_senders_words(sender, reply):
    source = (
        "00:04:10\tana:\tShip on Friday?\r\n"
        '00:04:15\tCy:\tReacted to "Ship on Fri..." with 👍\r\n'
        f"00:04:30\t{sender}:\tReplying to {reply}Monday is safer.\r\n"
    )
    assert said(source) == [("ana", "Ship on Friday?"), (sender, "Monday is safer.")]


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("to", ["to Ana Ruiz(Direct Message)", " to  Ana Ruiz(Privately) ", "To Ana Ruiz"])
def test_private_chat_messages_are_left_out(to, asked):
    source = (
        f"14:04:10 From Bo Lind {to}:\n\tI quit.\n\tTell nobody.\n14:04:12 From Ana Ruiz to Everyone:\n\tHi."
    )
    assert said(source, asked) == [(ANA, "Hi.")]


@pytest.mark.parametrize(
    "around",
    [
        "Summary\nThe team chose Kafka.\n\nQueue: We chose Kafka.\n\nTranscript\n{}",
        "{}\nAI Summary: The team chose Kafka.\nIt is fast.",
        "{}\n## Key takeaways\n\n- The team chose Kafka.",
    ],
)
def test_a_summary_beside_the_speech_is_left_out(around):
    assert said(around.format(LAYOUTS["plain"](MEETING))) == MEETING


def test_speech_that_sounds_like_a_notice_or_a_heading_is_kept():
    rows = ["I think Bo started transcription", "so send me the", "details", "before 10:30"]
    source = LAYOUTS["new teams text"]([(ANA, "\n".join(rows))])
    assert said(source) == [(ANA, " ".join(rows))]


@pytest.mark.parametrize(
    ("layout", "title"),
    [("new teams text", "Weekly sync"), ("meet", "Sync: billing"), ("gemini", "Weekly sync")],
)
def test_a_tools_header_gives_the_title_and_date(layout, title):
    transcript = read(LAYOUTS[layout](MEETING).encode())
    assert (transcript.title, transcript.date) == (title, dt.date(2026, 1, 5))


@pytest.mark.parametrize(
    "source",
    [
        vtt("NOTE Date: 2026-01-05", "00:01.000 --> 00:02.000\n<v Ana>Hello."),
        "2026-01-05 14:04:10 From Ana to Everyone:\n\tHello.",
        '{"dateString": "2026-01-05T10:00:00Z", '
        '"sentences": [{"speaker_name": "Ana", "text": "Hi.", "start_time": 1}]}',
    ],
)
def test_other_layouts_give_the_date_that_they_state(source):
    assert read(source.encode()).date == dt.date(2026, 1, 5)


@pytest.mark.parametrize(
    ("header", "date"),
    [
        ("Date: 5th January 2026", dt.date(2026, 1, 5)),
        ("Sync, Mon 25/01/2026", dt.date(2026, 1, 25)),
        ("Date: 01/02/2026", None),
        ("Date: 2026-02-30", None),
        ("Launch by 5 Jan 2026", None),
    ],
)
def test_a_typed_date_counts_only_if_it_is_plainly_the_meetings(header, date):
    assert read(f"{header}\n\n{LAYOUTS['plain'](MEETING)}".encode()).date == date
