import textwrap

import pytest

from bot.transcripts import read
from tests.support.transcripts import ANA, BO, LAYOUTS, MEETING, said

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank rows around": lambda text: f"\n\n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "coloured by a terminal": lambda text: f"\x1b[32m{text}\x1b[0m".encode(),
    "in a code block": lambda text: f"```\n{text}\n```\n".encode(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_how_a_file_was_saved_makes_no_difference(layout):
    text = LAYOUTS[layout](MEETING)
    for way, save in SAVED.items():
        assert read(save(text)) == read(text.encode()), way


@pytest.mark.parametrize("layout", ["plain", "zoom vtt", "otter", "zoom cloud chat"])
def test_windows_1252_keeps_its_accents(layout):
    meeting = [*MEETING, ("Zoë", "It’s €5 at the café."), ("José", "Sí, señor.")]
    assert said(LAYOUTS[layout](meeting).encode("cp1252")) == meeting


@pytest.mark.parametrize(
    "style",
    [
        "**{}:** {}",
        "**{}**: {}",
        "__{}__: {}",
        "*{}:* {}",
        "[{}]: {}",
        "{} : {}",
        "{}:{}",
        "{}:\t{}",
        "{}:\n{}\n",
        "{} - {}",
        "    {}: {}",
        "- {}: {}",
        "* **{}:** {}",
        "> {}: {}",
        "**{}**\n- {}\n",
        "[00:00:05] {}: {}",
        "[10:02 AM] {}: {}",
        "{} (00:05): {}",
        "2026-01-05 10:02:11 {}: {}",
        "{} 0:05\n{}\n",
    ],
)
def test_how_a_name_was_typed_makes_no_difference(style):
    assert said("\n".join(style.format(*turn) for turn in MEETING)) == MEETING


@pytest.mark.parametrize("width", [20, 30, 40, 72])
def test_wrapped_rows_read_like_whole_ones(width):
    meeting = [*MEETING, (ANA, "I have to say just one more thing: send me all the details by Friday.")]
    assert said("\n".join(textwrap.fill(f"{name}: {text}", width) for name, text in meeting)) == meeting


def test_an_indented_chat_keeps_its_private_messages_private():
    source = "14:04:10 From Ana to Everyone:\n\tHello.\n 14:04:12 From Bo to Ana(Direct Message):\n\tI quit."
    assert said(source) == [("Ana", "Hello.")]


@pytest.mark.parametrize("times", ["2000\t4000", "2000.0\t4000.0", "2\t4", "2.0\t4.0"])
def test_a_table_may_count_in_seconds_or_milliseconds(times):
    [line] = read(f"start\tend\ttext\n{times}\tWe need it.".encode()).lines
    assert (line.start, line.end) == (2, 4)


def test_a_segment_with_no_time_keeps_its_words():
    assert said(LAYOUTS["whisper json"](MEETING).replace('"start": 20.0', '"start": null')) == MEETING


def test_a_wrapped_row_that_opens_with_a_colon_makes_no_speaker():
    source = "Ana: We need a log, and one more\nthing: it has to be fast.\nBo: Agreed."
    assert said(source) == [
        ("Ana", "We need a log, and one more thing: it has to be fast."),
        ("Bo", "Agreed."),
    ]


@pytest.mark.parametrize(
    "meeting",
    [
        [("Ana", "We need an audit log."), ("Bo", "Agreed.")],
        [("Ana", "We need an audit log by Friday"), ("Bo", "ok")],
        [("Ana", "The export must finish in a minute."), ("Bo", "The report is due on Friday.")],
        [("ana", "we need an audit log"), ("bo", "ok i'll do it")],
        [("ana ruiz", "We need a log."), ("bo lind", "Agreed."), ("ana ruiz", "Thanks.")],
        [("A", "We need a log."), ("B", "Agreed."), ("A", "Thanks.")],
        [("Jürgen", "Der Export ist zu langsam."), ("Łukasz", "Das stimmt."), ("Jürgen", "Also gut.")],
        [("Анна", "Нам нужен журнал."), ("Борис", "Согласен."), ("Анна", "Хорошо.")],
        [("王伟", "我们需要审计日志。"), ("李娜", "同意。"), ("王伟", "周五完成。")],
    ],
)
def test_a_short_meeting_is_read_unasked(meeting):
    assert said(LAYOUTS["plain"](meeting)) == meeting


def test_a_header_and_an_agenda_make_no_speakers():
    header = "# Apollo: kick-off\n## Time: 14:00 UTC\nHost: Cy\nAttendees: Ana, Bo, Cy\n"
    header += "Agenda:\n- Logs: retention\n\n"
    assert said(header + LAYOUTS["plain"](MEETING)) == MEETING


def test_a_row_with_no_name_continues_the_turn():
    source = "Ana: We need an audit log.\nIt has to be append-only.\nBo: Agreed."
    assert said(source)[1] == ("Ana", "It has to be append-only.")


def test_a_doubtful_label_is_credited_to_nobody():
    assert said(LAYOUTS["plain"](MEETING) + "Tech lead: Fine by me.")[-1] == (None, "Tech lead: Fine by me.")


def test_code_pasted_into_a_meeting_makes_no_speaker():
    source = LAYOUTS["plain"](MEETING) + "```\nRetention: 90\n```\nAna Ruiz: Yes, like that."
    assert read(source.encode()).speakers == [ANA, BO]


def test_names_that_differ_only_in_case_are_one_person_and_others_are_not():
    source = LAYOUTS["plain"]([*MEETING, ("ana ruiz", "Yes."), ("ANA RUIZ", "No."), ("Anna Ruiz", "Maybe.")])
    assert read(source.encode()).speakers == [ANA, BO, "Anna Ruiz"]
