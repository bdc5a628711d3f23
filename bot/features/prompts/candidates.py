"""Lays a project's overrides over the packaged prompts, and validates the result and its golden cases."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain
from pathlib import PurePosixPath

import yaml
from pydantic import ValidationError

from agents.interfaces.prompt_versions import PromptVersion, VersionPair
from agents.prompting import golden
from agents.prompting.golden import GoldenCase
from agents.prompting.template import packaged
from agents.prompting.validation import InvalidPrompt, did_you_mean, validated_prompt
from agents.records import short_hash
from agents.records.prompt_change import Rewording
from agents.text import clipped
from bot.features.prompts.golden import faults_of
from bot.features.prompts.overrides import Overrides
from bot.features.prompts.versions import (
    agents_with_prompts,
    as_packaged,
    contract_of,
    path_of,
    with_includes,
)
from bot.routing import AnyAgent, Routing

MAX_VALUES = 100_000
"""In a file of cases, once its aliases are followed."""


@dataclass(frozen=True)
class Candidate:
    """The version of an agent's prompt that the overrides ask for, whether or not it is in force."""

    agent: AnyAgent
    version: PromptVersion | None
    fault: str | None = None
    """Why there is no version."""
    own: dict[str, str] = field(default_factory=dict)
    """The files that it takes from the project, where they differ from the packaged ones."""


def candidate_for(agent: AnyAgent, overrides: Overrides) -> Candidate:
    original, own = as_packaged(agent), {}
    if not any(
        overrides.fault(path) or overrides.texts.get(path, text) != text
        for path, text in original.files.items()
    ):
        return Candidate(agent, original)

    def read(path: str) -> str:
        if fault := overrides.fault(path):
            raise InvalidPrompt(fault)
        if (text := overrides.texts.get(path, _packaged(path))) is None:
            raise FileNotFoundError(path)
        if text != _packaged(path):
            own[path] = text
        return text

    try:
        prompt = validated_prompt(path_of(agent), read, own.__contains__, original.prompt)
    except InvalidPrompt as fault:
        return Candidate(agent, None, str(fault), own)
    return Candidate(agent, with_includes(agent, prompt), None, own)


def version_pair(
    agent: AnyAgent, old: PromptVersion, new: PromptVersion, own_cases: str | None
) -> VersionPair:
    """Return two versions with the golden cases to compare them on: the project's, then the packaged."""
    change = Rewording(
        agent=agent.name,
        old=old.prompt.hash,
        new=new.prompt.hash,
        contract=contract_of(agent),
        cases=short_hash(own_cases),
    )
    own, fault = _cases(agent, own_cases)
    names = {case.name for case in own}
    rest = [case for case in _parsed(_packaged(cases_path(agent)))[0] if case.name not in names]
    # The project's come first, as an unasked comparison may not get to them all.
    return VersionPair(change, old, new, [*own, *rest], fault)


def cases_path(agent: AnyAgent) -> str:
    return f"{agent.group}/{agent.name}.cases.yaml"


def file_faults(routing: Routing, overrides: Overrides) -> list[str]:
    """Return what is wrong with the files that no prompt reads: golden cases, and misnamed files."""
    agents = agents_with_prompts(routing).values()
    cases = {cases_path(agent): agent for agent in agents}
    faults = [
        overrides.fault(path) or f"{path}: {fault}"
        for path, agent in cases.items()
        if (fault := _cases(agent, overrides.texts.get(path))[1]) or path in overrides.faults
    ]
    known = {*cases, *(path for agent in agents for path in as_packaged(agent).files)}
    stems = {_stem(path) for path in known}
    for path in sorted({*overrides.texts, *overrides.faults, *overrides.others} - known):
        meant = path.endswith((".md", ".cases.yaml")) or _stem(path) in stems
        included = any(f'"{path}"' in text or f"'{path}'" in text for text in overrides.texts.values())
        if included or not meant:
            continue
        if (original := _packaged(path)) is None:
            faults.append(
                f"{clipped(path)}: no prompt has that name, or includes it.{did_you_mean(path, known)}"
            )
        elif overrides.texts.get(path) != original:
            faults.append(f"{path}: it belongs to no agent, so it can't be overridden. Remove the file.")
    return faults


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0].casefold()


@cache
def _packaged(path: str) -> str | None:
    try:
        return packaged(path)
    except (OSError, ValueError):
        return None


@lru_cache(256)
def _cases(agent: AnyAgent, text: str | None) -> tuple[list[GoldenCase], str | None]:
    """Return a project's cases, or why they can't be used."""
    cases, fault = _parsed(text)
    names = Counter(case.name for case in cases)
    twice = (f"two cases are called “{name}”." for name, times in names.items() if times > 1)
    fault = fault or next(chain(twice, *(faults_of(agent, case) for case in cases)), None)
    return ([], clipped(fault, 350)) if fault else (cases, None)


@lru_cache(256)
def _parsed(text: str | None) -> tuple[list[GoldenCase], str | None]:
    try:
        if not (text and (data := yaml.safe_load(text))):
            return [], None
        return (golden.parse(text), None) if _is_small(data) else ([], "its aliases make it too large.")
    except ValidationError as error:
        first = error.errors()[0]
        where = (
            f"case {part + 1}" if n == 0 and isinstance(part, int) else part
            for n, part in enumerate(first["loc"])
        )
        return [], clipped(": ".join(map(str, (*where, f"{first['msg']}."))))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        return [], f"it is not valid YAML{f', at line {mark.line + 1}' if mark else ''}."


def _is_small(data: object) -> bool:
    values = [data]
    for value in values:
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if len(values) > MAX_VALUES:
            return False
    return True
