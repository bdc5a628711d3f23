"""What is taken from a project's folder, and what is refused."""

import os

import pytest
from jinja2 import TemplateError

from agents.base import Failure
from agents.prompting.template import Prompt, packaged
from bot.features.prompts.candidates import candidate_for, file_faults
from bot.features.prompts.overrides import Overrides, in_folder
from bot.features.prompts.versions import agents_with_prompts, as_packaged
from bot.routes import ROUTING
from bot.settings import Config
from tests.support.prompts import AGENT, CASES, CASES_PATH, PATH, worded, write

EXTRACTOR = ROUTING.agents[AGENT]
BROKEN = {
    "syntax": (worded("{% if comment"), "line 2"),
    "unknown variable": (worded("{{ transcipt }}"), "line 1: there is no variable transcipt. Did you mean"),
    "unknown field": (worded("{{ transcript.__class__ }}"), "there is no field __class__"),
    "no divider": ("Find requirements in {{ transcript }}", "needs one line"),
    "no material": ("Find requirements.\n<!-- material -->\n", "nothing after"),
    "across the divider": ("{% if comment %}\n<!-- material -->\n{% endif %}", "reaches across"),
    "missing include": (worded('{% include "ours/tone.md" %}'), "ours/tone.md, and there is no such file"),
    "escaping include": (worded('{% include "../pyproject.toml" %}'), "inside the folder"),
    "absolute include": (worded('{% include "/nowhere/tone.md" %}'), "inside the folder"),
    "computed include": (worded("{% include comment %}"), "inside the folder"),
    "including itself": (worded(f'{{% include "{PATH}" %}}'), "includes itself"),
    "many includes": (worded('{% include "requirements/sources.md" %}' * 40), "at most 30"),
    "not UTF-8": (worded("Café").encode("cp1252", "replace"), "not UTF-8"),
    "UTF-16": (worded("Hello").encode("utf-16-le"), "not UTF-8"),
    "huge": (worded("x" * 70_000), "over 64 KB"),
    "power": (worded("{{ 9 ** 9 ** 9 }}"), "can't call or multiply"),
    "range": (worded("{% for n in range(99999) %}{% endfor %}"), "can't call or multiply"),
    "padding": (worded("{{ comment | center(9999999999) }}"), "not among the filters"),
    "joining": (worded("{{ transcript | join(transcript) }}"), "join can't be given that"),
    "macro": (worded("{% macro m() %}{% endmacro %}"), "only the tags"),
    "loops": (worded("{% for a in comment %}{% for b in comment %}{% endfor %}{% endfor %}"), "never end"),
    "deep": (worded("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}"), "nested too deeply"),
}


@pytest.mark.parametrize(("text", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_override_names_its_file_and_its_cause(folder, text, cause):
    write(folder, PATH, text)
    wanted = candidate_for(EXTRACTOR, in_folder(folder))
    assert wanted.version is None
    assert wanted.fault.startswith(PATH) and cause in wanted.fault


@pytest.mark.parametrize("agent", agents_with_prompts(ROUTING).values(), ids=lambda agent: agent.name)
def test_every_packaged_prompt_can_be_the_start_of_an_override(agent):
    edited = {path: f"Be brief.\n{text}" for path, text in as_packaged(agent).files.items()}
    wanted = candidate_for(agent, Overrides(edited))
    assert (wanted.fault, wanted.own) == (None, edited)


def test_a_copy_saved_on_windows_is_no_new_version(folder):
    write(folder, PATH, packaged(PATH).replace("\n", "\r\n").encode("utf-8-sig"))
    assert (
        candidate_for(EXTRACTOR, in_folder(folder)).version.prompt.hash == as_packaged(EXTRACTOR).prompt.hash
    )


@pytest.mark.parametrize("end", ["", "\n\n\n", "\n  "])
def test_how_an_editor_ends_a_file_makes_no_new_version_and_joins_no_lines(folder, end):
    for path, text in as_packaged(EXTRACTOR).files.items():
        write(folder, path, text.rstrip() + end)
    assert candidate_for(EXTRACTOR, in_folder(folder)).version.files == as_packaged(EXTRACTOR).files


def test_an_override_may_include_a_file_of_its_own(folder):
    write(folder, PATH, worded('{% include "ours/tone.md" %}'))
    write(folder, "ours/tone.md", "Be dry.\n")
    found = in_folder(folder)
    assert (candidate_for(EXTRACTOR, found).version.files["ours/tone.md"], file_faults(ROUTING, found)) == (
        "Be dry.\n",
        [],
    )


def test_links_are_followed_only_inside_the_folder(folder, tmp_path):
    write(folder, "..data/text", worded("Inside."))
    write(tmp_path, f"elsewhere/{AGENT}.md", worded("Outside."))
    (folder / "requirements").mkdir()
    (folder / PATH).symlink_to(folder / "..data/text")
    assert candidate_for(EXTRACTOR, in_folder(folder)).version.prompt.source.startswith("Inside.")
    (folder / PATH).unlink()
    (folder / PATH).symlink_to(tmp_path / f"elsewhere/{AGENT}.md")
    assert "leads out of the folder" in candidate_for(EXTRACTOR, in_folder(folder)).fault
    (folder / PATH).unlink()
    (folder / "requirements").rmdir()
    (folder / "requirements").symlink_to(tmp_path / "elsewhere")
    assert "leads out of the folder" in candidate_for(EXTRACTOR, in_folder(folder)).fault


def test_a_pipe_is_not_waited_for(folder):
    (folder / "requirements").mkdir()
    os.mkfifo(folder / PATH)
    assert "not an ordinary file" in candidate_for(EXTRACTOR, in_folder(folder)).fault


def test_a_missing_folder_is_not_an_empty_one(folder):
    with pytest.raises(Failure, match="No such file"):
        in_folder(folder / "gone")


@pytest.mark.parametrize("name", ["requirements/minuets.md", "minutes.md", "requirements/minutes.txt"])
def test_a_misnamed_file_is_pointed_out_and_clutter_is_not(folder, name):
    for path in (name, "README.md", "requirements/.minutes.md.swp", "requirements/minutes.md~", "logo.png"):
        write(folder, path, "Words")
    (fault,) = file_faults(ROUTING, in_folder(folder))
    assert fault.startswith(f"{name}: no prompt has that name") and "Did you mean" in fault


def test_an_edit_to_a_prompt_that_no_agent_owns_is_not_ignored_in_silence(folder):
    write(folder, path := "requirements/layout.md", packaged(path))
    assert file_faults(ROUTING, in_folder(folder)) == []
    write(folder, path, f"Be careful. {packaged(path)}")
    (fault,) = file_faults(ROUTING, in_folder(folder))
    assert "can't be overridden" in fault


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- name: [", "not valid YAML"),
        ("- {name: a, material: {}}", "case 1: expect"),
        (ALIASES, "too large"),
        (CASES.replace("requirements.text", "requirements.txt"), "`requirements` has no `txt`"),
        (CASES.replace("transcript:", "transcipt:"), "'transcript' is undefined"),
        (CASES * 2, "two cases are called “a time limit”"),
        ("- {name: a, exercise: {task: Go, files: {}}, expect: [{that: b}]}", "takes no exercise"),
    ],
    ids=["syntax", "field", "aliases", "place", "variable", "twice", "exercise"],
)
def test_golden_cases_that_cannot_be_read_are_pointed_out(text, cause):
    (fault,) = file_faults(ROUTING, Overrides({CASES_PATH: text}))
    assert fault.startswith(CASES_PATH) and cause in fault


@pytest.mark.parametrize(
    ("path", "case", "cause"),
    [
        ("review/reviewer", "exercise: {task: Go, files: {a: b}, change: {a: b}}", "needs a change"),
        ("ship/implementer", "exercise: {task: Go, files: {}}", "either a plan or blockers"),
        ("ship/planner", "material: {}", "needs an exercise"),
    ],
)
def test_a_case_that_an_agent_with_tools_cannot_work_on_is_pointed_out(path, case, cause):
    text = f"- {{name: a, {case}, expect: [{{that: b}}]}}"
    (fault,) = file_faults(ROUTING, Overrides({f"{path}.cases.yaml": text}))
    assert cause in fault


def test_filling_in_is_stopped_when_it_runs_away():
    prompt = Prompt("Brief\n<!-- material -->\n{% for letter in said %}{{ said }}{% endfor %}")
    with pytest.raises(TemplateError, match="too long"):
        prompt.render({"said": "x" * 100_000})


def test_a_project_has_one_folder_of_prompts(folder):
    repositories = {"app": {"path": folder, "prompts": "prompts"}}
    with pytest.raises(ValueError, match="give prompts once"):
        Config(projects={"shop": {"channels": ["C1", "C2"], "prompts": folder, "repositories": repositories}})
