import json
import sysconfig
from pathlib import Path

import pytest

from bot.transcripts import MAX_BYTES, NotATranscript, Unreadable, read
from tests.support.transcripts import LAYOUTS, MEETING, archive, said, word_file

NEVER_SPEECH = {
    "a picture": b"\x89PNG\r\n\x1a\n" + bytes(64),
    "binary": bytes(range(256)) * 8,
    "a spreadsheet": archive({"xl/workbook.xml": "<workbook/>"}),
    "CSV": b"name,role\nAna,PM\nBo,Dev\n",
    "a log": b"2026-01-05 10:00:01 INFO Ana: signed in\n2026-01-05 10:00:02 ERROR Bo: timed out\n",
    "source code": b"import os\n\ndef main():\n    print(os.name)\n",
    "settings": b"name: CI\njobs:\n  test:\n    runs-on: ubuntu\n",
    "JSON": json.dumps({"Ana": "We need a log.", "Bo": "Agreed."}, indent=1).encode(),
}
LOOKALIKES = {
    "email": "From: Ana <ana@example.com>\nSubject: Logs\n\nBo: can you do it?\nCy: I need your review.",
    "letter": "Hi all,\n\nBo: can you do it?\nCy: I need your review.\n\nThanks,\nAna",
    "readme": "# Tool\n\nInstall: you need pip.\nRun: you should call it.\nHelp: stuck? Ask us.",
    "manual": f"# Formats\n\nWe read files like this.\n\n```\n{LAYOUTS['plain'](MEETING)}```\n\nThat is all.",
    "fixture": 'SAMPLE = """\n00:00:01.000 --> 00:00:02.000\nHello.\n"""',
    "faq": "Q: Can I pay by card?\nA: Yes.\nQ: Can I cancel?\nA: No, sorry.",
    "translations": "greeting: Hello, how are you?\nfarewell: Thanks, we miss you.\nconfirm: Are you sure?",
    "specification": "Performance: We must answer in a second.\nSecurity: We must encrypt it.",
    "changelog": "".join(
        f"- CVE-2026-{n}: Fixed a leak.\n- d/rules: Tidied.\n- d/{n}: Added.\n" for n in range(4)
    ),
    "form": "Binary compatible: Yes.\nSource compatible: Yes.\nSemantic compatible: No.\n" * 3,
    "scenarios": "Scenario: I log in\nGiven: I have an account\nThen: I see my page\n" * 2,
    "agenda": "Offsite\n\nWelcome  9:00\nBadges\n\nKeynote  10:00\nWhere next?\n\nLunch  12:00\nWe eat out.",
    "log like a chat": "10:00:01\tPayments:\tcharged card 4\n10:00:02\tMailer:\tsent receipt 4",
    "log like captions": "[main] 10:00:01\nStarted.\n[pool-1] 10:00:02\nPicked job 4.",
    "timetable": "start,end,text\n09:00,10:00,Standup\n10:00,11:00,Lunch",
    "annotations": '[{"start": 0, "end": 5, "text": "Paris", "type": "LOC"}]',
}


@pytest.mark.parametrize("asked", [False, True])
@pytest.mark.parametrize("kind", NEVER_SPEECH)
def test_what_is_never_speech_is_named_in_the_refusal(kind, asked):
    with pytest.raises(NotATranscript, match=kind):
        read(NEVER_SPEECH[kind], asked)


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_a_document_with_colons_or_times_is_left_alone(kind):
    with pytest.raises(NotATranscript):
        read(LOOKALIKES[kind].encode())


def test_the_files_of_a_python_installation_are_left_alone():
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[::4]
    readmes = sorted(Path(sysconfig.get_path("purelib")).glob("*.dist-info/METADATA"))
    assert modules and readmes
    for path in modules + readmes:
        with pytest.raises(NotATranscript):
            read(path.read_bytes()[:20_000])


def test_notes_are_read_only_when_a_person_asks():
    notes = "# Sync\n\nWe agreed to keep logs for 90 days.\n\n- Bo drafts the schema"
    with pytest.raises(NotATranscript):
        read(notes.encode())
    assert said(notes, asked=True) == [
        (None, "Sync"),
        (None, "We agreed to keep logs for 90 days."),
        (None, "Bo drafts the schema"),
    ]


def test_a_meeting_pasted_into_an_email_is_read_when_a_person_asks():
    email = f"From: Cy\nTo: Di\nSubject: Sync\n\n{LAYOUTS['plain'](MEETING)}"
    assert said(email, asked=True) == MEETING


FAULTS = {
    "empty": lambda: b" \r\n",
    "no speech": lambda: b"WEBVTT\n\n00:01.000 --> 00:02.000\n",
    "over 10 MB": lambda: b"a" * (MAX_BYTES + 1),
    "over 200,000 words": lambda: LAYOUTS["zoom vtt"]([("Ana", "so " * 200_001)]).encode(),
    "over 50 MB": lambda: archive({"word/document.xml": bytes(51 * 1024 * 1024)}),
    "docx is damaged": lambda: word_file(["Ana: Hello."])[:-200],
    "damaged. Download": lambda: archive({"word/document.xml": "<w:document><w:p>"}),
    "cut short": lambda: LAYOUTS["whisper json"](MEETING)[:-40].encode(),
    "files:read": lambda: b"<!DOCTYPE html><html><head><title>Slack</title></head>Sign in</html>",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_transcript_is_refused_aloud_with_its_cause(cause):
    with pytest.raises(Unreadable, match=cause) as refusal:
        read(FAULTS[cause]())
    assert not isinstance(refusal.value, NotATranscript)


def test_a_huge_file_is_refused_as_too_long_only_if_it_is_a_transcript():
    with pytest.raises(Unreadable, match="over 200,000 words"):
        read(LAYOUTS["plain"](MEETING).encode() * 15_000)
    with pytest.raises(NotATranscript):
        read(b"This is one sentence of a long book.\n" * 60_000)


def test_a_transcript_of_exactly_200_000_words_is_read():
    lines = said(LAYOUTS["zoom vtt"]([("Ana", "so " * 200_000)]))
    assert sum(len(text.split()) for _, text in lines) == 200_000
