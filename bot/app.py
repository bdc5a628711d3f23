"""The only wiring: settings in, a running bot out."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from bot import logs, peers
from bot.cleaning import clean_up
from bot.engine.core import Engine, claude_for
from bot.engine.durable import DurableQueue
from bot.engine.routing import Routing
from bot.events.dispatcher import Dispatcher
from bot.events.inbox import EventInbox
from bot.events.poll import poll
from bot.events.scheduler import Scheduler
from bot.events.timetable import Job
from bot.features.ask import slack as ask
from bot.features.bugs import slack as bugs
from bot.features.digests import slack as digests
from bot.features.experiments import slack as experiments
from bot.features.meetings import slack as meetings
from bot.features.prompts import slack as prompts
from bot.features.publishing import rebuild
from bot.features.publishing.erasing import Eraser
from bot.features.pulls import slack as pulls
from bot.features.ship import slack as ship
from bot.features.standups import slack as standups
from bot.features.standups.slack import reminders
from bot.features.tracing import slack as tracing
from bot.repeat import every
from bot.routes import ROUTING
from bot.settings import BadSettings, Settings
from bot.slack.api import Api
from bot.slack.catching_up import CatchUp
from bot.slack.connection import bolt_app, socket_mode
from bot.slack.home import view as home
from bot.slack.home.publisher import HomePublisher
from bot.slack.manifest import EVENTS_PATH
from bot.slack.members import READ_AHEAD, Members
from bot.slack.message_sync import MessageSync
from bot.slack.services import SlackFrontend, SlackServices
from bot.slack.startup import introduce_when_up, socket_when_up
from bot.store import cursors
from bot.store.coordinator import Coordinator
from bot.store.database import Database
from bot.store.inbox import Inbox
from bot.web import server
from bot.web.health import Health
from bot.web.metrics import Metrics
from bot.wiring import EXTENSIONS

log = logging.getLogger(__name__)

SLACK_FEATURES = (
    meetings.SLACK,
    ship.SLACK,
    pulls.SLACK,
    bugs.SLACK,
    prompts.SLACK,
    experiments.SLACK,
    standups.SLACK,
    digests.SLACK,
    tracing.SLACK,
    ask.SLACK,
)

SWEEP_SECONDS = 5
SCHEDULE_SECONDS = 20
REDRAW_SECONDS = 2
CLEAN_SECONDS = 3600
HAND_OVER_SECONDS = 0.5
HALT_SECONDS = 3
"""For a step to notice that its time is up."""
DRAW_SECONDS = 3
VITAL = ("painter", "intake")


@contextmanager
def running(
    settings: Settings,
    routing: Routing = ROUTING,
    host: str = "127.0.0.1",
    port: int | None = 0,
    grace: int = 0,
    before_work: Callable[[], None] = lambda: None,
) -> Iterator[str]:
    """Runs the bot in threads, and says where it listens. On leaving, steps get `grace` seconds to finish.

    With no `port`, it is the usual one, or any that is free if nothing is sent to it.
    """
    api = _api(settings)

    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(settings.bot_database)))
        coordinator = stack.enter_context(database.join(_cut_off))
        logs.name_worker(coordinator.me)
        listener = stack.enter_context(server.bound(host, port, needed=server.receives(settings)))
        me = introduce_when_up(api, partial(server.waiting, listener))
        cursors.begin(database)  # Before anything is posted.
        queue = DurableQueue(database.url, coordinator)
        message_sync = MessageSync(api, settings.slack_updates_per_minute, coordinator, SLACK_FEATURES)
        members = Members(api, settings, me["team_id"], me.get("enterprise_id"), coordinator)
        frontend = SlackFrontend(message_sync, members, api, database)
        metrics = Metrics(database, coordinator, routing.agents, api.rate_limits)
        claude = claude_for(settings)
        engine = Engine(
            database,
            routing,
            settings,
            claude,
            queue,
            frontend,
            EXTENSIONS,
            pins_prompts=True,
            monitor=metrics,
        )
        services = SlackServices(
            engine,
            api,
            members,
            message_sync,
            EventInbox(Inbox(database)),
            HomePublisher(coordinator),
            SLACK_FEATURES,
        )
        bolt = bolt_app(settings, services, me)
        health = Health(database, settings.home, engine.draining, VITAL, queue.trouble, partial(_ask, api))
        poll_now, take_results = (
            partial(coordinator.tell, "poll"),
            partial(experiments.from_webhook, services),
        )
        site = server.site(settings, health, metrics, bolt, EVENTS_PATH, poll_now, take_results)

        # These stop from the last to the first.
        before_work()
        stack.callback(log.info, "Stopped")
        address = stack.enter_context(server.listening(site, listener))
        stack.enter_context(message_sync.running(engine))
        stack.callback(message_sync.finish, min(grace, DRAW_SECONDS))
        stack.enter_context(every(REDRAW_SECONDS, message_sync.catch_up))
        stack.enter_context(closing(services.home_publisher))
        # They need the queue to begin, but it must not go on taking steps while they end.
        chores = stack.enter_context(ExitStack())
        leaving = stack.enter_context(ExitStack())
        stack.enter_context(queue.running(engine, grace + HALT_SECONDS))
        sweep_now = stack.enter_context(every(SWEEP_SECONDS, partial(queue.sweep, engine)))
        coordinator.hear("handed back", lambda _: sweep_now())
        if coordinator.shared:
            peers.compare(coordinator, settings)
            chores.enter_context(every(SWEEP_SECONDS, partial(rebuild.catch_up, engine)))
        chores.enter_context(every(SWEEP_SECONDS, Eraser(engine).catch_up))
        chores.enter_context(every(READ_AHEAD, members.read_ahead))
        chores.enter_context(every(SWEEP_SECONDS, partial(home.redraw_outdated, services, coordinator)))
        chores.enter_context(Dispatcher(services, coordinator).running())
        catch_up = chores.enter_context(CatchUp(services, coordinator, bolt, me).running())
        scheduler = Scheduler(partial(jobs, services), services.inbox.enqueue)
        chores.enter_context(scheduler.running())
        chores.enter_context(every(min(settings.config.poll_seconds, SCHEDULE_SECONDS), scheduler.follow))
        hasten = chores.enter_context(
            every(settings.config.poll_seconds, partial(_poll, engine, coordinator))
        )
        coordinator.hear("poll", lambda _: hasten())
        chores.enter_context(every(CLEAN_SECONDS, partial(clean_up, engine, coordinator)))
        try:
            if token := settings.slack_app_token:
                opening = partial(socket_mode, bolt, token.get_secret_value(), catch_up)
                health.connected = stack.enter_context(socket_when_up(opening))
            health.started = True
            log.info("Started, with /healthz and /metrics at %s", address)
            if server.receives(settings):
                log.info("Have a proxy forward only %s", ", ".join(server.event_paths(site)))
            yield f"Socket Mode, and HTTP at {address}" if token else f"{address}{EVENTS_PATH}"
        finally:
            leaving.enter_context(_draining(engine, coordinator, grace))


@contextmanager
def _draining(engine: Engine, coordinator: Coordinator, grace: int) -> Iterator[None]:
    """While the queue ends. The other workers are told to look for what this one hands back."""
    log.info("Stopping. Steps have %s s to finish.", grace)
    engine.draining.set()
    deadline = threading.Timer(grace, engine.closing.set)
    deadline.start()
    hand_over = partial(coordinator.tell, "handed back")
    try:
        with every(HAND_OVER_SECONDS, hand_over):
            yield
    finally:
        deadline.cancel()
        engine.closing.set()
    hand_over()


def jobs(services: SlackServices) -> list[Job]:
    return [*digests.jobs(services), *reminders.jobs(services)]


def _api(settings: Settings) -> Api:
    if not settings.slack_bot_token:
        raise BadSettings("SLACK_BOT_TOKEN is not set. To try the bot with no Slack, run countersign demo.")
    if not (settings.slack_app_token or settings.slack_signing_secret):
        raise BadSettings("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.")
    return Api(settings.slack_bot_token.get_secret_value(), settings.slack_api_url)


def _ask(api: Api) -> str | None:
    """What is wrong with Slack now. An idle bot makes no other call that would find out."""
    with suppress(Exception):
        api.call("auth.test")
    return api.trouble()


def _cut_off() -> None:
    """At once, with no cleaning up: other workers are already taking this one's steps over."""
    log.critical("Lost the connection to the database. Start this worker again.")
    os._exit(os.EX_TEMPFAIL)


def _poll(engine: Engine, coordinator: Coordinator) -> None:
    if coordinator.leads("poll"):
        poll(engine)
