"""Comparing the wordings of an agent with tools. The cases and replies are model-written."""

import socket

import pytest
import yaml

from agents.prompting.golden import parse
from agents.prompting.template import packaged
from bot.store.tables import CallRow
from evals.messages_api import Calls
from tests.support.prompts import card, decide_card, worded
from tests.support.tools import need

PLANNER = "ship/planner.md"


def planner_edit(prompt_folder, words):
    prompt_folder.write(PLANNER, worded(words, PLANNER))
    (run,) = prompt_folder.poll()
    return run


def test_a_planner_that_stops_asking_is_a_regression(prompt_folder, claude):
    need("bwrap", "bubblewrap")

    def answer(request):
        asks = "What colour?" if request.system.startswith("Never mind.") else "Does the ADR allow it?"
        return Calls(("ask", {"questions": [asks]}))

    claude.answer = answer
    run = planner_edit(prompt_folder, "Never mind.")
    (warning,) = card(run).warnings
    assert warning.endswith("now misses: it asks about the decision not to store card numbers")
    assert "Golden cases passed: 1 → 0 of 2" in card(run).record.report
    assert len(run.rows(CallRow)) == len(claude.requests) == 4


def test_a_planners_wording_that_cannot_be_filled_in_leaves_nothing_to_approve(prompt_folder, claude):
    need("bwrap", "bubblewrap")
    claude.answer = lambda request: Calls(("ask", {"questions": ["Why?"]}))
    assert card(planner_edit(prompt_folder, '{{ "a" + 1 }}')).row.kind == "broken prompt"


def test_with_no_sandbox_the_card_opens_with_one_warning(prompt_folder, claude, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "no programs"))
    run = planner_edit(prompt_folder, "Be brief.")
    (warning,) = card(run).warnings
    assert "apt-get install bubblewrap" in warning and card(run).record.untried and claude.requests == []
    decide_card(run, "approved")
    assert [one.agent for one in prompt_folder.standing.in_force if one.source == "override"] == ["planner"]


def test_a_projects_exercise_reaches_neither_the_network_nor_the_host(prompt_folder, claude, tmp_path):
    need("bwrap", "bubblewrap")
    claude.answer = lambda request: Calls(("finish", {"files": [], "note": "It was mistaken."}))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        checks = [{"that": "it runs", "run": f": >{tmp_path}/touched; : >/dev/tcp/127.0.0.1/{port}; true"}]
        files = [{"a.txt": "a\n"}, {"requirements.txt": f"http://127.0.0.1:{port}/a-1-py3-none-any.whl\n"}]
        files.append(files[0])
        cases = [
            {
                "name": case.name,
                "exercise": {"task": "Go", "files": its, "blockers": ["a"], "afterwards": checks},
                "expect": [{"that": "it asks nothing", "at": "question", "most": 0}],
            }
            for case, its in zip(parse(packaged("ship/implementer.cases.yaml")), files, strict=True)
        ]
        prompt_folder.write("ship/implementer.cases.yaml", yaml.safe_dump(cases))
        prompt_folder.write("ship/implementer.md", worded("Be brief.", "ship/implementer.md"))
        (run,) = prompt_folder.poll()
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "Golden cases passed: 2 → 2 of 2" in card(run).record.report
    assert "an exercise has no network" in card(run).warnings[0] and not (tmp_path / "touched").exists()


@pytest.mark.long
def test_the_recipe_writers_cases_can_be_passed(prompt_folder, claude):
    need("bwrap", "bubblewrap")
    need("npm", "npm")

    def answer(request):
        recipe = {
            "setup": None,
            "services": None,
            "env": ["PRICES_REGION=eu"],
            "checks": None,
            "reason": "So.",
        }
        if "slug.js" in request.user:
            recipe |= {"env": [], "checks": ["node --test spec/*.js"]}
        return Calls(("submit_recipe", recipe))

    claude.answer = answer
    prompt_folder.write("ship/recipe_writer.md", worded("Be brief.", "ship/recipe_writer.md"))
    (run,) = prompt_folder.poll()
    assert "Golden cases passed: 2 → 2 of 2" in card(run).record.report
