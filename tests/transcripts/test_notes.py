"""Notes are read whole, are marked as notes, and put no words in anyone's mouth."""

import pytest

from bot.transcripts import read
from tests.support.transcripts import said, verdict

TURNS = "Mira: The page is slow.\nTomas: I can profile it.\nMira: Thanks.\n"
SPOKEN = [("Mira", "The page is slow."), ("Tomas", "I can profile it."), ("Mira", "Thanks.")]


@pytest.mark.parametrize(
    ("minutes", "entry"),
    [
        (f"{TURNS}\nAction items:\nTomas: install Redis\nMira: pay for it", "Tomas: install Redis"),
        (f"{TURNS}\nTo do:\n- Tomas installs Redis.", "Tomas installs Redis."),
        (f"{TURNS}\n## Aufgaben\n- Tomas misst die Seite", "Tomas misst die Seite"),
        (f"**Decisions**\n1. Cache the totals.\n\n**Discussion**\n{TURNS}", "Cache the totals."),
        (f"## Summary\nIt went well.\n\n{TURNS}\nNext steps\nTomas to measure.", "Tomas to measure."),
        (TURNS.replace("it.\n", "it.\n- Budget approved\n"), "Budget approved"),
        (TURNS.replace("it.\n", "it.\n\nWe cache the totals.\n\n## Close\n"), "We cache the totals."),
        (
            f"Anwesend: Mira, Tomas\n\n{TURNS}Beschluss: Wir cachen.\n\nOffen\n- Kosten",
            "Beschluss: Wir cachen.",
        ),
    ],
)
def test_typed_minutes_are_read_whole_and_an_entry_has_no_speaker(minutes, entry):
    lines = said(minutes)
    assert [line for line in lines if line[0]] == SPOKEN
    assert (None, entry) in lines
    assert read(minutes.encode()).notes


GEMINI = """\
# 📝 Notes
Sep 8, 2026
## Refunds check-in
Attachments
Transcript
### Summary
The team agreed to cache the totals.
### Details
* **Page Speed**: Mira said that the page is slow ([00:00:00](#00:00:00)).
* **Support Notice**: Devi will write to them.
### Suggested next steps
- [ ] \\[Tomas\\] Profile the page.

*You should review Gemini's notes to make sure they're accurate.*
"""
SPANISH = (
    GEMINI.replace("Summary", "Resumen")
    .replace("Details", "Detalles")
    .replace("Suggested next steps", "Pasos")
)
GRANOLA = """\
# Refunds check-in

Tue, 08 Sept 26

### Refund page
- The team agreed to cache the totals.

### Next Steps
- Tomas: profile the page
- Devi: write to support
- Tomas: report back

Chat with meeting transcript: https://example.com/d/123
"""


@pytest.mark.parametrize("notes", [GEMINI, SPANISH, GRANOLA], ids=["gemini", "spanish", "granola"])
def test_a_tools_notes_alone_are_offered_and_then_read_as_notes(notes):
    assert verdict(notes) == "offered"
    transcript = read(notes.encode(), asked=True)
    assert (transcript.notes, transcript.speakers, transcript.title) == (True, [], "Refunds check-in")
    words = " ".join(line.text for line in transcript.lines)
    assert "agreed to cache the totals" in words
    assert not any(mark in words for mark in ("**", "00:00", "should review", "https"))


@pytest.mark.parametrize("notes", [GEMINI, SPANISH], ids=["gemini", "spanish"])
def test_with_a_transcript_below_only_the_speech_counts(notes):
    source = f"{notes}\n# 📖 Transcript\n### 00:00:00\n{TURNS}"
    assert said(source) == SPOKEN
    assert not read(source.encode()).notes
