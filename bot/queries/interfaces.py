"""The queries that any agent can ask for with `Context.use`."""

from agents.interfaces.activity import Activity
from agents.interfaces.backlog import Backlog
from agents.interfaces.cases import Cases
from agents.interfaces.documents import Documents
from agents.interfaces.memory import Memory
from agents.interfaces.reports import Reports
from agents.interfaces.tracker import Issues
from agents.records.pull import Pull
from bot.engine.context import StepContext
from bot.engine.policy import Interfaces
from bot.queries.activity import ChannelActivity
from bot.queries.backlog import ChannelBacklog
from bot.queries.cases import ProjectCases
from bot.queries.documents import ProjectDocuments
from bot.queries.memory import ProjectMemory
from bot.queries.named_issues import ProjectIssues
from bot.queries.reports import ProjectReports


def _outward(ctx: StepContext) -> bool:
    """Return whether the step's work leaves Slack, as a pull request's review does in its comment."""
    return isinstance(ctx.run.subject, Pull)


def _memory(ctx: StepContext) -> ProjectMemory:
    return ProjectMemory(ctx.engine, ctx.channel, ctx.run_row, ctx.step_row, _outward(ctx))


QUERIES: Interfaces = {
    ProjectMemory: _memory,
    Memory: lambda ctx: ctx.use(ProjectMemory),
    Activity: lambda ctx: ChannelActivity(ctx.engine, ctx.channel, ctx.use(ProjectMemory)),
    Documents: lambda ctx: ProjectDocuments(ctx.engine, ctx.channel),
    Cases: lambda ctx: ProjectCases(ctx.engine, ctx.channel, _outward(ctx)),
    Reports: lambda ctx: ProjectReports(ctx.engine, ctx.channel),
    Backlog: lambda ctx: ChannelBacklog(ctx.engine, ctx.channel, ctx.use(ProjectMemory)),
    Issues: lambda ctx: ProjectIssues(ctx.integrations, ctx.use(Memory)),
}
