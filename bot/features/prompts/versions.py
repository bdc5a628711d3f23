"""Finds the version of each prompt that is in force for a project.

It follows from the cards: the one approved last, or else the packaged text as it was first used.
"""

from contextlib import suppress
from functools import cache, lru_cache

from pydantic import JsonValue
from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from agents.interfaces.prompt_versions import PromptVersion
from agents.prompting.template import Prompt
from agents.records import short_hash
from agents.records.prompt_change import PromptChange
from bot.engine.core import Engine
from bot.routing import AnyAgent, Routing
from bot.settings import Project
from bot.store.tables import PromptRow, RecordRow, ReviewRow


def agents_with_prompts(routing: Routing) -> dict[str, AnyAgent]:
    return {name: agent for name, agent in routing.agents.items() if agent.tier}


def path_of(agent: AnyAgent) -> str:
    return f"{agent.group}/{agent.name}.md"


def with_includes(agent: AnyAgent, prompt: Prompt) -> PromptVersion:
    return PromptVersion({path_of(agent): prompt.source, **prompt.includes}, prompt)


@cache
def as_packaged(agent: AnyAgent) -> PromptVersion:
    return with_includes(agent, Prompt.load(agent.group, agent.name))


@cache
def contract_of(agent: AnyAgent) -> str:
    """Hash what a version relies on: the prompt's variables and the shape of the agent's reply.

    A loop's other tools are left out, as they go to the model with their own descriptions.
    """
    prompt = as_packaged(agent).prompt
    return short_hash(
        [sorted(prompt.variables), sorted(prompt.fields), _shape(agent.reply.model_json_schema())]
    )


def _shape(schema: JsonValue) -> JsonValue:
    """Remove titles and descriptions, so that rewording one puts nobody's override out of force."""
    if isinstance(schema, list):
        return [_shape(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    prose = [key for key in ("title", "description") if isinstance(schema.get(key), str)]
    return {key: _shape(part) for key, part in schema.items() if key not in prose}


def stored_version(agent: AnyAgent, row: PromptRow) -> PromptVersion:
    return _compiled(agent, tuple(row.files.items()))


@lru_cache(256)
def _compiled(agent: AnyAgent, files: tuple[tuple[str, str], ...]) -> PromptVersion:
    # The prompt's own file comes first, under the name that it had then.
    return with_includes(agent, Prompt(files[0][1], dict(files).__getitem__))


def in_force(session: Session, project: Project, agent: str, contract: str) -> PromptRow | None:
    which = {"agent": agent, "contract": contract, "channels": project.channels}
    approved, pinned = _version_queries()
    return session.scalar(approved, which) or session.scalar(pinned, which)


@cache
def _version_queries() -> tuple[Select[PromptRow], Select[PromptRow]]:
    """Build the queries for the approved and the pinned version once, as each poll runs them per agent."""
    versions = select(PromptRow).filter_by(agent=bindparam("agent"), contract=bindparam("contract"))
    versions = versions.where(PromptRow.channel.in_(bindparam("channels", expanding=True)))
    approved = (
        versions.join(RecordRow, RecordRow.run_id == PromptRow.run_id)
        .filter_by(kind=PromptChange.kind, state="approved")
        .order_by(select(func.max(ReviewRow.id)).filter_by(record_id=RecordRow.id).scalar_subquery().desc())
    )
    pinned = versions.filter_by(run_id=None).order_by(PromptRow.id)
    return approved.limit(1), pinned.limit(1)


def ensure_in_force(engine: Engine, channel: str, agent: AnyAgent) -> PromptRow:
    """Return the version in force. If none fits the agent's contract, pin the packaged text first."""
    project = engine.settings.project(channel)
    while True:
        with engine.database.read() as session:
            if row := in_force(session, project, agent.name, contract_of(agent)):
                return row
        with suppress(IntegrityError), engine.database.write() as session:
            session.add(_pin(session, project, agent))


def prompt_for(engine: Engine, channel: str, agent: AnyAgent) -> Prompt:
    if not engine.pins_prompts:
        return as_packaged(agent).prompt
    return stored_version(agent, ensure_in_force(engine, channel, agent)).prompt


def _pin(session: Session, project: Project, agent: AnyAgent) -> PromptRow:
    """Return a row for the packaged text, which notes the version that it replaces after an upgrade."""
    home, packaged, contract = project.channels[0], as_packaged(agent), contract_of(agent)
    earlier = (
        select(PromptRow.contract).filter_by(agent=agent.name, run_id=None).order_by(PromptRow.id.desc())
    )
    last = session.scalar(earlier.where(PromptRow.channel.in_(project.channels)).limit(1))
    before = in_force(session, project, agent.name, last) if last else None
    return PromptRow(
        pin=f"{home} {agent.name} {contract}",
        channel=home,
        agent=agent.name,
        contract=contract,
        hash=packaged.prompt.hash,
        files=dict(packaged.files),
        own=[],
        ousted=(before.ousted or before.files) if before else {},
        untold=bool(before and before.hash != packaged.prompt.hash),
    )
