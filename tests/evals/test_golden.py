from importlib import resources
from typing import Any, Literal, get_args, get_origin

import pytest
import yaml
from pydantic import BaseModel, JsonValue, RootModel, ValidationError

from agents.prompting.golden import GoldenCase, parse
from agents.prompting.template import Prompt, packaged
from bot.features.prompts.golden import faults_of, form_of
from bot.features.prompts.versions import agents_with_prompts
from bot.routes import ROUTING

each_agent = pytest.mark.parametrize(
    "agent", agents_with_prompts(ROUTING).values(), ids=lambda agent: agent.name
)


class Point(BaseModel):
    lines: tuple[int, ...] = ()
    text: str = ""
    verdict: Literal["agreed", "not agreed"] | None = None
    urgent: bool = False


class Reply(BaseModel):
    points: list[Point] = []
    summary: str = ""


REPLY = Reply(
    points=[
        Point(lines=(1, 2), text="Links expire after 30 minutes.", verdict="not agreed"),
        Point(lines=(2,), text="The budget is 1,500.75 euros.", urgent=True),
        Point(text=" "),
    ],
    summary="We swept the floor.",
)


def expecting(expectation):
    return GoldenCase(
        name="a case", material={}, expect=[{"that": "it holds", **yaml.safe_load(expectation)}]
    )


def cases_of(agent):
    return parse(packaged(f"{agent.group}/{agent.name}.cases.yaml"))


def emptiest(form: Any):
    if get_origin(form) is Literal:
        return get_args(form)[0]
    if type(None) in get_args(form):
        return None
    if get_origin(form) is None and issubclass(form, BaseModel):
        needed = {name: field for name, field in form.model_fields.items() if field.is_required()}
        return form(**{name: emptiest(field.annotation) for name, field in needed.items()})
    return (get_origin(form) or form)()


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ("{at: points, least: 3}", "{at: points, least: 4}"),
        ("{at: points, most: 3}", "{at: points, most: 2}"),
        ("{at: points.lines, like: 2, least: 2, most: 2}", "{at: points.lines, like: 2, most: 1}"),
        ("{at: points.lines, like: 9, most: 1}", "{at: points.lines, like: 9}"),
        ("{at: points.lines, like: [9, 1]}", "{at: points.lines, like: [8, 9]}"),
        ("{at: points, like: {lines: 2, urgent: true}}", "{at: points, like: {lines: 1, urgent: true}}"),
        ("{at: points, like: {lines: null}, most: 2}", "{at: points, like: {lines: null}, least: 3}"),
        ("{like: [{summary: euros}, {points: {text: euros}}]}", "{like: {summary: euros}}"),
        ("{at: points.text, like: EXPIR}", "{at: points.text, like: 'expire.*minutes'}"),
        ("{at: points.text, like: ''}", "{at: summary, like: ''}"),
        ("{at: points.verdict, like: not agreed}", "{at: points.verdict, like: agreed}"),
        ("{at: points, like: {verdict: not agreed}}", "{at: points, like: {verdict: [agreed]}}"),
        ("{at: points.text, like: '30'}", "{at: points.text, like: ['3', 0 minutes]}"),
        ("{at: points.text, like: '1,500.75'}", "{at: points.text, like: ['1', '500.75', '1,500', '75']}"),
        ("{at: summary, like: ' we '}", "{at: summary, like: [' wept', 'swe ']}"),
        ("{at: summary, like: ' floor '}", "{at: summary, like: ' flo '}"),
    ],
)
def test_an_expectation_tells_what_a_reply_holds_from_a_near_miss(holds, fails):
    assert expecting(holds).misses(REPLY) == ()
    assert expecting(fails).misses(REPLY) == ("it holds",)
    assert expecting(holds).faults(Reply) == expecting(fails).faults(Reply) == ()


def test_an_empty_mapping_finds_a_list_that_is_not_empty():
    case = expecting("{like: {points: {}}}")
    assert (case.misses(REPLY), case.misses(Reply())) == ((), ("it holds",))


def test_text_is_looked_for_in_a_reply_that_has_no_fixed_form():
    reply = RootModel[dict[str, JsonValue]]({"finding": [{"text": "It divides by zero."}]})
    assert expecting("{at: finding, like: {text: zero}}").misses(reply) == ()
    assert expecting("{at: finding, like: {text: null pointer}}").misses(reply) == ("it holds",)


@pytest.mark.parametrize(
    ("expectation", "fault"),
    [
        ("{at: pionts, most: 0}", "the reply has no `pionts`, only points, summary"),
        ("{at: points.line, most: 0}", "`points` has no `line`, only lines, text, verdict, urgent"),
        ("{at: points, like: [{text: a}, {txt: b}], most: 0}", "`points` has no `txt`"),
        ("{at: summary.text, most: 0}", "`summary` is text"),
        ("{at: points.verdict, like: agree, most: 0}", 'is "agreed" or "not agreed", and never "agree"'),
        ("{at: points, like: {verdict: [agreed, Agreed]}}", 'and never "Agreed"'),
        ("{at: points.lines, like: '2', most: 0}", '`points.lines` is a whole number, and never "2"'),
        ("{at: points.text, like: 30, most: 0}", "`points.text` is text, and never 30"),
        ("{at: points.text, like: no, most: 0}", "`points.text` is text, and never false"),
        ("{at: points.urgent, like: 1}", "`points.urgent` is true or false, and never 1"),
        ("{at: points, like: budget, most: 0}", "`points` is made of lines, text, verdict, urgent"),
        ("{at: points, like: {lines: []}, most: 0}", "an empty choice matches nothing in `points.lines`"),
        ("{at: points, least: 0}", "any count would do"),
        ("{at: points, least: 2, most: 1}", "no count would do"),
    ],
)
def test_an_expectation_that_no_reply_could_sway_is_a_fault(expectation, fault):
    (found,) = expecting(expectation).faults(Reply)
    assert found.startswith("“a case”, “it holds”: ")
    assert fault in found


def test_a_case_that_expects_nothing_is_a_fault():
    assert GoldenCase(name="a case", material={}, expect=()).faults(Reply) == ("“a case” expects nothing.",)


def test_a_misspelt_key_of_an_expectation_is_refused():
    with pytest.raises(ValidationError, match="mots"):
        parse("[{name: a case, material: {}, expect: [{that: it holds, mots: 0}]}]")


def test_every_cases_file_is_a_model_agents():
    groups = (one for one in resources.files("prompts").iterdir() if one.is_dir())
    files = {f"{group.name}/{one.name}" for group in groups for one in group.iterdir()}
    known = {f"{agent.group}/{agent.name}.cases.yaml" for agent in ROUTING.agents.values() if agent.tier}
    assert {name for name in files if name.endswith((".yaml", ".yml"))} - known == set()


@each_agent
def test_a_case_gives_exactly_the_prompts_variables_and_its_text_reaches_the_model(agent):
    prompt = Prompt.load(agent.group, agent.name)
    for case in cases_of(agent):
        if case.exercise:
            continue
        assert set(case.material) == prompt.variables, case.name
        _, message = prompt.render(case.material)
        texts = [value for value in case.material.values() if isinstance(value, str)]
        assert [text for text in texts if text.strip() not in message] == [], case.name


@each_agent
def test_an_agent_has_several_cases_each_with_a_name_of_its_own(agent):
    names = [case.name for case in cases_of(agent)]
    assert len(set(names)) == len(names) >= 2


@each_agent
def test_the_cases_fit_the_agent_and_its_reply(agent):
    assert [fault for case in cases_of(agent) for fault in faults_of(agent, case)] == []


@each_agent
def test_an_empty_reply_fails_some_case(agent):
    assert any(case.misses(emptiest(form_of(agent, case))) for case in cases_of(agent))
