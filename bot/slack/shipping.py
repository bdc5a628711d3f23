"""`/ship` in Slack: asking for it, starting its run, and hearing the replies in its thread."""

from contextlib import suppress

from agents.base import Failure, Unavailable
from bot.engine import control
from bot.engine.run import Refused
from bot.engine.ship import shipping, upstream
from bot.engine.ship.tasks import USAGE, task_from
from bot.slack import blocks as b
from bot.slack.api import Declined
from bot.slack.arrivals import Replan, ShipRequest, ThreadReply
from bot.slack.desk import Desk
from bot.store.tables import RunRow

COMMAND = "/ship"


def request(desk: Desk, origin: str, channel: str, user: str, words: str, only: str | None = None) -> None:
    """Refuses what it can at once. Jira and GitHub may take longer than Slack waits."""
    shipping.require_key(desk.engine)
    if not words.strip():
        raise Refused(USAGE)
    desk.arrivals.store(f"ship {origin}", ShipRequest(channel=channel, by=user, words=words, only=only))


def start(desk: Desk, key: str, asked: ShipRequest) -> None:
    engine, row = desk.engine, RunRow(origin=key, channel=asked.channel, started_by=asked.by, state="active")
    try:
        shipping.require_means(engine)
        task = task_from(engine, asked.channel, asked.words)
        outside = engine.outside(asked.channel)
        if outside.github(task.repository) and not asked.only:
            # Or the refusal would come at the very end, once the work has been paid for.
            outside.repository(task.repository).mirror.require_right_to_push()
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        # Slack doesn't keep what was typed in a command.
        answer = b.notice(f"{refusal}\nYou asked for: {asked.words}")
    else:
        run = shipping.ship(engine, row, task, engine.routing.agents.get(asked.only or ""))
        if run.origin == key:
            return
        text, url = "That is already under way", desk.link_to(run)
        link = [b.words(": "), b.link(url, "open its thread")] if url else []
        answer = b.Message(f"{text}.", [b.rich(b.paragraph(b.words(text), *link, b.words(".")))])
    desk.api.whisper(asked.channel, None, asked.by, answer)


def plan_again(desk: Desk, asked: Replan) -> None:
    run = desk.run(asked.run)
    try:
        upstream.replan(desk.engine, run.id, asked.by)
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        desk.api.whisper(run.channel, asked.thread, asked.by, b.notice(str(refusal)))


def hear(desk: Desk, key: str, reply: ThreadReply) -> None:
    with desk.engine.view(reply.run) as run:
        if not (
            run.unfinished
            and run.row.state != "forgotten"
            and (run.long or any(s.state == "asking" for s in run.steps()))
        ):
            return
        gate = run.waits_at[0].name if run.waits_at else None
    unseen = " They can't open attachments, so paste what matters as text." if reply.has_files else ""
    if not desk.roster.may_approve(reply.by, reply.channel):
        answer = "The agents did not see that: only someone who may approve here can steer them."
    elif control.reply(desk.engine, reply.run, key, reply.text, reply.by):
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
        desk.api.whisper(reply.channel, reply.thread, reply.by, b.notice(answer))
