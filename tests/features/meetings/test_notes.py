"""What is drafted from notes says so wherever it goes, and never passes for someone's words."""

import io
import json

import pytest

from agents.interfaces.lookup import SearchRecord
from agents.meetings.material import NOTES
from agents.records.meeting import describe
from agents.records.transcript import FROM_NOTES, Line, Transcript
from bot.app import LAYOUTS
from bot.cli import drafting, report
from bot.features.export.formats import FORMATS
from bot.features.meetings.shared_minutes import shared_minutes
from bot.features.meetings.slack import short_cards
from tests.support.meeting import MIGRATION, POSTGRES, SPEECH, SUMMARY, TIMELY
from tests.support.publishing import ADR1, MIN1, REQ1, AdrScript, routing
from tests.support.questions import AnswerScript, ask
from tests.support.runs import WEDNESDAY


def notes(rows=SPEECH, **fields):
    lines = [Line(n=n, speaker=who, start=None, end=None, text=text) for n, (who, text) in enumerate(rows, 1)]
    return Transcript(**{"format": "notes", "lines": tuple(lines), "notes": True} | fields)


def test_the_agents_the_cards_and_every_way_of_reading_say_so(start_team, claude, script, model_folder):
    claude.answer = AnswerScript(script)
    team, transcript = start_team(), notes([*SPEECH[:7], ("Bo Lind", "migration, by Friday"), *SPEECH[8:]])
    meeting = team.submits(describe(transcript, "sync.md", "", WEDNESDAY), transcript)
    assert all(
        FROM_NOTES in meeting.card(text).card.labels for text in (SUMMARY, TIMELY, POSTGRES, MIGRATION)
    )
    assert meeting.card(MIGRATION).record.owner.name == "Bo Lind"
    with meeting.view() as run:
        assert FROM_NOTES in str(short_cards.folded(LAYOUTS.of(run), meeting.card(TIMELY)))
    team.approve("MIN-001", "REQ-001")
    assert {NOTES in one.user for one in claude.requests if "<transcript>" in one.user} == {True}

    asked = ask(
        team, "How fast is the export?", ("Within 60 seconds.", "REQ-001"), ("It is settled.", "MIN-001")
    )
    assert asked.section("Answer") == [
        f"Within 60 seconds. — REQ-001 ({FROM_NOTES})",
        f"From the minutes: It is settled. — MIN-001 ({FROM_NOTES})",
    ]
    service = team.service()
    added = service.add(meeting.row, "decision", "Keep the old export.", said="")
    assert FROM_NOTES in service.get(meeting.row, added).card.labels
    found = service.lookup.search(SearchRecord(query="zeppelin museum")).model_dump()
    assert all(line["from_notes"] for line in found["passages"][0]["lines"])
    FORMATS["json"].write(service, out := io.StringIO())
    assert all(FROM_NOTES in one["notes"] for one in json.loads(out.getvalue()))
    shared = shared_minutes(service, meeting.row).text
    assert (FROM_NOTES in shared.lower(), "Spoke" in shared) == (True, False)


@pytest.mark.long
def test_records_in_git_say_so(start_team, claude, repository):
    claude.answer = AdrScript()
    project = {"channels": ["C1"], "repositories": {"api": {"path": repository.path}}, "publish_to": "api"}
    team = start_team(routing(), {"api": project})
    team.submits(describe(notes(), "sync.md", "", WEDNESDAY), notes())
    team.approve(*team.names("requirement"), "ACT-001", "QST-001", "DEC-001", "ARC-001", "MIN-001")
    (branch,) = repository.branches
    pages = [repository.show(path, branch) for path in (MIN1, REQ1, ADR1)]
    assert all("from_notes: true" in page for page in pages)
    assert "From notes (Ana Ruiz), line 3" in pages[1]


@pytest.mark.long
def test_the_command_line_says_so(settings, model_folder):
    text = report.as_text(drafting.process_transcript(notes(), "sync.md", settings))
    assert FROM_NOTES in text.splitlines()[1]
    assert "(From notes (Ana Ruiz), line 3)" in text


def test_a_quote_of_speech_is_stored_as_it_was_before_notes_could_be_read():
    (quote,) = notes(notes=False).cite([3])
    assert list(quote.model_dump()) == ["line", "speaker", "start", "end", "quote"]
