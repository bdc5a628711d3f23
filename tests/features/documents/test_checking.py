"""Drafts are checked against the requirement documents that the configuration names."""

from agents.architecture.drift_detector import NOT_FOR_GUESTS
from tests.features.documents.team_documents import KEPT, REDIS, SPEC, WEEK, indexed, meet
from tests.support.meeting import POSTGRES
from tests.support.publishing import poll_merges

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def shown(team):
    return team.asked("DriftReply")[-1].user.partition("</documents>")[0]


def test_a_reversed_requirement_is_warned_of_with_a_link_to_the_line(team_with, hub, repository):
    head = repository.push({"docs/notes.md": "Exports are kept for ever.", "docs/product/keys.md": TOKEN})
    team = team_with(hub)
    meeting = meet(team, requirements=[WEEK])
    (warning,) = meeting.card(WEEK).warnings
    assert warning.startswith(f"Conflicts with {SPEC}, line 5: “- {KEPT}” This says: “{WEEK}”")
    assert f"{hub.url}/acme/api/blob/{head}/{SPEC}?plain=1#L5" in meeting.drawn
    assert "keys.md" in shown(team) and TOKEN not in shown(team) and "for ever" not in shown(team)
    assert "supersede" not in meeting.drawn


def test_a_pattern_that_names_no_file_is_no_pass(team_with):
    meeting = meet(team_with(patterns=["docs/prodcut"]), requirements=[WEEK])
    unread = "No file matches requirement_documents: docs/prodcut."
    assert ("Architecture check", unread) in meeting.card(WEEK).card.facts


def test_the_bots_own_files_are_no_requirement_documents(team_with, repository):
    team = team_with(patterns=["docs/**"])
    meet(team, requirements=["Zeppelins are exported."]).approve("REQ-001").drain()
    repository.merge(*repository.branches)
    poll_merges(team)
    meet(team, requirements=[WEEK])
    assert KEPT in shown(team) and "Zeppelins" not in shown(team)


def test_a_channel_with_guests_is_warned_but_shown_nothing_of_the_document(team):
    team.frontend.with_guests.add("C1")
    meeting = meet(team, POSTGRES, requirements=[WEEK])
    assert meeting.card(POSTGRES).warnings == meeting.card(WEEK).warnings == (NOT_FOR_GUESTS,)
    assert not any(words in meeting.drawn for words in (REDIS, KEPT, "docs/", "can't hold", "supersede"))


def test_a_long_document_keeps_the_passage_for_every_draft(team, repository):
    filler = "".join(f"- Button {n} is blue, and each of its corners is round.\n" for n in range(60))
    topics = [f"topic{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    sections = (f"## Part {n}\n\n{filler}- No {topic[::-1]} is sold.\n" for n, topic in enumerate(topics))
    repository.push({SPEC: "\n".join(sections)})
    meet(team, requirements=[f"We sell a {topic[::-1]}." for topic in topics[-20:]])
    assert all(f"No {topic[::-1]} is sold." in shown(team) for topic in topics[-20:])
    assert "## Part 25" in shown(team)


def test_a_passage_with_none_of_a_drafts_words_is_found_by_meaning(
    team, repository, model_folder, monkeypatch
):
    monkeypatch.setattr("agents.repositories.passages.ROOM", 4000)
    filler = (f"## Part {n}\n\n{'The toolbar must have a round blue button. ' * 20}\n\n" for n in range(12))
    rule = "Shoppers can buy anonymously, without registering."
    repository.push({SPEC: f"{''.join(filler)}## Checkout\n\n{rule}\n\n{'x ' * 450}"})
    draft = "A customer must have an account to place an order."
    meet(team, requirements=[draft])
    assert rule not in shown(team)
    meet(indexed(team), requirements=[draft])
    assert rule in shown(team)
