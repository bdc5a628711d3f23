"""Slack, Anthropic, Jira and GitHub for two projects, with a fault injector that sees every request."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from bot.local import serve
from bot.local.api_calls import ApiCalls, Fault
from bot.local.workspace import UNLIMITED
from evals.messages_api import Drop, HttpError, MessagesApi
from evals.scenarios import fake_similarity
from tests.crashes import model
from tests.support import repos
from tests.support.ship import plans
from tests.support.slack.driver import SlackDriver
from tests.support.standins.github import GitHubStandIn
from tests.support.standins.jira import JiraStandIn
from tests.support.standins.loopback import Response

BEFORE, AFTER = "drop_before", "drop_after"
"""The connection is lost before or after the request takes effect. A fault may also be a status."""

# Whatever is not known to be a read is a write, so that a new kind is covered without being listed.
SLACK_READS = (
    *("auth.test", "apps.connections.open", "chat.getPermalink", "download", "files.info", "users."),
    *("conversations.history", "conversations.info", "conversations.members", "conversations.replies"),
)

CONFIG = """
poll_seconds = {poll_seconds}
similarity_model = "{fake_similarity}"
budgets.day_usd = 10000

[projects.app]
channels = ["{app}"]
jira = "TASK"
jira_transition = "In Review"
publish_to = "app"
repositories.app = {{ github = "acme/app", setup = [], checks = ["{check}"] }}

[projects.tools]
channels = ["{tools}"]
repositories.tools = {{ github = "acme/tools", review_pull_requests = true }}
"""


@dataclass(frozen=True)
class Call:
    service: str
    verb: str
    """Slack's method and whether it is in a DM, or an HTTP method and a path."""
    target: str
    """Tells it from other calls with this verb, and is the same when it is made again."""
    writes: bool


class NoFaults:
    """A fault injector that lets every request through."""

    def fault_for(self, call):
        return None

    def on_drop(self, call):
        """Called just before the connection is dropped."""


class Services:
    def __init__(self, folder):
        self.folder, self.injector, self.slack = folder, NoFaults(), SlackDriver()
        self.workspace = self.slack.workspace
        self.app = self.slack.channel
        self.tools = self.workspace.add_channel("tools", members=[self.slack.ana, self.slack.bo])
        self.workspace.api = _SlackCalls(self)
        self.hub, self.jira, self.claude = GitHubStandIn(), JiraStandIn(), MessagesApi(self._model)
        self.trunks = {}
        for name in ("app", "tools"):
            # With this file it gets no virtual environment, which would take seconds to make.
            clone = repos.make_repo(folder / name, plans.FILES | {"package.json": "{}"})
            repos.git(folder, "clone", "--bare", clone, f"{name}.git")
            repo = self.hub.add_repo(f"acme/{name}", folder / f"{name}.git")
            self.trunks[repo.name] = repo.tip("trunk")

    @contextmanager
    def serving(self, poll_seconds, database_url):
        """Start the services, and yield the bot's environment variables."""
        channels = {"app": self.app.id, "tools": self.tools.id}
        config = CONFIG.format(
            poll_seconds=poll_seconds,
            fake_similarity=fake_similarity.NAME,
            check=plans.UNITTEST,
            **channels,
        )
        (self.folder / "countersign.toml").write_text(config)
        with ExitStack() as stack:
            slack = stack.enter_context(serve(self.workspace))
            for standin in (self.hub, self.jira, self.claude):
                stack.enter_context(standin)
            self.hub.interpose(lambda *exchange: self._http("GitHub", *exchange))
            self.jira.interpose(lambda *exchange: self._http("Jira", *exchange))
            yield {
                "DATABASE_URL": database_url,
                "COUNTERSIGN_OWNER_MESSAGES": "at-once",
                "SLACK_API_URL": slack.api_url,
                "SLACK_BOT_TOKEN": self.workspace.bot_token,
                "SLACK_APP_TOKEN": self.workspace.app_token,
                "SLACK_UPDATES_PER_MINUTE": "10000",
                "ANTHROPIC_BASE_URL": self.claude.url,
                "ANTHROPIC_API_KEY": "sk-ant-dummy",
                "GITHUB_API_URL": self.hub.url,
                "GITHUB_TOKEN": self.hub.token,
                "JIRA_URL": self.jira.url,
                "JIRA_EMAIL": self.jira.email,
                "JIRA_TOKEN": self.jira.token,
            }

    def titled(self, title):
        """The issues with this title, in either tracker."""
        in_jira = [key for key, issue in list(self.jira.issues.items()) if issue.summary == title]
        return in_jira + [f"#{n}" for n, issue in list(self.hub.issues.items()) if issue.title == title]

    def _http(self, service, request, answer):
        writes = request.method != "GET" and not request.path.endswith("/git-upload-pack")
        path = "/".join("N" if part[-1:].isdigit() else part for part in request.path.split("/")[4:])
        verb = "git push" if request.path.endswith("/git-receive-pack") else f"{request.method} {path}"
        call, injector = Call(service, verb, request.path, writes), self.injector
        fault = injector.fault_for(call)
        if isinstance(fault, int):
            return Response(fault, {"message": "It was told to fail."}, {"Retry-After": "1"})
        response = None if fault == BEFORE else answer()
        return injector.on_drop(call) if fault else response

    def _model(self, request):
        fault = self.injector.fault_for(Call("Anthropic", "POST messages", request.title, False))
        if isinstance(fault, int):
            return HttpError(fault, {"retry-after": "1"})
        return Drop(midway=fault == AFTER) if fault else model.answer(request)


class _SlackCalls(ApiCalls):
    def __init__(self, services):
        super().__init__(UNLIMITED)
        self._services, self._dropping = services, {}

    def fault(self, method, params):
        target = " ".join(str(params.get(name)) for name in ("channel", "thread_ts", "ts", "text"))
        verb = method + " in a DM" * target.startswith("D")
        call, injector = (
            Call("Slack", verb, target, not method.startswith(SLACK_READS)),
            self._services.injector,
        )
        fault = injector.fault_for(call)
        if fault in (BEFORE, AFTER):
            self._dropping[id(params)] = injector, call
        return Fault(str(fault)) if fault else None

    def record(self, method, params, outcome, details):
        super().record(method, params, outcome, details)
        if doomed := self._dropping.pop(id(params), None):
            injector, call = doomed
            injector.on_drop(call)
