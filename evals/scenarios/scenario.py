"""The format of a scenario, and the loading of a folder of them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import BeforeValidator, Field, ValidationError, WrapValidator, model_validator

from bot.store.tables import RecordState, RunState
from evals.scenarios.events import AnyEvent
from evals.scenarios.given import Data, Given, describe_error
from evals.scenarios.names import AgentName, KindName, Role
from evals.scenarios.trace import LEDGER

FOLDER = Path(__file__).with_name("data")
SHARED = "given.yaml"
ANYTHING_ELSE = "anything else"

D = TypeVar("D", bound=Data)
Words = Annotated[str, Field(min_length=1)]


class BadScenarios(Exception):
    """A scenario file is wrong. The message says which, where and how, in one line."""


def _or(word: str) -> WrapValidator:
    """Return a validator that also accepts this word in place of an agent's name."""
    return WrapValidator(lambda name, check: name if name == word else check(name))


class Then(Data, frozen=True):
    """What must have happened. It must name something that did, so that it can't pass if nothing starts."""

    ran: dict[str, Annotated[list[Role], Field(min_length=1)]] = Field(default_factory=dict)
    """By trigger, the agents that did their job. A manual run's trigger is `alone AGENT`.

    A step that fixes blockers is `implementer fixing`.
    """
    passed_over: list[Role] = Field(default_factory=list)
    """Agents that had their turn, and found nothing to do or no key to do it with."""
    stopped: dict[Annotated[Role, _or(LEDGER)], Words] = Field(default_factory=dict)
    """Agents that failed, asked or waited for a person, each with words of what it said."""
    never: Annotated[
        list[Annotated[Role, _or(ANYTHING_ELSE)]],
        BeforeValidator(lambda names: [names] if isinstance(names, str) else names),
    ] = Field(default_factory=list)
    """Agents that had no turn at all, or `anything else` for all that are not listed above."""
    writes: list[Annotated[str, Field(pattern=r"^(create|update) \w+-\d+$")]]
    """Every outside write, in any order: `create ID` or `update ID`."""
    sent: list[Words] = Field(default_factory=list)
    """Words that are in the records that were written."""
    never_sent: list[Words] = Field(default_factory=list)
    """Words that are in no record that was written."""
    taken_back: list[Words] = Field(default_factory=list)
    """Words that were sent, and that an update has since removed."""
    prompted: dict[AgentName, Words] = Field(default_factory=dict)
    """By agent, words that are in the last prompt that it used."""
    never_prompted: dict[AgentName, Words] = Field(default_factory=dict)
    """By agent, words that are in no prompt that it used."""
    cards: dict[str, Literal[RecordState, "not there"]] = Field(default_factory=dict)
    """By id, each record's state at the end, or `not there`."""
    none: list[KindName] = Field(default_factory=list)
    """Kinds of which there is no record at all."""
    run: RunState | None = None
    """The state of the last run to start."""


class Scenario(Data, frozen=True):
    name: Words
    critical: bool = False
    """Whether any failure of this scenario fails the whole command."""
    given: Given = Given()
    when: list[AnyEvent] = Field(min_length=1)
    then: Then

    @property
    def forbids(self) -> bool:
        """Whether it says what must not happen."""
        then = self.then
        bans = (then.never, then.never_sent, then.taken_back, then.never_prompted, then.none)
        return any((*bans, *(event.refused for event in self.when)))

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        then = self.then
        if self.when[-1].hold:
            raise ValueError("its last event is on hold, so nothing could follow from it")
        signs = (then.ran, then.passed_over, then.stopped, then.writes, then.run)
        there = set(then.cards.values()) - {"not there"}
        if not any((*signs, there, *(event.refused for event in self.when))):
            raise ValueError(
                "it would pass if nothing started; say what did happen, under ran, passed_over, stopped, "
                "writes, cards or run"
            )
        return self


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """Refuse a repeated key. YAML would keep only the last, and silently drop an expectation."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load(folder: Path = FOLDER) -> list[Scenario]:
    """Load the scenarios of every YAML file in or under the folder, each on top of its `given.yaml`."""
    shared = folder / SHARED
    given = _valid(Given, _read(shared) or {}, str(shared)) if shared.exists() else Given()
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".yaml", ".yml") and path != shared)
    found = [one for path in files for one in _scenarios_in(path)]
    if not found:
        raise BadScenarios(f"There are no scenarios in {folder}.")
    if twice := [name for name, count in Counter(one.name for one in found).items() if count > 1]:
        raise BadScenarios(f"Two scenarios are called “{twice[0]}”.")
    return [one.model_copy(update={"given": given.overlaid(one.given)}) for one in found]


def _scenarios_in(path: Path) -> Iterator[Scenario]:
    if not (isinstance(listed := _read(path), list) and listed):
        raise BadScenarios(f"{path}: it must be a list of scenarios, each beginning with “- name:”.")
    for number, data in enumerate(listed, 1):
        name = data.get("name") if isinstance(data, dict) else None
        yield _valid(Scenario, data, f"{path}: {f'“{name}”' if name else f'scenario {number}'}")


def _read(path: Path) -> Any:
    try:
        return yaml.load(path.read_text("utf-8-sig"), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadScenarios(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, OSError) as error:
        raise BadScenarios(f"{path} can't be read: {' '.join(str(error).split())}") from None


def _valid(model: type[D], data: Any, where: str) -> D:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise BadScenarios(f"{where}: {describe_error(error)}") from None
