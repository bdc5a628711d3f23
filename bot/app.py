"""Wires the bot together, and starts and stops its threads."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial

from bot import logs, peers, wiring
from bot.engine.core import Engine
from bot.engine.durable import DurableQueue
from bot.events import dispatcher
from bot.events.cleaning import clean_up
from bot.events.inbox import EventInbox
from bot.events.poll import poll
from bot.events.scheduler import Scheduler
from bot.features.actions import done, responding
from bot.features.actions import slack as actions
from bot.features.arrivals import polling as arriving
from bot.features.arrivals import rooms
from bot.features.arrivals import slack as arrivals
from bot.features.arrivals.webhook import take_meeting
from bot.features.ask import slack as ask
from bot.features.bugs import slack as bugs
from bot.features.builds import slack as builds
from bot.features.code_reading import slack as code_reading
from bot.features.coding import slack as coding
from bot.features.digests import slack as digests
from bot.features.documents import slack as documents
from bot.features.experiments import slack as experiments
from bot.features.experiments.webhook import attach_results
from bot.features.export import slack as export
from bot.features.meetings import slack as meetings
from bot.features.prompts import slack as prompts
from bot.features.proposals import slack as proposals
from bot.features.proposals.action_appliers import ActionButtons
from bot.features.pulls import slack as pulls
from bot.features.ship import slack as ship
from bot.features.standups import slack as standups
from bot.features.tickets import match_cards
from bot.features.tickets import slack as tickets
from bot.features.tokens import slack as tokens
from bot.features.tracing import slack as tracing
from bot.integrations.claude import claude_for
from bot.repeat import every
from bot.routes import ROUTING
from bot.routing import Routing
from bot.settings import Settings
from bot.slack import connection
from bot.slack.api import is_temporary
from bot.slack.catch_up import CatchUp
from bot.slack.feature import layouts_of
from bot.slack.frontend import SlackFrontend
from bot.slack.home import tab as home
from bot.slack.home.publisher import HomePublisher
from bot.slack.manifest import EVENTS_PATH
from bot.slack.manifest import manifest as manifest_of
from bot.slack.members import READ_AHEAD, Members
from bot.slack.message_sync import MessageSync
from bot.slack.services import SlackServices
from bot.store import cursors
from bot.store.coordinator import Coordinator
from bot.store.database import Database
from bot.web import server
from bot.web.health import Health
from bot.web.metrics import Metrics

log = logging.getLogger(__name__)

# Card hooks and Home's sections follow this order. Tickets must precede ship, or their buttons change places.
ACTION_BUTTONS = ActionButtons(done.mark_done, responding.set_due, responding.decline)
SLACK_FEATURES = (
    meetings.SLACK,
    actions.SLACK,
    tickets.SLACK,
    match_cards.SLACK,
    documents.SLACK,
    code_reading.SLACK,
    pulls.SLACK,
    builds.SLACK,
    bugs.SLACK,
    prompts.SLACK,
    experiments.SLACK,
    standups.SLACK,
    ship.SLACK,
    digests.SLACK,
    tracing.SLACK,
    export.SLACK,
    ask.SLACK,
    coding.SLACK,
    proposals.slack_feature(ACTION_BUTTONS),
    tokens.SLACK,
    arrivals.SLACK,
)
LAYOUTS = layouts_of(SLACK_FEATURES)
SLACK_HANDLERS = [*connection.HANDLERS, *(one for feature in SLACK_FEATURES for one in feature.handlers)]
USAGE_HINT = (
    "help | status | why | ask | list | digest | brief | schedule | messages | glossary | experiment | "
    "review | prompts | token | run | forget | ship | standup"
)
manifest = partial(manifest_of, SLACK_FEATURES, USAGE_HINT)

SWEEP_SECONDS = 5
SCHEDULE_SECONDS = 20
REDRAW_SECONDS = 2
CLEAN_SECONDS = 3600
HAND_OVER_SECONDS = 0.5
HALT_SECONDS = 3
"""For a step to notice that its time is up."""
DRAW_SECONDS = 3
VITAL_THREADS = ("painter", dispatcher.THREAD)


@contextmanager
def running(
    settings: Settings,
    routing: Routing = ROUTING,
    host: str = "127.0.0.1",
    port: int | None = 0,
    grace: int = 0,
    before_work: Callable[[], None] = lambda: None,
) -> Iterator[str]:
    """Run the bot in threads, and yield where it listens. On leaving, steps get `grace` seconds to finish.

    With no `port`, it takes the usual one, or any that is free if nothing is sent to it.
    """
    api = connection.api_for(settings)
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(settings.bot_database)))
        coordinator = stack.enter_context(database.join(_exit_at_once))
        logs.name_worker(coordinator.me)
        listener = stack.enter_context(server.bound(host, port, needed=server.receives(settings)))
        me = connection.identify_when_up(api, partial(server.waiting, listener))
        cursors.begin(database)  # Before anything is posted.

        queue = DurableQueue(database.url, coordinator)
        metrics = Metrics(database, coordinator, routing.agents, api.rate_limits)
        message_sync = MessageSync(api, settings.slack_updates_per_minute, coordinator, LAYOUTS)
        members = Members(api, settings, me["team_id"], me.get("enterprise_id"), coordinator)
        frontend = SlackFrontend(message_sync, members, api, database)
        parts = database, routing, settings, claude_for(settings), queue, frontend, wiring.EXTENSIONS
        engine = Engine(*parts, pins_prompts=True, monitor=metrics)
        inbox, home_publisher = EventInbox(database), HomePublisher(coordinator)
        services = SlackServices(engine, api, members, message_sync, inbox, home_publisher, SLACK_FEATURES)
        bolt = connection.bolt_app(settings, services, me)
        catch_up = CatchUp(services, coordinator, bolt, me)
        checks = queue.trouble, api.check, partial(rooms.trouble, database)
        health = Health(database, settings.home, engine.draining, VITAL_THREADS, *checks)
        poll_now = partial(coordinator.publish, "poll")
        takers = partial(attach_results, engine), partial(take_meeting, engine, inbox)
        site = server.site(settings, health, metrics, bolt, EVENTS_PATH, poll_now, *takers)
        server.add_mcp(site, services)

        # These stop from the last to the first.
        before_work()
        stack.callback(log.info, "Stopped")
        address = stack.enter_context(server.listening(site, listener))
        stack.enter_context(_drawing(services, grace))
        # Background work needs the queue to begin, but the queue must take no more steps while that ends.
        background = stack.enter_context(ExitStack())
        leaving = stack.enter_context(ExitStack())
        stack.enter_context(queue.running(engine, grace + HALT_SECONDS))
        sweep_now = stack.enter_context(every(SWEEP_SECONDS, partial(queue.sweep, engine)))
        coordinator.subscribe("handed back", lambda _: sweep_now())
        if coordinator.shared:
            peers.compare(coordinator, settings)
        background.enter_context(_upkeep(services, coordinator))
        background.enter_context(_handling_events(services, coordinator))
        on_connect = background.enter_context(catch_up.running())
        background.enter_context(_scheduling(services))
        background.enter_context(_polling(engine, inbox, coordinator))
        try:
            if token := settings.slack_app_token:
                socket = connection.socket_when_up(bolt, token.get_secret_value(), on_connect)
                health.connected = stack.enter_context(socket)
            health.started = True
            log.info("Started, with /healthz and /metrics at %s", address)
            if server.receives(settings):
                log.info("Have a proxy forward only %s", ", ".join(server.event_paths(site)))
            yield f"Socket Mode, and HTTP at {address}" if token else f"{address}{EVENTS_PATH}"
        finally:
            leaving.enter_context(_draining(engine, coordinator, grace))


@contextmanager
def _drawing(services: SlackServices, grace: int) -> Iterator[None]:
    sync = services.message_sync
    with sync.running(services.engine), ExitStack() as stack:
        stack.callback(sync.finish, min(grace, DRAW_SECONDS))
        with every(REDRAW_SECONDS, sync.catch_up), closing(services.home_publisher):
            yield


@contextmanager
def _upkeep(services: SlackServices, coordinator: Coordinator) -> Iterator[None]:
    engine = services.engine
    with ExitStack() as stack:
        for loop in wiring.LOOPS:
            if coordinator.shared or not loop.only_if_shared:
                work = loop.make_task(engine)
                work = partial(_if_poller, coordinator, work) if loop.only_on_poller else work
                stack.enter_context(every(loop.seconds, work))
        for task, seconds in (entry for feature in SLACK_FEATURES for entry in feature.loops.items()):
            stack.enter_context(every(seconds, partial(task, services)))
        stack.enter_context(every(READ_AHEAD, services.members.read_ahead))
        stack.enter_context(every(SWEEP_SECONDS, partial(home.redraw_outdated, services, coordinator)))
        stack.enter_context(every(CLEAN_SECONDS, partial(clean_up, engine, coordinator, wiring.CLEANERS)))
        yield


def _handling_events(services: SlackServices, coordinator: Coordinator) -> AbstractContextManager[None]:
    events = dispatcher.Dispatcher(services.engine, services.inbox, coordinator, is_temporary)
    events.register(services.engine, wiring.HANDLERS)
    events.register(services, SLACK_HANDLERS)
    return events.running()


@contextmanager
def _scheduling(services: SlackServices) -> Iterator[None]:
    scheduler = Scheduler(services.engine, services.inbox, wiring.SCHEDULES)

    def reload() -> None:
        for feature in SLACK_FEATURES:
            if feature.refresh_zones:
                feature.refresh_zones(services)
        scheduler.reload()

    seconds = min(services.engine.settings.config.poll_seconds, SCHEDULE_SECONDS)
    with scheduler.running(), every(seconds, reload):
        yield


@contextmanager
def _polling(engine: Engine, inbox: EventInbox, coordinator: Coordinator) -> Iterator[None]:
    with ExitStack() as stack:

        def repeat(work: Callable[[], None]) -> Callable[[], None]:
            seconds = engine.settings.config.poll_seconds
            return stack.enter_context(every(seconds, partial(_if_poller, coordinator, work)))

        poll_now = repeat(partial(poll, engine, wiring.POLLS))
        coordinator.subscribe("poll", lambda _: poll_now())
        for work in arriving.polls(engine, inbox):
            repeat(work)
        yield


def _if_poller(coordinator: Coordinator, work: Callable[[], None]) -> None:
    if coordinator.leads("poll"):
        work()


@contextmanager
def _draining(engine: Engine, coordinator: Coordinator, grace: int) -> Iterator[None]:
    """Give running steps their grace, and tell the other workers to take what this one hands back."""
    log.info("Stopping. Steps have %s s to finish.", grace)
    engine.draining.set()
    deadline = threading.Timer(grace, engine.closing.set)
    deadline.start()
    hand_over = partial(coordinator.publish, "handed back")
    try:
        with every(HAND_OVER_SECONDS, hand_over):
            yield
    finally:
        deadline.cancel()
        engine.closing.set()
    hand_over()


def _exit_at_once() -> None:
    """Exit with no cleaning up, since other workers are already taking this one's steps over."""
    log.critical("Lost the connection to the database. Start this worker again.")
    os._exit(os.EX_TEMPFAIL)
