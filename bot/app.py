"""The only wiring: settings in, a running bot out."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from bot import logs, web
from bot.cleaning import clean_up
from bot.engine import peers
from bot.engine.core import Engine, claude_for
from bot.engine.durable import DurableQueue
from bot.engine.knowledge import rebuild
from bot.engine.knowledge.erasing import Eraser
from bot.engine.project.timetable import Job
from bot.health import Health
from bot.metrics import Metrics
from bot.poll import poll
from bot.repeat import every
from bot.routes import ROUTING
from bot.routing import Routing
from bot.schedule import Timekeeper
from bot.settings import BadSettings, Settings
from bot.slack import experiments, rhythm
from bot.slack.api import Api
from bot.slack.arrivals import Arrivals
from bot.slack.catching_up import CatchUp
from bot.slack.connection import bolt_app, socket_mode
from bot.slack.desk import Desk, SlackAudience
from bot.slack.home import view as home
from bot.slack.home.easel import Easel
from bot.slack.intake import Intake
from bot.slack.manifest import EVENTS_PATH
from bot.slack.painter import Painter
from bot.slack.roster import READ_AHEAD, Roster
from bot.slack.standups import calling
from bot.slack.startup import introduce_when_up, socket_when_up
from bot.store import cursors
from bot.store.crew import Crew
from bot.store.database import Database
from bot.store.inbox import Inbox

log = logging.getLogger(__name__)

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
        crew = stack.enter_context(database.join(_cut_off))
        logs.name_worker(crew.me)
        listener = stack.enter_context(web.bound(host, port, needed=web.receives(settings)))
        me = introduce_when_up(api, partial(web.waiting, listener))
        cursors.begin(database)  # Before anything is posted.
        queue = DurableQueue(database.url, crew)
        painter = Painter(api, settings.slack_updates_per_minute, crew)
        roster = Roster(api, settings, me["team_id"], me.get("enterprise_id"), crew)
        audience = SlackAudience(painter, roster, api, database)
        metrics = Metrics(database, crew, routing.agents, api.rate_limits)
        claude = claude_for(settings)
        engine = Engine(
            database, routing, settings, claude, queue, audience, pins_prompts=True, monitor=metrics
        )
        desk = Desk(engine, api, roster, painter, Arrivals(Inbox(database)), Easel(crew))
        bolt = bolt_app(settings, desk, me)
        health = Health(database, settings.home, engine.draining, VITAL, queue.trouble, partial(_ask, api))
        poll_now, take_results = partial(crew.tell, "poll"), partial(experiments.from_webhook, desk)
        site = web.site(settings, health, metrics, bolt, EVENTS_PATH, poll_now, take_results)

        # These stop from the last to the first.
        before_work()
        stack.callback(log.info, "Stopped")
        address = stack.enter_context(web.listening(site, listener))
        stack.enter_context(painter.running(engine))
        stack.callback(painter.finish, min(grace, DRAW_SECONDS))
        stack.enter_context(every(REDRAW_SECONDS, painter.catch_up))
        stack.enter_context(closing(desk.easel))
        # They need the queue to begin, but it must not go on taking steps while they end.
        chores = stack.enter_context(ExitStack())
        leaving = stack.enter_context(ExitStack())
        stack.enter_context(queue.running(engine, grace + HALT_SECONDS))
        sweep_now = stack.enter_context(every(SWEEP_SECONDS, partial(queue.sweep, engine)))
        crew.hear("handed back", lambda _: sweep_now())
        if crew.shared:
            peers.compare(crew, settings)
            chores.enter_context(every(SWEEP_SECONDS, partial(rebuild.catch_up, engine)))
        chores.enter_context(every(SWEEP_SECONDS, Eraser(engine).catch_up))
        chores.enter_context(every(READ_AHEAD, roster.read_ahead))
        chores.enter_context(every(SWEEP_SECONDS, partial(home.redraw_outdated, desk, crew)))
        chores.enter_context(Intake(desk, crew).running())
        catch_up = chores.enter_context(CatchUp(desk, crew, bolt, me).running())
        timekeeper = Timekeeper(partial(jobs, desk), desk.arrivals.enqueue)
        chores.enter_context(timekeeper.running())
        chores.enter_context(every(min(settings.config.poll_seconds, SCHEDULE_SECONDS), timekeeper.follow))
        hasten = chores.enter_context(every(settings.config.poll_seconds, partial(_poll, engine, crew)))
        crew.hear("poll", lambda _: hasten())
        chores.enter_context(every(CLEAN_SECONDS, partial(clean_up, engine, crew)))
        try:
            if token := settings.slack_app_token:
                opening = partial(socket_mode, bolt, token.get_secret_value(), catch_up)
                health.connected = stack.enter_context(socket_when_up(opening))
            health.started = True
            log.info("Started, with /healthz and /metrics at %s", address)
            if web.receives(settings):
                log.info("Have a proxy forward only %s", ", ".join(web.event_paths(site)))
            yield f"Socket Mode, and HTTP at {address}" if token else f"{address}{EVENTS_PATH}"
        finally:
            leaving.enter_context(_draining(engine, crew, grace))


@contextmanager
def _draining(engine: Engine, crew: Crew, grace: int) -> Iterator[None]:
    """While the queue ends. The other workers are told to look for what this one hands back."""
    log.info("Stopping. Steps have %s s to finish.", grace)
    engine.draining.set()
    deadline = threading.Timer(grace, engine.closing.set)
    deadline.start()
    hand_over = partial(crew.tell, "handed back")
    try:
        with every(HAND_OVER_SECONDS, hand_over):
            yield
    finally:
        deadline.cancel()
        engine.closing.set()
    hand_over()


def jobs(desk: Desk) -> list[Job]:
    return [*rhythm.jobs(desk), *calling.jobs(desk)]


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


def _poll(engine: Engine, crew: Crew) -> None:
    if crew.leads("poll"):
        poll(engine)
