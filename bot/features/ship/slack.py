"""`/ship` in Slack: asking for it, starting its run, and hearing the replies in its thread."""

from contextlib import suppress

from agents.base import Failure, Unavailable
from bot.engine import control
from bot.engine.run import Refused
from bot.events.requests import Replan, ShipRequest, ThreadReply
from bot.features.ship import replanning, runs
from bot.features.ship.tasks import USAGE, task_from
from bot.slack import blocks as b
from bot.slack.api import Declined
from bot.slack.feature import SlackFeature
from bot.slack.services import SlackServices
from bot.store.tables import RunRow

COMMAND = "/ship"


def request(
    services: SlackServices, origin: str, channel: str, user: str, words: str, only: str | None = None
) -> None:
    """Refuses what it can at once. Jira and GitHub may take longer than Slack waits."""
    runs.require_key(services.engine)
    if not words.strip():
        raise Refused(USAGE)
    services.inbox.store(f"ship {origin}", ShipRequest(channel=channel, by=user, words=words, only=only))


def start(services: SlackServices, key: str, asked: ShipRequest) -> None:
    engine, row = (
        services.engine,
        RunRow(origin=key, channel=asked.channel, started_by=asked.by, state="active"),
    )
    try:
        runs.require_means(engine)
        task = task_from(engine, asked.channel, asked.words)
        integrations = engine.integrations(asked.channel)
        if integrations.github(task.repository) and not asked.only:
            # Or the refusal would come at the very end, once the work has been paid for.
            integrations.repository(task.repository).mirror.require_right_to_push()
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        # Slack doesn't keep what was typed in a command.
        answer = b.notice(f"{refusal}\nYou asked for: {asked.words}")
    else:
        run = runs.ship(engine, row, task, engine.routing.agents.get(asked.only or ""))
        if run.origin == key:
            return
        text, url = "That is already under way", services.link_to(run)
        link = [b.words(": "), b.link(url, "open its thread")] if url else []
        answer = b.Message(f"{text}.", [b.rich(b.paragraph(b.words(text), *link, b.words(".")))])
    services.api.whisper(asked.channel, None, asked.by, answer)


def plan_again(services: SlackServices, asked: Replan) -> None:
    run = services.run(asked.run)
    try:
        replanning.replan(services.engine, run.id, asked.by)
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        services.api.whisper(run.channel, asked.thread, asked.by, b.notice(str(refusal)))


def hear(services: SlackServices, key: str, reply: ThreadReply) -> None:
    with services.engine.view(reply.run) as run:
        if not (
            run.unfinished
            and run.row.state != "forgotten"
            and (run.long or any(s.state == "asking" for s in run.steps()))
        ):
            return
        gate = run.waits_at[0].name if run.waits_at else None
    unseen = " They can't open attachments, so paste what matters as text." if reply.has_files else ""
    if not services.members.may_approve(reply.by, reply.channel):
        answer = "The agents did not see that: only someone who may approve here can steer them."
    elif control.reply(services.engine, reply.run, key, reply.text, reply.by):
        if not unseen:
            return
        answer = f"The agents have your answer.{unseen}"
    elif gate:
        answer = (
            f"The agents will see that when they next work.{unseen} "
            f"To approve or change {gate}, use its buttons."
        )
    else:
        answer = f"The agents will see that on their next turn.{unseen}"
    with suppress(Declined):  # They have left the channel.
        services.api.whisper(reply.channel, reply.thread, reply.by, b.notice(answer))


SLACK = SlackFeature()
