"""Publishes a person's Home, and publishes it again when it shows what they may no longer see."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Select, delete, exists, select

from bot.repeat import logging_failure
from bot.slack.api import RateLimited, SlackRefusal
from bot.slack.blocks import Block
from bot.slack.home import layout
from bot.slack.home.layout import Outcome, ShownRuns
from bot.slack.services import SlackServices
from bot.store.coordinator import Coordinator
from bot.store.database import Database
from bot.store.tables import HomeRow, PrivateChannelRow, RunRow

log = logging.getLogger(__name__)

TRIES = 3
LONGEST_WAIT = 30
"""Seconds for which one try waits out a rate limit."""


def show(services: SlackServices, user: str, outcome: Outcome | None = None) -> Future[None]:
    """Draw and publish a person's Home in the background."""
    return services.home_publisher.submit(user, partial(_publish, services, user, outcome or Outcome()))


def after_leaving(services: SlackServices, user: str) -> None:
    """Replace the Home of someone who has left a channel. A failure is raised, so that it is tried again."""
    if services.members.users.get(user).person:
        show(services, user).result()


def redraw_outdated(services: SlackServices, coordinator: Coordinator) -> None:
    """Publish again each Home that shows a forgotten or hidden run, as Slack would go on showing it."""
    if not coordinator.leads("homes"):
        return
    with services.engine.database.read() as session:
        users = session.scalars(outdated_homes()).all()
    for user in users:
        if not services.engine.winding_down:
            with logging_failure(f"the Home of {user}"):
                show(services, user).result()


def outdated_homes() -> Select[str]:
    """Select those whose Home shows a run that has since been forgotten, or hidden from them.

    A subquery, unlike a join, makes the database start from the few runs that are on a Home.
    """
    hidden = ~HomeRow.member & RunRow.channel.in_(select(PrivateChannelRow.channel))
    outdated = exists().where(RunRow.id == HomeRow.run_id, (RunRow.state == "forgotten") | hidden)
    return select(HomeRow.user).where(outdated).distinct()


def _publish(services: SlackServices, user: str, outcome: Outcome) -> None:
    try:
        blocks, runs = layout.draw(services, services.service(user, None), outcome)
    except Exception as error:
        blocks, runs = layout.failure(error, outcome), {}
    with _recording(services.engine.database, user, runs):
        _send(services, user, blocks)


@contextmanager
def _recording(database: Database, user: str, shown: ShownRuns) -> Iterator[None]:
    """Record which runs a Home shows. Until Slack has taken the new Home, the old one's runs count too."""
    with database.read() as session:
        before = {row.run_id: row.member for row in session.scalars(select(HomeRow).filter_by(user=user))}
    if new := shown.items() - before.items():
        with database.write() as session:
            for run, member in new:
                session.merge(HomeRow(user=user, run_id=run, member=member))
    yield
    if gone := before.keys() - shown.keys():
        with database.write() as session:
            session.execute(delete(HomeRow).filter_by(user=user).where(HomeRow.run_id.in_(gone)))


def _send(services: SlackServices, user: str, blocks: list[Block]) -> None:
    for tries_left in reversed(range(TRIES)):
        try:
            services.api.call("views.publish", user_id=user, view={"type": "home", "blocks": blocks})
            return
        except Exception as error:
            if isinstance(error, SlackRefusal) and error.code in ("user_not_found", "user_disabled"):
                return  # Their Home has gone with their account.
            if not (tries_left and isinstance(error, RateLimited) and error.retry_after <= LONGEST_WAIT):
                log.error("Could not publish the Home of %s: %r", user, error)
                raise
            time.sleep(error.retry_after)
