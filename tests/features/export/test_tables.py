"""The approved records as JSON and CSV, and whose they are."""

import csv
import io
import json

import pytest

from agents.text.credentials import MASK
from bot.cli.terminal import service_for
from bot.features.export.formats import FORMATS
from bot.service import project_service
from tests.features.documents.test_checking import TOKEN


def exported(service, ending):
    FORMATS[ending].write(service, out := io.StringIO())
    return out.getvalue()


def rows(service, **how):
    text = exported(service, "csv")
    assert text.startswith("\ufeffid,")
    return list(csv.reader(io.StringIO(text[1:]), **how))


@pytest.fixture
def service(engine):
    return service_for(engine, "C1", "ana")


@pytest.mark.both_databases
def test_it_has_what_was_approved_as_it_was_approved(past, service):
    assert json.loads(exported(service, "json")) == []
    meeting = past.meeting()
    past.ticket(past.requirement(meeting, "Be quick."), "TASK-12")
    past.requirement(meeting, "Only a draft.", state="open")
    past.requirement(meeting, "Turned down.", state="rejected")
    past.review(past.requirement(meeting, "Withdrawn."), "rejected")
    past.edit(
        past.requirement(past.meeting(day=11), "Be quicker.", supersedes="REQ-001"), "Not approved yet."
    )
    first, ticket, second = json.loads(exported(service, "json"))
    assert {key: first[key] for key in ("id", "kind", "text", "status", "approved_by", "evidence")} == {
        "id": "REQ-001",
        "kind": "requirement",
        "text": "Be quick.",
        "status": "superseded",
        "approved_by": "Ana",
        "evidence": [
            {"line": 3, "speaker": "Ana Ruiz", "start": 185, "end": 190, "quote": "Well, Be quick."}
        ],
    }
    assert {"relation": "superseded by", "id": "REQ-005"} in first["links"]
    assert (ticket["key"], second["text"], second["status"]) == ("TASK-12", "Be quicker.", "in force")
    header, *found = rows(service)
    assert (header, [row[0] for row in found]) == (list(first), ["REQ-001", "TKT-001", "REQ-005"])
    assert found[0][header.index("evidence")] == "“Well, Be quick.” (Ana Ruiz, 3:05)"
    assert "Not approved yet" not in "".join(exported(service, ending) for ending in FORMATS)


def test_cells_stay_text_in_a_spreadsheet(past, service):
    values = [
        "=1+1",
        "@SUM(A1)",
        "-2+3",
        "+49 30",
        "007",
        "1e5",
        "3/4",
        "Mar 4",
        "DEC-2024",
        "9:30 pm",
        "TRUE",
        "5%",
    ]
    words = ["Żółć 請求書 😀", "March is busy.", "DEC-001", "60 seconds.", "May", 'He said "no", twice.']
    meeting = past.meeting()
    for text in (*values, *words, "One;=cmd|x\n=two"):
        past.decision(meeting, text)
    *cells, _ = (row[2] for row in rows(service)[1:])
    assert cells == [*(f"'{text}" for text in values), *words]
    with_semicolons = [cell for row in rows(service, delimiter=";") for cell in row]
    assert [cell for cell in with_semicolons if cell.lstrip(' "').startswith(tuple("=+-@"))] == []


@pytest.mark.parametrize("ending", FORMATS)
def test_a_channel_gets_only_what_it_may_see_and_the_data_folder_all_of_its_project(past, engine, ending):
    def seen(service):
        text = exported(service, ending)
        return [word for word in ("Ours", "Theirs", "Elsewhere", "REQ-002", "Undecided") if word in text]

    past.requirement(past.meeting(), "Ours.")
    past.requirement(theirs := past.meeting(channel="C2"), "Theirs.", repeats="REQ-001")
    past.requirement(theirs, "Undecided.", state="open")
    past.requirement(past.meeting(channel="C9"), "Elsewhere.")
    shared = seen(service_for(engine, "C1"))
    assert {"Ours", "Theirs"} <= set(shared) <= {"Ours", "Theirs", "REQ-002"}
    engine.frontend.with_guests = {"C1"}
    assert seen(service_for(engine, "C1")) == ["Ours"]
    engine.frontend.with_guests, engine.frontend.private = set(), {"C2"}
    assert seen(service_for(engine, "C1")) == ["Ours"]
    assert {"Ours", "Theirs"} <= set(seen(project_service(engine, "app"))) <= {"Ours", "Theirs", "REQ-002"}


@pytest.mark.parametrize("ending", FORMATS)
def test_a_credential_that_was_stored_before_its_rule_is_masked_as_in_slack(past, service, ending):
    past.decision(past.meeting(f"Rotating {TOKEN}"), f"Deploy with {TOKEN} for now.")
    text = exported(service, ending)
    assert f"Deploy with {MASK} for now." in text and TOKEN[:20] not in text


def test_a_cell_that_almost_reads_as_a_date_takes_no_longer(past, service):
    past.decision(past.meeting(), text := f"1 {'May ' * 40}or never.")
    assert rows(service)[1][2] == text
