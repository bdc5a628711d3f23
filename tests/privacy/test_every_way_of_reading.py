"""Over random companies, no tool, export or token shows a viewer a word that they could not see in Slack."""

import io
import os
import random
from contextlib import contextmanager

import pytest
from sqlalchemy import select
from starlette.applications import Starlette
from starlette.routing import Route

from agents.interfaces import lookup
from agents.tools import Misuse
from bot.cli import terminal
from bot.engine import privacy
from bot.events.inbox import EventInbox
from bot.features.export.formats import FORMATS
from bot.features.tokens import tokens
from bot.local import Workspace, serve
from bot.mcp.http import Endpoint
from bot.slack.api import Api
from bot.slack.frontend import SlackFrontend
from bot.slack.services import SlackServices
from bot.store.tables import RecordRow
from bot.web import server
from tests.privacy.random_company import GUESTS, MEMBERS, RandomCompany, words_in
from tests.service.company import HOME, Company
from tests.support.mcp import over_http
from tests.support.memory import MEETINGS_ONLY, MemoryScript

FIRST_SEED = int(os.environ.get("PRIVACY_SEED", "1"))
SEEDS = [FIRST_SEED, *(pytest.param(FIRST_SEED + n, marks=pytest.mark.long) for n in range(1, 12))]


@pytest.fixture
def world(settings, claude, model_folder, seed):
    workspace, claude.answer = Workspace(), MemoryScript()
    with (
        serve(workspace) as slack,
        terminal.engine_for(settings, MEETINGS_ONLY, settings.database_url) as engine,
    ):
        company = Company(workspace, Api(workspace.bot_token, slack.api_url), engine)
        yield RandomCompany(company, claude.answer, random.Random(seed))


def calls(world):
    """Return calls of every tool, by its name, which between them ask for all that the company has."""
    with world.company.engine.database.read() as session:
        items = RecordRow.kind.in_(("requirement", "decision", "action", "question"))
        ids = session.scalars(select(RecordRow.name).where(items)).all()
        meetings = session.scalars(select(RecordRow.name).filter_by(kind="meeting")).all()
    words = list(world.words)
    return {
        "search": [{"query": " ".join(words[n::4])} for n in range(4)] + [{"query": " ".join(ids[::4])}],
        "list_records": [
            *({"status": "any", "page": page} for page in (1, 2)),
            *({"meeting": name} for name in ("On", "last", *meetings)),
            {"kind": "meeting"},
        ],
        "get_record": [{"id": name} for name in (*ids, *meetings)],
        "trace": [{"id": name} for name in (*ids[::4], *meetings)],
        "read_passage": [{"meeting": name, "first": 1, "last": 9} for name in meetings],
        "look_up": [{"name": name} for name in ids[1::4]],
        "waiting_for_me": [{}],
    }


def shown_by_tools(world, service):
    asked, shown = calls(world), []
    for tool in lookup.TOOLS:
        for arguments in asked[tool.name]:
            try:
                shown.append(tool.run(service.lookup, tool.arguments(**arguments)).model_dump_json())
            except Misuse as refusal:
                shown.append(str(refusal))
    return words_in(" ".join(shown))


def shown_by_exports(world, service):
    files = io.StringIO()
    for one in FORMATS.values():
        one.write(service, files)
    return words_in(files.getvalue())


def check(world, person, place):
    channels = [place] if place else world.channels_of(person)
    for shown_by in (shown_by_tools, shown_by_exports):
        shown = shown_by(world, world.company.service(person, place))
        assert not shown - world.may_see(channels), f"{shown_by.__name__} leaks to {person} in {place}"
        assert shown >= world.must_see(channels), f"{shown_by.__name__} hides from {person} in {place}"


def check_everyone(world):
    check(world, "Ana", HOME)  # Whatever this leaves in an index or a cache must serve nobody else.
    world.goes_on()
    for channel in world.channels:
        check(world, "Ana", channel)
    for person in (*MEMBERS, *GUESTS):
        world.company.service(person, HOME).lookup.list_records(lookup.ListRecords())
    world.people_leave_unnoticed()
    for person in (*MEMBERS, *GUESTS):
        check(world, person, HOME)


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_is_shown_a_word_that_they_could_not_see_in_slack(world):
    check_everyone(world)


@pytest.mark.long
@pytest.mark.parametrize("seed", [FIRST_SEED, FIRST_SEED + 1])
def test_nor_is_the_holder_of_a_token_that_was_made_before_things_changed(world, monkeypatch):
    monkeypatch.setattr(tokens, "CALLS_A_MINUTE", 10_000)
    company = world.company
    secrets = {one: tokens.make(company.service(one, HOME), "")[1] for one in (*MEMBERS, *GUESTS)}
    world.goes_on()
    world.people_leave_unnoticed()
    with serving_mcp(company) as url:
        for person in sorted(secrets.keys() - world.deactivated):
            with over_http(url, secrets[person]) as agent:
                asked = calls(world) | {"what_applies": [{"task": " ".join(world.words)}]}
                readers = [name for name in agent.tools if name in asked]
                shown = words_in(str([agent.result(name, one) for name in readers for one in asked[name]]))
            channels = world.channels_of(person)
            assert world.must_see(channels) <= shown <= world.may_see(channels), person


@contextmanager
def serving_mcp(company):
    engine = company.engine
    services = SlackServices(engine, engine.frontend.api, company.members, None, EventInbox(engine.database))
    endpoint = Endpoint(services, "https://bot.example.com/mcp")
    site = Starlette(routes=[Route("/mcp", endpoint)], lifespan=lambda _: endpoint.running())
    with server.bound("127.0.0.1", 0, needed=True) as listener, server.listening(site, listener) as address:
        yield f"{address}/mcp"


@pytest.mark.long
@pytest.mark.parametrize("seed", [1])
@pytest.mark.parametrize(
    "fault",
    [
        (privacy, "_less_private", lambda engine, channel, channels: tuple(channels)),
        (
            SlackFrontend,
            "readable_in",
            lambda self, channel: self.members._settings.project(channel).channels,
        ),
        (SlackFrontend, "can_see", lambda *_: True),
        ("bot.queries.memory.ProjectMemory.is_own", lambda *_: True),
    ],
    ids=["privacy is ignored", "guests are ignored", "membership is cached", "every channel is one's own"],
)
def test_that_check_fails_if_a_rule_is_broken(world, monkeypatch, fault):
    monkeypatch.setattr(*fault)
    with pytest.raises(AssertionError, match="leaks to"):
        check_everyone(world)
