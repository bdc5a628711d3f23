import pytest

from agents.architecture.adr_writer import ROOM
from agents.interfaces.memory import Link
from agents.records.adr import Adr
from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from bot import transcripts
from bot.engine.editable import editable
from bot.store.tables import LinkRow, RecordRow
from tests.agents.architecture.architect import point
from tests.support.meeting import POSTGRES, weighed
from tests.support.runs import WEDNESDAY, submit
from tests.support.settings import keyless

SPEECH = [
    ("Cy Oduya", "Jobs get lost whenever the worker restarts."),
    ("Bo Lind", "We could put them in Redis, it's fast."),
    ("Ana Ruiz", "That would be one more server to run."),
    ("Di Novak", "Is anyone else's camera frozen?"),
    ("Bo Lind", "We only see two hundred jobs a day."),
    ("Ana Ruiz", "And we already run Postgres."),
    ("Ana Ruiz", "We have decided to use Postgres for the queue."),
]
DISCUSSED = {
    "context": [point("Jobs are lost when the worker restarts.", 1)],
    "drivers": [point("There are only 200 jobs a day.", 5)],
    "options": [
        point("Postgres", 7, pros=[], cons=[]),
        point("Redis", 2, pros=[point("It is fast.", 2)], cons=[point("It is one more server.", 3)]),
    ],
    "reasons": [point("The team already runs Postgres.", 6)],
}


@pytest.fixture
def upload(start, settings):
    return start(settings)


def written(upload):
    run = upload(speech=SPEECH)
    run.decide(POSTGRES, "approved")
    return run


def test_an_adr_holds_what_was_said_and_says_what_was_not(upload, script):
    script.adr |= DISCUSSED
    view = written(upload).only("ADR")
    assert (view.row.state, view.row.gate, view.warnings) == ("open", True, ())
    assert view.record.document().split("\n\n") == [
        "# Postgres for the queue",
        "## Context and problem",
        "Jobs are lost when the worker restarts.",
        "## Decision drivers",
        "- There are only 200 jobs a day.",
        "## Considered options",
        "- Postgres\n- Redis",
        "## Decision outcome",
        POSTGRES,
        "Reasons: The team already runs Postgres.",
        "## Consequences",
        "Not discussed.",
        "## Pros and cons of the options",
        "- Redis (for): It is fast.\n- Redis (against): It is one more server.\n",
    ]
    assert [said.line for said in view.record.evidence] == [7, 6, 2, 3, 1, 5]
    assert view.record.deciders == ("Ana Ruiz", "Bo Lind", "Cy Oduya")


def test_points_that_cite_nothing_real_are_dropped_and_numbers_are_checked(upload, script):
    script.adr |= {
        "title": "Postgres for the 16 queues",
        "options": [point("Kafka", pros=[point("It scales.", 4)], cons=[])],
        "reasons": [point("It is transactional.", 99)],
        "drivers": [point("There are 500 jobs a day.", 5, 0)],
    }
    adr = written(upload).only("ADR").record
    assert (adr.options, adr.pros_and_cons, adr.outcome) == ((), (), f"{POSTGRES}\nReasons: Not discussed.")
    assert adr.deciders == ("Ana Ruiz", "Bo Lind")
    assert adr.warnings == (
        "Points left out because they cite no line of the meeting: 2.",
        "It also cited lines that do not exist.",
        "Not said in the meeting: 500, 16.",
    )
    assert adr.edited({"title": "Queue"}).warnings == adr.warnings
    assert adr.edited({"drivers": ()}).warnings == ()


def test_other_decisions_get_no_adr(upload, script):
    script.minutes["decisions"] = [weighed(POSTGRES, 7, architectural=False)]
    assert written(upload).steps["adr_writer"] == "idle"
    assert script.asked("AdrReply") == []


def test_with_no_key_it_declines(start, settings):
    run = start(keyless(settings))()
    run.decide("DEC-001", "approved")
    assert run.steps["adr_writer"] == "declined"


def test_a_long_meeting_is_read_mostly_before_the_decision(upload, script):
    chat = [("Di Novak", " ".join(["and the weather was mild"] * 8).capitalize() + ".")]
    speech = chat * 250 + SPEECH + chat * 150
    script.minutes["decisions"] = [weighed(POSTGRES, 257, architectural=True)]
    script.adr["drivers"] = [point("It was not shown.", 1)]
    cues = "\n".join(f"{speaker}: {text}" for speaker, text in speech)
    run = started(upload.args[0], cues)
    run.decide(POSTGRES, "approved")
    (asked,) = script.asked("AdrReply")
    assert [f"[{n}] " in asked for n in (1, 110, 257, 300, 400)] == [False, True, True, True, False]
    assert len(asked) < ROOM + 1000
    assert run.only("ADR").record.drivers == ()


def started(engine, text):
    transcript = transcripts.read(text.encode(), asked=True)
    return submit(engine, Meeting(title="Sync", date=WEDNESDAY), transcript)


def test_a_decision_with_no_evidence_gets_an_adr_that_says_so(upload, script):
    run = upload(speech=SPEECH)
    with run.engine.change(run.id) as changing:
        added = Decision(text="Keep 3 replicas.", architectural=True)
        row = RecordRow(leg_id=changing.first_leg.id, state="checking", author="ana", offline=False)
        changing.add(added, row)
    script.adr["title"] = "3 replicas"
    run.decide(added.text, "approved")
    view = run.only("ADR")
    assert view.warnings == ("Nothing that was said in the meeting supports this.",)
    assert view.record.deciders == ()
    assert "A person added it" in script.asked("AdrReply")[0]


def test_a_redo_passes_on_its_note_and_an_edited_decision_revises_the_adr(upload, script):
    run = written(upload)
    run.again("adr_writer", "Mention Redis.")
    assert "- Mention Redis." in script.asked("AdrReply")[-1]
    run.decide("ARC-001", "approved")
    run.edit("DEC-001", text="Use SQLite for the queue.")
    run.decide("DEC-001", "approved")
    view = run.only("ADR")
    assert (view.row.name, view.row.state) == ("ARC-001", "open")
    assert view.record.outcome.startswith("Use SQLite for the queue.")


def test_an_adr_supersedes_that_of_a_decision_which_its_own_replaced(upload):
    first, unrelated = written(upload), written(upload)
    first.decide("ARC-001", "approved")
    unrelated.decide("ARC-002", "approved")
    between, last = upload(speech=SPEECH), upload(speech=SPEECH)
    for run, name, older in ((between, "DEC-003", "DEC-001"), (last, "DEC-004", "DEC-003")):
        with run.engine.database.write() as session:
            session.add(LinkRow(source=name, relation="revises", target=older, live=False))
        run.decide(name, "approved")
    view = last.only("ADR")
    assert [tie.link for tie in view.relations] == [Link(view.row.name, "supersedes", "ARC-001")]


def test_the_card_stays_short_and_the_document_keeps_everything_as_text():
    long = "word " * 200
    points = (*[long] * 10, "## Last <b>@all</b>")
    lists = dict.fromkeys(("drivers", "options", "consequences", "pros_and_cons", "deciders"), points)
    adr = Adr(title=long, context=f"{long}\n## Decision outcome", outcome=long, **lists)
    card = adr.card()
    assert len(card.text) + sum(len(label) + len(text) for label, text in card.facts) < 2500
    assert adr.document().count("\n## ") == len(editable(Adr)) - 1
    assert adr.document().count("- \\#\\# Last \\<b\\>\\@\u200ball") == 4
