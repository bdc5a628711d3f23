"""Which wording of each prompt is in force for a project.

That follows from the cards: it is the one approved last, or else the packaged text as it was first used.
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
from bot.engine.routing import AnyAgent, Routing
from bot.settings import Project
from bot.store.tables import PromptRow, RecordRow, ReviewRow


def prompted(routing: Routing) -> dict[str, AnyAgent]:
    return {name: agent for name, agent in routing.agents.items() if agent.tier}


def path_of(agent: AnyAgent) -> str:
    return f"{agent.group}/{agent.name}.md"


def whole(agent: AnyAgent, prompt: Prompt) -> PromptVersion:
    return PromptVersion({path_of(agent): prompt.source, **prompt.includes}, prompt)


@cache
def as_packaged(agent: AnyAgent) -> PromptVersion:
    return whole(agent, Prompt.load(agent.group, agent.name))


@cache
def contract_of(agent: AnyAgent) -> str:
    """What a wording relies on. A loop's other tools go to the model with their own descriptions."""
    prompt = as_packaged(agent).prompt
    return short_hash(
        [sorted(prompt.variables), sorted(prompt.fields), _shape(agent.reply.model_json_schema())]
    )


def _shape(schema: JsonValue) -> JsonValue:
    """Less its prose, so that rewording a field's description puts nobody's override out of force."""
    if isinstance(schema, list):
        return [_shape(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    prose = [key for key in ("title", "description") if isinstance(schema.get(key), str)]
    return {key: _shape(part) for key, part in schema.items() if key not in prose}


def wording_of(agent: AnyAgent, row: PromptRow) -> PromptVersion:
    return _compiled(agent, tuple(row.files.items()))


@lru_cache(256)
def _compiled(agent: AnyAgent, files: tuple[tuple[str, str], ...]) -> PromptVersion:
    # The prompt's own file comes first, under the name that it had then.
    return whole(agent, Prompt(files[0][1], dict(files).__getitem__))


def in_force(session: Session, project: Project, agent: str, contract: str) -> PromptRow | None:
    which = {"agent": agent, "contract": contract, "channels": project.channels}
    approved, pinned = _wordings()
    return session.scalar(approved, which) or session.scalar(pinned, which)


@cache
def _wordings() -> tuple[Select[PromptRow], Select[PromptRow]]:
    """Made once: each poll asks for every agent of every project."""
    its = select(PromptRow).filter_by(agent=bindparam("agent"), contract=bindparam("contract"))
    its = its.where(PromptRow.channel.in_(bindparam("channels", expanding=True)))
    approved = (
        its.join(RecordRow, RecordRow.run_id == PromptRow.run_id)
        .filter_by(kind=PromptChange.kind, state="approved")
        .order_by(select(func.max(ReviewRow.id)).filter_by(record_id=RecordRow.id).scalar_subquery().desc())
    )
    pinned = its.filter_by(run_id=None).order_by(PromptRow.id)
    return approved.limit(1), pinned.limit(1)


def current(engine: Engine, channel: str, agent: AnyAgent) -> PromptRow:
    """Pins the packaged text if the project has no wording for the agent as it now is."""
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
    return wording_of(agent, current(engine, channel, agent)).prompt


def _pin(session: Session, project: Project, agent: AnyAgent) -> PromptRow:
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
