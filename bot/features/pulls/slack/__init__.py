"""Serves `/countersign review #12`, and `/countersign run reviewer #12` for one agent alone."""

import re

from agents.records.pull import Pull
from bot.engine.run import Refused
from bot.features.pulls import runs
from bot.features.pulls.slack.layout import PullLayout
from bot.integrations.project import key_in_link
from bot.routing import AnyAgent, agents_in
from bot.service import Permission, Service
from bot.settings import Project
from bot.slack import blocks as b
from bot.slack.blocks import Message
from bot.slack.commands import Command
from bot.slack.feature import SlackFeature
from bot.slack.services import SlackServices
from bot.store.runs import recent
from bot.store.tables import RunRow

MAX_RECENT = 3
_PULL_NAME = re.compile(r"(?:(?P<home>[\w./-]+)?#)?(?P<n>\d{1,9})")


def _run_agent(services: SlackServices, name: str, command: Command) -> Message | None:
    """Run one reviewer alone. One that `/ship` uses too is meant only if a pull request is named."""
    routing = services.engine.routing
    agent = next((agent for agent in agents_in(routing.route(Pull.kind)) if agent.name == name), None)
    if agent and (routing.starts_from(agent) is Pull or _PULL_NAME.fullmatch(_key(command.text))):
        return _review(services, command, agent)
    return None


def _key(words: str) -> str:
    """Return the words, or owner/repo#12 if they are a link to a pull request."""
    words = " ".join(words.split()).strip("<>").partition("|")[0]
    return key_in_link(words) or words


def _review(services: SlackServices, command: Command, agent: AnyAgent | None = None) -> Message:
    engine, channel, user = services.engine, command.channel, command.user
    service = services.service(user, channel)
    service.require(Permission.START)
    name, number = _parse_pull_name(engine.settings.project(channel), _key(command.text), command.name, agent)
    if agent:
        row = RunRow(origin=f"trial {command.trigger}", channel=channel, started_by=user)
        runs.run_alone(engine, row, name, number, agent)
        return b.notice(f"{agent.title} is reading {name}#{number}. Its result will be in this channel.")
    run = runs.request_review(engine, channel, name, number, user)
    if run.state == "forgotten":
        raise Refused(
            f"The review of {name}#{number} has been forgotten, so I leave that pull request alone."
        )
    if run.channel in service.memory.readable and (url := services.link_to(run)):
        text = f"{name}#{number} has its thread."
        return Message(text, [b.rich(b.paragraph(b.link(url, text)))])
    where = "this channel" if run.channel == channel else "another of the project's channels"
    return b.notice(f"Reviewing {name}#{number}. The verdict will be in {where}, and on GitHub.")


def _parse_pull_name(project: Project, words: str, command: str, agent: AnyAgent | None) -> tuple[str, int]:
    """Return the repository and the number that the words name, or raise Refused with an example."""
    homes = {
        name: source.hosted_as
        for name, source in project.repositories.items()
        if source.hosted_as and source.review_pull_requests
    }
    if not homes:
        raise Refused("No repository of this project has review_pull_requests = true in countersign.toml.")
    usage = f"{command} {f'run {agent.name}' if agent else 'review'} {next(iter(homes))}#12"
    if not (found := _PULL_NAME.fullmatch(words)):
        raise Refused(f"Name a pull request by its number or its link, as in {usage}")
    home = (found["home"] or "").lower()
    meant = [name for name, hosted in homes.items() if home in ("", name.lower(), hosted.lower())]
    if len(meant) != 1:
        raise Refused(f"Say which repository, as in {usage}. I review: {', '.join(homes)}.")
    return meant[0], int(found["n"])


def _recent_reviews(service: Service) -> list[int]:
    with service.engine.database.read() as session:
        return recent(session, [service.channel], MAX_RECENT, pulls=True)


SLACK = SlackFeature(
    layouts={Pull: PullLayout},
    verbs={"review": _review},
    help={
        120: "`/countersign review #12`  review a pull request that I passed over, "
        "such as an old one or a draft"
    },
    run_agent=_run_agent,
    recent_runs=_recent_reviews,
)
