"""A file with no layout that can be inferred gets one call, if someone asks for it."""

import json

import pytest
from sqlalchemy import select

from agents.base import Failure
from bot import transcripts
from bot.cli.drafting import describe_meeting
from bot.cli.terminal import service_for
from bot.features.meetings.layout_call import describe_layout
from bot.store.calls import cost_of
from bot.store.tables import CallRow
from bot.transcripts.layout import Layout
from evals.messages_api import HttpError, Stop
from tests.support.command import countersign
from tests.support.meeting import SPEECH, TIMELY

TEMPLATE = '<turn by="{name}">{words}</turn>'
LAYOUT = {"turns": [TEMPLATE], "ignored": ["</call>"], "first_row": 2, "last_row": None}
TOKEN = "ghp_" + "k9Xq2mPz7Lw4Rt8vN3bC" * 2


def xml(speech=SPEECH):
    return "\n".join(["<call>", *(TEMPLATE.format(name=n, words=w) for n, w in speech), "</call>"]).encode()


def described(data, **changes):
    return transcripts.read(data, True, lambda *_: Layout(**LAYOUT | changes))


def layout_calls(claude):
    return [request for request in claude.requests if request.title == "FileLayout"]


def test_code_applies_the_layout_so_the_words_are_the_files_own():
    assert [(line.speaker, line.text) for line in described(xml()).lines] == SPEECH


@pytest.mark.parametrize(
    ("opening", "title", "date"),
    [
        ('<?xml version="1.0" encoding="UTF-8"?><call>', None, "None"),
        ('<call date="2026-03-04">', None, "2026-03-04"),
        ('<call id="7" title="Q&amp;A" date="2026-03-04T10:00:00Z">', "Q&A", "2026-03-04"),
        ("<call><title>Exports</title>", "Exports", "None"),
    ],
)
def test_no_markup_of_xml_reaches_a_title_a_name_or_a_quote(opening, title, date):
    speech = [("Dee O&apos;Neil", "I&#39;d ask R&amp;D first."), *SPEECH]
    read = described(xml(speech).replace(b"<call>", opening.encode()))
    assert (read.lines[0].speaker, read.lines[0].text) == ("Dee O'Neil", "I'd ask R&D first.")
    assert (read.title, str(read.date)) == (title, date)


def test_a_turn_of_xml_that_the_layout_misses_is_not_given_to_the_speaker_before():
    data = xml(SPEECH * 3).replace(b"</call>", b'<turn muted by="Bo Lind">the export</turn>\n</call>')
    with pytest.raises(transcripts.NotATranscript):
        described(data)


def test_a_time_that_is_a_bare_number_is_left_out_and_the_speakers_are_kept():
    data = xml().replace(b"<turn ", b'<turn at="1200" ')
    read = described(data, turns=['<turn at="{time}" by="{name}">{words}</turn>'])
    assert [(line.speaker, line.text, line.start) for line in read.lines] == [(*one, None) for one in SPEECH]


@pytest.mark.parametrize(
    "wrong",
    [
        {"turns": ["{name} says {words}"]},
        {"turns": ['<turn by="{name} Ruiz">{words}</turn>'], "ignored": ['<turn by="Bo{any}']},
        {"last_row": 3},
        {"first_row": 10**9, "last_row": -4},
    ],
)
def test_a_layout_that_does_not_fit_or_loses_speech_is_not_used(wrong):
    with pytest.raises(transcripts.NotATranscript):
        described(xml(), **wrong)


def test_no_layout_may_cut_off_rows_that_the_model_never_saw():
    assert len(described(xml(SPEECH * 30)).lines) == 330
    with pytest.raises(transcripts.NotATranscript):
        described(xml(SPEECH * 30), last_row=200)


def test_the_model_sees_only_a_masked_sample_of_a_file_that_was_asked_for_and_has_no_layout():
    samples = []

    def read(data, asked):
        return transcripts.read(data, asked, lambda sample, _: samples.append(sample))

    read("\n".join(map(": ".join, SPEECH)).encode(), asked=True)
    with pytest.raises(transcripts.NotATranscript):
        read(xml(), asked=False)
    assert samples == []
    prose = f"The key is {TOKEN} now.\n" + "We went on about the export for a while.\n" * 5000
    assert read(prose.encode(), asked=True).format == "prose"
    assert (len(samples), TOKEN[:12] in samples[0], len(samples[0]) < 35_000) == (1, False, True)


@pytest.mark.both_databases
def test_the_call_is_charged_to_its_meeting_and_held_to_the_days_budget(start_team, script, claude):
    script.first["FileLayout"] = [{"layout": LAYOUT}, Stop("refusal")]
    engine = start_team().engine
    transcript = transcripts.read(xml(), True, lambda *file: describe_layout(engine, *file))
    run = service_for(engine, "C1").submit_meeting(describe_meeting(transcript, "call.xml", ""), transcript)
    with engine.database.read() as session:
        (call,) = session.scalars(select(CallRow))
        assert (call.model, cost_of(session, run.id) > 0) == (engine.settings.models["quick"], True)
    assert describe_layout(engine, "1|A file", "hash") is None

    engine = start_team(config={"budgets": {"day_usd": call.usd}}).engine
    with pytest.raises(Failure, match="left of today's"):
        describe_layout(engine, "1|A file", "hash")
    assert len(claude.requests) == 2


@pytest.mark.long
def test_the_offers_button_waits_out_an_outage_and_then_reads_the_speakers(slack, bot, script, claude):
    script.first["FileLayout"] = [lambda: HttpError(529) if down else None] * 50
    down, usual = True, script.reply
    script.reply = lambda request: {"layout": LAYOUT} if request.title == "FileLayout" else usual(request)
    thread = slack.drop(xml(), "transcript.xml")
    offer = slack.told(slack.ana, "Read this as a meeting?")
    assert claude.requests == []
    slack.ana.click(offer, "Read it")
    slack.told(slack.ana, "I will read that file when that has passed")
    down = False
    assert "Ana Ruiz" in thread.card(TIMELY)
    assert "from notes" not in thread.words


@pytest.mark.long
def test_the_shortcut_names_a_lasting_fault_and_spends_nothing_for_a_guest(slack, bot, script, claude):
    script.first["FileLayout"] = [HttpError(401)]
    thread = slack.drop(xml(), "call.xml")
    slack.guest.shortcut(thread.upload, "read_transcript")
    thread.says("I can't read call.xml. This looks like")
    assert claude.requests == []
    slack.ana.shortcut(thread.upload, "read_transcript")
    thread.says("I need Claude to find its layout")


@pytest.mark.long
def test_the_command_line_pays_for_one_call_and_says_when_it_goes_on_without(tmp_path, script, claude):
    key = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url}
    script.first["FileLayout"] = [{"layout": LAYOUT}, HttpError(401)]
    result = json.loads(countersign(tmp_path, "process", "-", "--json", stdin=xml().decode(), **key).stdout)
    assert (result["items"][0]["evidence"][0]["speaker"], len(layout_calls(claude))) == ("Ana Ruiz", 1)
    done = countersign(tmp_path, "read", "-", stdin="We agreed to keep logs.", **key)
    assert (done.returncode, "going on with no layout" in done.stderr) == (0, True)
