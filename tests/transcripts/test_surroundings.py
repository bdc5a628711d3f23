"""What a tool writes around and among the turns is no speech, and no speech is lost with it."""

import datetime as dt

import pytest

from agents.records.meeting import describe
from bot.transcripts import read
from bot.transcripts.layout import Layout
from bot.transcripts.layouts import text
from tests.support.transcripts import said, verdict

MIRA, TOMAS = "Mira Okafor", "Tomas Eklund"
TALK = [(MIRA, "Right, let's begin."), (TOMAS, "I can profile it."), (MIRA, "Thanks."), (TOMAS, "Sure.")]


def written(style, **between):
    """The talk in this style. `after1="row"` puts a row below the first turn."""
    return "\n".join(
        style.format(name=name, text=words, time=f"0:{n}5") + between.get(f"after{n}", "")
        for n, (name, words) in enumerate(TALK, 1)
    )


PLAIN, ROWS, BLOCKS = "{name}: {text}", "[{time}] {name}: {text}", "{name}   {time}\n{text}\n"
ADVERT = "\nUpgrade to Pro to remove this message!\n"
FILES = {
    "a list of addresses": f"{MIRA}: mira@example.com\n{TOMAS}: tomas@example.com\n\n{written(PLAIN)}",
    "fields below": f"{written(PLAIN)}\n\nDauer: 12 Minuten\nExportiert von: {MIRA}",
    "a summary with no blank rows": (
        f"Résumé\nL'équipe a choisi Redis.\nPoints clés\nCache : Redis a été choisi.\nActions\n"
        f"{TOMAS} : préparer un test.\nCompte rendu intégral\n{written(PLAIN)}"
    ),
    "an ending in another language": f"{written(PLAIN)}\nLa reunión terminó después de 00:06:10 👋",
    "chapters": f"Chapters\n0:00 Intro\n0:30 Profiling\n\n{written(ROWS)}",
    "highlights above": f"Décisions\n[0:25] {TOMAS}: testera Redis\n\nConversation\n{written(ROWS)}",
    "highlights below": f"{written(BLOCKS)}\nKey moments\n{MIRA}   0:15\nDecided to use Redis.",
    "an event": written(ROWS, after2="\n[0:30] Recording paused"),
    "someone leaving": written(ROWS, after2=f"\n[0:30] {TOMAS} has left the meeting"),
    "a field that holds a name": f"Leitung: Di Novak\n{written(PLAIN)}",
    "a weekday in another language": written("{name} Dienstag 9:{time}\n{text}\n").replace("9:0:", "9:"),
    "people coming and going": written(
        BLOCKS, after1=f"\n{TOMAS} a rejoint la réunion\n", after2="\nZoé Blanc a quitté la réunion\n"
    ),
    "a recurring advert": written(BLOCKS, after2=ADVERT, after4=ADVERT),
    "a page's number": written(BLOCKS, after2="Page 1 of 2\n"),
    "a button below each turn": written("{time} {name}\n{text}\nCopy link"),
    "a role below each name": written("{name}\nLarkfield Ltd\n{time}\n{text}\n"),
    "a table's other columns": "| Who | When | Said | Score |\n|-|-|-|-|\n"
    + written("| {name} | {time} | {text} | 0.93 |"),
    "one row": written(ROWS).replace("\n", " "),
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_speech_is_read(name):
    assert said(FILES[name]) == TALK
    assert not read(FILES[name].encode()).notes


@pytest.mark.parametrize(
    ("source", "speaker", "words"),
    [
        (f"{written(BLOCKS)}\nI forgot that the logs are gone.", TOMAS, "the logs are gone"),
        (written(BLOCKS, after1="\nIt is late.\n", after4="\nLook at example.com."), TOMAS, "example.com"),
        (written(ROWS, after2="\n[0:30] Can anybody hear the room?"), None, "hear the room"),
        (f"[0:02] Is it recording yet?\n{written(ROWS)}", None, "recording yet"),
        (f"Devi Raman: morning all\n{written(PLAIN)}", "Devi Raman", "morning all"),
        (f"{written(PLAIN)}\n## Schluss\nDevi Raman: Bis morgen.", "Devi Raman", "Bis morgen"),
        (written(BLOCKS) + "\nDevi Raman   0:55\n10:30", "Devi Raman", "10:30"),
        (written("{name} ({time}):\n{text}\n", after2="\n(0:30):\nBy Thursday.\n"), TOMAS, "By Thursday"),
        (written(BLOCKS, after2="\nDevi Raman :palm_tree:   0:30\nI am away.\n"), "Devi Raman", "I am away"),
        (written(BLOCKS, after2=f"{MIRA} said so at 0:30 as you know\nIt is slow.\n"), TOMAS, "It is slow"),
        (written("{name}\t{text}", after2=f"\n{MIRA}\tWell") + f"\n{TOMAS}\tBye.", MIRA, "Well"),
        (written(PLAIN, after2=" It needs:\n- an index"), TOMAS, "an index"),
    ],
)
def test_speech_that_breaks_the_pattern_is_kept(source, speaker, words):
    assert words in " ".join(text for who, text in said(source) if who == speaker)


@pytest.mark.parametrize("name", ["Room 403", "Meeting Room", "Participant 2", "+44 20 7946 0000"])
@pytest.mark.parametrize("style", [PLAIN, ROWS, BLOCKS])
def test_a_room_or_a_telephone_can_speak(style, name):
    assert read(written(style).replace(TOMAS, name).encode()).speakers == [MIRA, name]


@pytest.mark.parametrize("private", [f"{TOMAS} (to {MIRA})", f"{TOMAS} to {MIRA} (privately)"])
def test_a_private_message_is_left_out_of_any_layout(private):
    source = written("[{time}] {name} (to Everyone): {text}", after2=f"\n[0:30] {private}: I quit.\nSorry.")
    assert said(source) == TALK


def test_a_clock_with_no_seconds_counts_in_minutes():
    source = "\n".join(f"14:0{n} <{name}> {words}" for n, (name, words) in enumerate(TALK))
    assert [line.start for line in read(source.encode()).lines] == [0, 60, 120, 180]


@pytest.mark.parametrize(
    "header",
    ["Date: 8 września 2026", "mardi 8 septembre 2026", "日時：2026年9月8日", "8.9.2026", "Date: Sep 8"],
)
def test_a_date_is_read_in_any_language_and_without_its_year(header):
    transcript = read(f"Sync\n{header}\n\n{written(PLAIN)}".encode())
    meeting = describe(transcript, "file.txt", "", uploaded=dt.date(2026, 9, 10))
    assert (meeting.date, meeting.date_assumed) == (dt.date(2026, 9, 8), False)


@pytest.mark.parametrize("header", ["Deadline: 8 Sep 2026", "Next meeting on 8 Sep 2026"])
def test_another_events_date_is_not_the_meetings(header):
    assert read(f"Sync\n{header}\n\n{written(PLAIN)}".encode()).date is None


def test_a_described_layout_is_applied_to_the_files_own_words():
    rows = [
        "Export 7",
        *written("{text} ~~ id=7 by {name} at {time}", after2="\n(muted)").splitlines(),
        "Bye",
    ]
    layout = Layout(
        turns=("{words} ~~ id={any} by {name} at {time}",), ignored=("(muted)",), first_row=2, last_row=6
    )
    assert [(turn.speaker, turn.text) for turn in text.read(rows, layout).turns] == TALK


@pytest.mark.parametrize(
    "template", ["", "(.*)+$", "{any}" * 40 + "!", "{name}{name}{words}{words}!", "a\n" * 9, "*" * 40]
)
def test_a_description_that_fits_nothing_gives_nothing(template):
    assert text.read(["a", "*" * 2000 + "a", "a " * 2000] * 2, Layout(turns=(template,))) is None


@pytest.mark.parametrize(
    ("source", "outcome"),
    [
        ("Ana: How do you refund today?\nDana: By hand.\nAna: For how long?\nDana: An hour.", "offered"),
        ("Okay, let's start. I think the page is slow. Can you profile it? Yes, by Thursday.", "offered"),
        ("P: ¿Dónde está mi factura?\nR: En su cuenta.\nP: ¿Puedo cancelar?\nR: Sí.", "left alone"),
        ("# Release notes\n\n## 1.2.0 - 2026-09-08\n\n- Fixed the export\n- Added a cache", "left alone"),
        ("[00:00.000 --> 00:04.000]  Okay, let's start.\n[00:04.000 --> 00:08.000]  It is slow.", "taken"),
    ],
)
def test_only_a_plain_meeting_is_taken_unasked(source, outcome):
    assert verdict(source) == outcome
