"""`/countersign status`: the latest runs, and how the agents have fared in review."""

from collections.abc import Collection, Sequence

from sqlalchemy.orm import Session

from agents.text import counted, dollars, lasting, short
from bot.queries.backlog import ChannelBacklog
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.services import SlackServices
from bot.store import review_stats, runs
from bot.store.review_stats import AgentVersion

MAX_RUNS = 5
MAX_VERSIONS = 3
MAX_SIZE = 11_000
"""The most characters in the answer. Slack refuses a message of about 13,000."""
LEGEND = (
    "By prompt version, the latest first: drafts reviewed, the share approved untouched, the median time to "
    "review, and the cost. A card that nobody clicked is not counted."
)


def overview(services: SlackServices, service: Service) -> Message:
    blocks, channels = _recent_runs(services, service), {service.channel}
    if indexed := ChannelBacklog(services.engine, service.channel).progress():
        blocks.append(b.context(b.plain(b.clip("\n".join(indexed), 1000))))
    # Only the viewer sees the answer, so it may count the project's other channels that they are in.
    if others := set(services.engine.settings.project(service.channel).channels) - channels:
        channels |= others.intersection(service.visibility.joined)
    with services.engine.database.read() as session:
        blocks += agent_figures(session, channels, MAX_SIZE - b.size(blocks))
    return Message("This channel's runs, and how the agents have fared", blocks)


def _recent_runs(services: SlackServices, service: Service) -> list[Block]:
    with services.engine.database.read() as session:
        recent = runs.recent(session, [service.channel], MAX_RUNS)
    recent += [run for one in services.features if one.recent_runs for run in one.recent_runs(service)]
    listed = []
    for run_id in recent:
        with services.engine.view(run_id) as run:
            title = f"{run.subject.name}  ·  {b.clip(run.read(run.subject).card().text, 200)}"
            listed.append((run.row, title, services.layouts.of(run).headline()))
    links = services.home_publisher.links([row for row, *_ in listed], services.link_to)
    blocks = []
    for row, title, headline in listed:
        name = b.link(links[row.id], title) if row.id in links else b.words(title)
        blocks.append(b.rich(b.paragraph(name, b.words(f"\n{headline}"))))
    return blocks or [b.section(b.plain("No meetings yet. Drop a transcript to start."))]


def agent_figures(session: Session, channels: Collection[str], room: int) -> list[Block]:
    """Draw each agent's review figures, the most reviewed first, for as many as there is room."""
    agents = sorted(
        review_stats.by_agent(session, channels).values(),
        key=lambda versions: (-sum(one.reviewed for one in versions), versions[0].agent),
    )
    if not agents:
        return []
    where = "this channel" if len(channels) == 1 else f"your {len(channels)} channels of this project"
    parts = [b.paragraph(b.words(f"The agents in {where}", "bold"))]
    legend = b.context(b.plain(LEGEND))
    for number, versions in enumerate(agents):
        part = _agent(session, channels, versions)
        if b.size([*parts, part, legend]) > room:
            parts.append(b.paragraph(b.words(f"and {counted(len(agents) - number, 'more agent')}", "italic")))
            break
        parts.append(part)
    return [b.DIVIDER, b.rich(*parts), legend]


def _agent(session: Session, channels: Collection[str], versions: Sequence[AgentVersion]) -> Block:
    listed = [one for one in versions if one.prompt or one.outcomes]
    lines = [
        _version(one, review_stats.median_seconds(session, channels, one)) for one in listed[:MAX_VERSIONS]
    ]
    if older := listed[MAX_VERSIONS:]:
        reviewed = sum(one.reviewed for one in older)
        lines.append(f"and {counted(len(older), 'older version')}, with {reviewed:,} reviewed")
    usd = sum(one.usd for one in versions)
    total = f" · {dollars(usd)} in all" if usd and not (len(versions) == 1 and versions[0].prompt) else ""
    return b.paragraph(b.words(versions[0].agent, "bold"), b.words("\n".join((total, *lines))))


def _version(version: AgentVersion, seconds: float | None) -> str:
    facts = [f"{version.reviewed:,} reviewed" if version.reviewed else "none reviewed"]
    if version.reviewed:
        # Rounded down, so that 100% means every one.
        facts.append(f"{100 * version.outcomes['approved'] // version.reviewed}% untouched")
    if seconds is not None:
        facts.append(_time(seconds))
    if version.prompt:
        facts.append(dollars(version.usd))
    for outcome, words in (("added", "missed"), ("restored", "wrongly set aside")):
        facts += [f"{count:,} {words}"] if (count := version.outcomes[outcome]) else []
    name = "offline" if version.offline else short(version.prompt) if version.prompt else "no prompt"
    return f"{name}: {' · '.join(facts)}"


def _time(seconds: float) -> str:
    if seconds < 60:
        return f"{int(seconds)} s"
    return f"{int(seconds // 60)} min" if seconds < 2 * 3600 else lasting(seconds)
