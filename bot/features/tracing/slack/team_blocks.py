"""Draws the issues and pull requests that people made themselves, as parts of `why`."""

from agents.interfaces.activity import TeamPull
from agents.interfaces.memory import PullState
from agents.interfaces.tracker import Issue
from agents.records.verdict import Verdict
from agents.text import clipped
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message

MAX_PULLS = 8
NO_RECORD = "It is linked to no requirement or decision that this channel can see."


def draw_unlinked(service: Service, asked: Issue | TeamPull) -> Message:
    """Draw an issue and its pull requests, or a pull request and its issues, with no record behind them."""
    work = service.team_work
    issues = [asked] if isinstance(asked, Issue) else list(filter(None, map(work.issue, asked.names)))
    pulls = work.pulls_naming(asked.key) if isinstance(asked, Issue) else [asked]
    parts = [
        *(issue_block(issue, asked.key) for issue in issues[:MAX_PULLS]),
        *(pull_block(service, pull, asked.key) for pull in pulls[-MAX_PULLS:]),
    ]
    earlier = ", ".join(pull.key for pull in pulls[:-MAX_PULLS])
    title = b.clip(f"Why {asked.key}", 150)
    return Message(
        title,
        [
            b.header(title),
            *(block for part in parts for block in (part, b.DIVIDER)),
            *[b.context(b.plain(b.clip(f"Earlier pull requests: {earlier}", 600)))] * bool(earlier),
            b.rich(b.paragraph(b.words(NO_RECORD, "bold"))),
        ],
    )


def issue_block(issue: Issue, asked: str) -> Block:
    facts = ("issue", issue.status, issue.assignee.name if issue.assignee else "")
    return _block(issue.key, issue.url, asked, facts, [clipped(issue.title, 200)])


def pull_block(service: Service, pull: PullState, asked: str) -> Block:
    """A channel with guests is told only its number and its state."""
    lines = []
    if known := service.team_work.pull(pull.key):
        reviews = (one.record for one in service.memory.placed_as(pull.key))
        verdicts = (f"Review: {one.headline}" for one in reviews if isinstance(one, Verdict))
        lines = [clipped(known.title, 200), f"Opened by {known.author}.", *verdicts]
    if pull.stale:
        lines.append("⚠️ It was merged before the present wording was approved.")
    return _block(pull.key, pull.url, asked, ("pull request", pull.status), lines)


def _block(key: str, url: str | None, asked: str, facts: tuple[str | None, ...], lines: list[str]) -> Block:
    mark = [b.words("👉 ")] * (key == asked)
    name = b.link(url, b.clip(key, 120)) if url else b.words(b.clip(key, 120))
    rest = "".join(
        (*(f"  ·  {b.clip(fact, 60)}" for fact in facts if fact), *(f"\n{line}" for line in lines))
    )
    return b.rich(b.paragraph(*mark, name, b.words(rest)))
