"""What is in force, and when people are asked."""

import shutil
from dataclasses import replace

import pytest
from pydantic import Field, create_model
from sqlalchemy import select

from agents.prompting.template import Prompt, packaged
from agents.records.meeting import Meeting
from agents.requirements.requirement_extractor import RequirementClaim, RequirementExtractor
from bot.engine.run import Refused
from bot.features.prompts.versions import contract_of
from bot.routes import ROUTING
from bot.store.tables import PromptRow, RunRow
from tests.support.prompts import AGENT, PATH, card, decide_card, notice, worded
from tests.support.runs import upload

PACKAGED = packaged(PATH).partition("\n")[0]


def extractor(**fields):
    """As another release might have it."""
    return type("Extractor", (RequirementExtractor,), {"reply": create_model("Reply", **fields)})()


def upgrade_schema(prompt_folder):
    routes = {
        trigger: route for trigger, route in ROUTING.routes.items() if trigger.__class__ is type(Meeting)
    }
    routes[Meeting] = [extractor(requirements=(list[RequirementClaim], ...), mood=(str, ""))]
    prompt_folder.claude.answer = lambda request: {"requirements": [], "mood": "calm"}
    prompt_folder.engine = replace(prompt_folder.engine, routing=replace(ROUTING, routes=routes))


def pinned_by_an_earlier_release(prompt_folder):
    with prompt_folder.engine.database.write() as session:
        for row in session.scalars(select(PromptRow)):
            path, text = next(iter(row.files.items()))
            row.files = {**row.files, path: f"Of old.\n{text}"}
            row.hash = Prompt(row.files[path]).hash


def test_the_packaged_text_is_pinned_with_no_card(prompt_folder):
    run = prompt_folder.meeting()
    (row,) = run.rows(PromptRow)
    assert (row.hash, row.files[PATH]) == (run.step(AGENT).prompt, packaged(PATH))
    assert "requirements/background.md" in row.files
    assert prompt_folder.poll() == []


def test_an_edit_waits_then_serves_its_project_alone_until_it_is_withdrawn(prompt_folder):
    first = prompt_folder.edit("Be terse.")
    assert "+Be terse." in card(first).card.code and card(first).row.gate
    assert (prompt_folder.poll(), prompt_folder.brief()) == ([], PACKAGED)
    decide_card(first, "approved")
    assert (prompt_folder.brief("C2"), prompt_folder.brief("C9")) == ("Be terse.", PACKAGED)
    assert prompt_folder.meeting().step(AGENT).prompt == card(first).record.changes[0].new

    second = prompt_folder.edit("Be kind.")
    assert prompt_folder.brief() == "Be terse."
    decide_card(second, "approved")
    assert prompt_folder.brief() == "Be kind."
    decide_card(second, "rejected")
    assert (prompt_folder.brief(), prompt_folder.poll()) == ("Be terse.", [])
    decide_card(first, "rejected")
    assert (prompt_folder.brief(), prompt_folder.poll()) == (PACKAGED, [])


def test_a_terminal_uses_the_packaged_text(prompt_folder, claude):
    decide_card(prompt_folder.edit("Be terse."), "approved")
    upload(replace(prompt_folder.engine, pins_prompts=False), only=AGENT)
    assert claude.requests[-1].system.startswith(PACKAGED)


def test_a_further_edit_outdates_the_waiting_card(keyless):
    first = keyless.edit("Be terse.")
    seen = first.seen(card(first).row.name)
    second = keyless.edit("Be kind.")
    assert "outdated" in notice(first) and first.cards == []
    with pytest.raises(Refused):
        first.decide(seen, "approved")
    assert [one.run.id for one in keyless.standing.waiting] == [second.id]
    (keyless.folder / PATH).unlink()
    assert (keyless.poll(), keyless.standing.waiting) == ([], [])


def test_an_approval_covers_the_text_shown_and_not_the_file(prompt_folder):
    run = prompt_folder.edit("Be terse.")
    prompt_folder.write(PATH, worded("Be rude."))
    decide_card(run, "approved")
    assert prompt_folder.brief() == "Be terse."
    (again,) = prompt_folder.poll()
    assert "-Be terse.\n+Be rude." in card(again).card.code


def test_a_rejected_text_is_not_asked_about_again_but_can_be_reopened(prompt_folder):
    run = prompt_folder.edit("Be terse.")
    decide_card(run, "rejected")
    prompt_folder.edit("Be kind.")
    prompt_folder.write(PATH, worded("Be terse."))
    assert prompt_folder.poll() == []
    decide_card(run, "reopened")
    assert prompt_folder.poll() == []
    decide_card(run, "approved")
    assert prompt_folder.brief() == "Be terse."


def test_a_rejection_lapses_once_another_wording_has_been_approved(keyless):
    decide_card(keyless.edit("Be terse."), "approved")
    (keyless.folder / PATH).unlink()
    decide_card(*keyless.poll(), "rejected")
    decide_card(keyless.edit("Be kind."), "approved")
    (keyless.folder / PATH).unlink()
    (removal,) = keyless.poll()
    assert "-Be kind." in card(removal).card.code


def test_a_diff_against_a_wording_that_was_rolled_back_cannot_be_approved(keyless):
    decide_card(first := keyless.edit("Be rude."), "approved")
    second = keyless.edit("Be rude.\n\nAnd terse.")
    assert "+Be rude." not in card(second).card.code
    decide_card(first, "rejected")
    with pytest.raises(Refused, match="no longer in force"):
        decide_card(second, "approved")
    (whole,) = keyless.poll()
    assert "+Be rude." in card(whole).card.code


def test_a_card_from_before_a_new_schema_cannot_be_approved(keyless):
    run = keyless.edit("Be terse.")
    upgrade_schema(keyless)
    run.engine = keyless.engine
    with pytest.raises(Refused, match="no longer in force"):
        decide_card(run, "approved")


def test_a_removal_is_asked_about_and_an_unreadable_folder_is_not_one(prompt_folder):
    decide_card(prompt_folder.edit("Be terse."), "approved")
    shutil.rmtree(prompt_folder.folder)
    (told,) = prompt_folder.poll()
    assert "can't be read" in notice(told) and told.cards == []
    assert (prompt_folder.poll(), prompt_folder.brief()) == ([], "Be terse.")
    prompt_folder.folder.mkdir()
    (removal,) = prompt_folder.poll()
    assert "-Be terse." in card(removal).card.code and prompt_folder.standing.faults == []
    decide_card(removal, "approved")
    assert prompt_folder.brief() == PACKAGED


def test_an_edit_to_an_included_file_is_one_card_and_costs_nothing_unasked(prompt_folder, claude):
    prompt_folder.write("requirements/sources.md", "Trust nobody.\n")
    prompt_folder.write("project/digest.md", worded("Be dry.", "project/digest.md"))
    shared, apart = sorted(prompt_folder.poll(), key=lambda run: -len(card(run).record.changes))
    assert card(apart).record.agents == "digest"
    assert {"minutes", AGENT} < {change.agent for change in card(shared).record.changes}
    assert card(shared).card.code.count("+Trust nobody.") == 1 and card(shared).record.untried
    assert not any("Trust nobody." in request.system for request in claude.requests)
    assert {row.channel for row in shared.rows(RunRow)} == {"C1"}
    decide_card(shared, "approved")
    prompt_folder.meeting()
    assert "Trust nobody." in claude.requests[-1].system


def test_a_broken_override_gets_one_message_and_no_card(prompt_folder):
    decide_card(prompt_folder.edit("Be terse."), "approved")
    told = prompt_folder.edit("{{ transcipt }}")
    assert "there is no variable transcipt" in notice(told) and told.cards == []
    assert (prompt_folder.poll(), prompt_folder.brief()) == ([], "Be terse.")
    assert card(prompt_folder.edit("Be kind.")).row.state == "open" and prompt_folder.standing.faults == []


def test_an_upgrade_that_rewords_many_prompts_is_one_card_and_no_bill(prompt_folder, claude):
    prompt_folder.meeting(only=None)
    pinned_by_an_earlier_release(prompt_folder)
    calls = len(claude.requests)
    (run,) = prompt_folder.poll()
    assert len(card(run).record.changes) > 3 and "An upgrade" in card(run).card.text
    assert (len(claude.requests), card(run).record.untried) == (calls, True)
    assert prompt_folder.brief() == "Of old."
    decide_card(run, "approved")
    assert prompt_folder.brief() == PACKAGED


def test_a_new_schema_puts_the_packaged_text_in_force_at_once_with_one_notice(prompt_folder):
    decide_card(prompt_folder.edit("Be terse."), "approved")
    upgrade_schema(prompt_folder)
    assert prompt_folder.brief() == PACKAGED
    (told,) = prompt_folder.poll()
    assert AGENT in notice(told) and "To bring an override back" in notice(told)
    assert prompt_folder.poll() == []
    decide_card(prompt_folder.edit("Be terse, again."), "approved")
    assert prompt_folder.brief() == "Be terse, again."


def test_a_new_schema_under_the_same_text_is_no_news(prompt_folder):
    prompt_folder.meeting()
    upgrade_schema(prompt_folder)
    assert prompt_folder.poll() == []


def test_the_wording_of_a_schema_is_no_part_of_the_contract():
    plain, described = extractor(title=(str, ...)), extractor(title=(str, Field(description="Short.")))
    assert contract_of(plain) == contract_of(described) != contract_of(extractor(description=(str, ...)))


def test_a_prompt_card_goes_where_there_are_no_guests_and_holds_for_the_project(prompt_folder):
    prompt_folder.engine.frontend.with_guests.add("C1")
    run = prompt_folder.edit("Be brief.")
    assert run.row.channel == "C2"
    decide_card(run, "approved")
    assert (prompt_folder.brief("C1"), prompt_folder.poll()) == ("Be brief.", [])
