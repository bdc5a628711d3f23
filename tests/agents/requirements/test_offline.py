import datetime as dt
import re
from importlib import resources

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.meetings.offline_rules import find
from bot import transcripts
from bot.engine.card_views import OFFLINE
from tests.support.meeting_route import filler, spoken

OTHERS = ("Bo Lind (Terraform): Hm.", "Will Okoro: Hm.")


def found_in(*speech):
    return find(spoken(*speech))


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("requirement", "The export must finish within 60 seconds."),
        ("requirement", "Um, every invoice has to, has to be signed."),
        ("requirement", "Admins should be able to revoke a token."),
        ("requirement", "Passwords must not be logged."),
        ("requirement", "Our budget is four thousand dollars."),
        ("decision", "We’ve decided to use Postgres for the queue."),
        ("decision", "Okay, so we're gonna go with Postgres."),
        ("decision", "We won't support Internet Explorer."),
        ("action", "I'll write the migration."),
        ("action", "Let me follow up with legal."),
        ("question", "The open question is who pays for storage."),
    ],
)
def test_settled_wording_is_found(kind, words):
    (found,) = found_in(f"Ana Ruiz: {words}")
    assert (found.kind, found.fields["evidence"][0].quote) == (kind, words)


@pytest.mark.parametrize(
    "words",
    [
        "The next item has to do with error codes.",
        "Maybe the export must be encrypted.",
        "If we grow, the export must be faster.",
        "I don't think the export has to be encrypted.",
        "The export must be encrypted, or something.",
        "The export must be encrypted?",
        "We haven't decided on a database.",
        "Nothing was decided about the database.",
        "Have we decided on a database?",
        "We could go with Postgres.",
        "You must be joking.",
        "That must be annoying.",
        "The weather must be lovely there.",
        "Nobody has to be in costume.",
        "I have to run.",
        "I'll share my screen.",
        "I'll send the link in the chat.",
        "I'll fix it right now.",
        "I won't write the migration.",
        "Let's go for pizza.",
        "The script will update the config.",
        "Terraform will deploy the cluster.",
        "This feature will work on Windows.",
        "Can you review the migration?",
        "I can review the migration.",
    ],
)
def test_hedges_chatter_and_descriptions_are_not(words):
    assert found_in(f"Ana Ruiz: {words}", *OTHERS) == []


def test_casual_wording_does_not_count_amid_small_talk():
    choice = "Bo Lind: Let's go with the blue one."
    assert found_in("Ana Ruiz: I'm buying a bike this weekend.", choice) == []
    assert len(found_in("Ana Ruiz: I'm buying a bike this weekend.", *filler(10), choice)) == 1


@pytest.mark.parametrize(
    ("speech", "expected"),
    [
        (["Ana Ruiz: I'll write the migration by Friday."], [("Ana Ruiz", "by Friday")]),
        (["?: I'll write the migration."], [(None, None)]),
        (["Ana Ruiz: Bo will write the migration."], [("Bo Lind (Terraform)", None)]),
        (["Ana Ruiz: Bo will write it up.", "Bo Chen: Hm."], [("Bo", None)]),
        (["Ana Ruiz: Bo Chen will write it up.", "Bo Chen: Hm."], [("Bo Chen", None)]),
        (["Ana Ruiz: You'll write the migration."], [(None, None)]),
        (["Ana Ruiz: Can you review the plan today?", "Cy Park: Sure."], [("Cy Park", "today")]),
        (["Ana Ruiz: Can you review the plan?", "Cy Park: Yeah, no, I can't."], []),
        (["Ana Ruiz: I can review the plan.", "Cy Park: Okay."], [("Ana Ruiz", None)]),
        (
            ["Ana Ruiz: Bo will draft the plan by Monday, and I'll review the plan."],
            [("Bo Lind (Terraform)", "by Monday"), ("Ana Ruiz", None)],
        ),
        (["Ana Ruiz: I'll fix it the day after tomorrow."], [("Ana Ruiz", "the day after tomorrow")]),
        (["Ana Ruiz: I'll fix the build, but not today."], [("Ana Ruiz", None)]),
        (["Ana Ruiz: I'll review today's logs."], [("Ana Ruiz", None)]),
    ],
)
def test_an_owner_and_a_deadline_are_only_those_that_were_said(speech, expected):
    assert [(found.owner, found.due) for found in found_in(*speech, *OTHERS)] == expected


def test_a_statement_that_only_points_warns_and_cites_the_line_before():
    (found,) = found_in("Bo Lind: The nightly build is red.", "Ana Ruiz: I'll look into that.")
    assert found.fields["warnings"] == ("Unclear: what “that” refers to.",)
    assert [cited.line for cited in found.fields["evidence"]] == [2, 1]


def test_a_point_said_twice_is_given_once():
    assert len(found_in("Ana Ruiz: Exports must be signed.", "Bo Lind: So, exports must be signed!")) == 1


@given(st.integers(0, 60))
def test_where_in_the_meeting_a_sentence_falls_makes_no_difference(before):
    (found,) = found_in(*filler(before), "Ana Ruiz: Exports must be signed.", *filler(60 - before))
    assert found.fields["evidence"][0].line == before + 1


def test_with_no_key_everything_is_labelled_offline_and_no_model_is_called(route):
    transcript = spoken(
        "Ana Ruiz: Exports must be encrypted, that is a release blocker.",
        "Ana Ruiz: Reports must be printable, but that is not urgent.",
        "Bo Lind: We decided to keep the queue in Postgres.",
        "Bo Lind: I'll write the migration by Friday.",
    )
    result = route.hold(transcript, key=None)
    assert (result.mode, result.failures, route.api.requests) == ("offline", [], [])
    assert all(OFFLINE in entry.warnings for entry in (*result.overview, *result.items))
    assert all("Not checked: Evidence." in item.warnings for item in result.items)
    assert {item.evidence[0].line: (item.labels, item.owner, item.due) for item in result.items} == {
        1: (["non-functional", "P0"], None, None),
        2: (["functional", "P2"], None, None),
        3: (["architectural"], None, None),
        4: ([], "Bo Lind", dt.date(2025, 3, 14)),
    }


def test_a_real_software_call_gives_its_promises_and_little_else(corpus):
    call = transcripts.read((corpus / "transcripts/zoom-vtt/eth-rpc-standards-028.vtt").read_bytes())
    found = find(call)
    assert len(found) <= 10
    assert {(item.kind, item.owner, item.fields["text"]) for item in found} >= {
        ("decision", None, "I think the consensus is we can merge it once CI is green"),
        ("action", "Felix (Geth)", "I will do it today."),
        ("action", "Boma", "I guess, I can tag, One of the team members to this"),
        ("action", "Chase Wright", "I'll mark it ready."),
    }
    assert all(item.kind != "requirement" for item in found)


@pytest.mark.parametrize("package", ["agents", "prompts"])
def test_no_rule_or_prompt_names_the_subject_of_the_corpus(package):
    subject = (
        r"(?i)\b(remotes?|television|tv|teletext|batter(y|ies)|lcd|rubber|scroll|designers?|marketing)\b"
    )
    files = [file for file in (resources.files(package) / "requirements").iterdir() if file.is_file()]
    assert files
    assert [file.name for file in files if re.search(subject, file.read_text("utf-8"))] == []
