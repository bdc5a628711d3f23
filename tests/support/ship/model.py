"""A scripted model for `/ship`, and the route on the real engine, git and sandbox, without Slack."""

from contextlib import contextmanager

from bot.cli import terminal
from bot.features.ship import runs
from bot.features.ship.tasks import task_from
from bot.settings import Config
from bot.store.tables import RunRow
from evals.messages_api import Calls
from tests.support import repos
from tests.support.runs import Driver
from tests.support.ship.plans import CLEAR, FILES, UNITTEST, plan
from tests.support.tools import need


class ScriptedModel:
    """Answers each agent from its own list of replies. A turn of a tool loop is a list of calls."""

    def __init__(self):
        self.replies = {
            "recipe_writer": [],
            "clarifier": [],
            "planner": [],
            "implementer": [],
            "reviewer": [],
            "test_reviewer": [],
        }
        self.requests = {agent: [] for agent in self.replies}

    def will(self, agent, *replies):
        self.replies[agent] += replies

    def __call__(self, request):
        owners = {"submit_plan": "planner", "finish": "implementer", "submit_review": "reviewer"}
        owners |= {"submit_test_review": "test_reviewer", "submit_recipe": "recipe_writer"}
        agent = next((owners[name] for name in request.tools if name in owners), "clarifier")
        self.requests[agent].append(request)
        reply = self.replies[agent].pop(0) if self.replies[agent] else self._default_reply(agent)
        return Calls(*reply) if isinstance(reply, list) else reply

    def results(self, agent):
        return [result for request in self.requests[agent] for result in request.results]

    def refusals(self, agent):
        return [result.text for result in self.results(agent) if result.is_error]

    def _default_reply(self, agent):
        return {
            "recipe_writer": [("give_up", {"cause": "The script has run out."})],
            "clarifier": CLEAR,
            "planner": [("submit_plan", plan())],
            "implementer": [("stop", {"cause": "The script has run out."})],
            "reviewer": [("submit_review", {"findings": [], "summary": "It is sound."})],
            "test_reviewer": [("submit_test_review", {"findings": [], "summary": "The tests reach it."})],
        }[agent]


@contextmanager
def ship_engine(settings, folder, source=None, **config):
    """Yield a function that starts a `/ship` of this repository and runs it up to its first gate."""
    need("bwrap", "bubblewrap")
    project = {"channels": ["C1"], "repositories": {"app": {"path": folder, **(source or {})}}}
    configured = Config.model_validate({"projects": {"app": project}, **config})
    with terminal.engine_for(settings.model_copy(update={"config": configured})) as engine:

        def ship(words="Add a total to the invoice.", go=True):
            row = RunRow(channel="C1", started_by="ana", state="active")
            return Driver(engine, runs.ship(engine, row, task_from(engine, "C1", words)).id, go)

        yield ship


@contextmanager
def scripted_ship(settings, claude, folder, extra=None, checks=(UNITTEST,), **config):
    """Yield `ship` for the sample repository, and the scripted model that answers it."""
    claude.answer = ship_model = ScriptedModel()
    repos.make_repo(folder, FILES | (extra or {}))
    with ship_engine(settings, folder, {"checks": checks}, **config) as ship:
        yield ship, ship_model
