"""The only wiring: settings in, a running bot out."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial

from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError
from slack_sdk.socket_mode import SocketModeClient

from bot import web
from bot.engine.core import Engine, claude_for
from bot.engine.durable import DurableQueue
from bot.engine.timetable import Job
from bot.poll import poll
from bot.routes import ROUTING
from bot.routing import Routing
from bot.schedule import Timekeeper
from bot.settings import BadSettings, Settings
from bot.slack import asking, clicks, commands, events, experiments, prompts, reporting, rhythm, submissions
from bot.slack.api import Api, Declined
from bot.slack.arrivals import Arrivals
from bot.slack.desk import Desk, SlackAudience
from bot.slack.intake import Intake
from bot.slack.manifest import EVENTS_PATH
from bot.slack.painter import Painter
from bot.slack.roster import Roster
from bot.slack.standups import calling
from bot.slack.standups import listeners as standups
from bot.store.crew import Crew
from bot.store.database import Database
from bot.store.inbox import Inbox

log = logging.getLogger(__name__)

LISTENERS = 32
SWEEP_SECONDS = 5
SCHEDULE_SECONDS = 20
REDRAW_SECONDS = 2


@contextmanager
def running(
    settings: Settings, routing: Routing = ROUTING, host: str = "127.0.0.1", port: int = 3000
) -> Iterator[str]:
    """Runs the bot in threads, and says where it listens. The address is for HTTP and webhooks."""
    api = _api(settings)
    try:
        me = api.call("auth.test")
    except Declined as refusal:
        raise BadSettings(
            f"Slack refused SLACK_BOT_TOKEN ({refusal.code}). Run countersign doctor."
        ) from None
    except OSError as error:
        raise BadSettings(f"Can't reach Slack at {settings.slack_api_url}: {error}") from None

    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(settings.bot_database)))
        crew = stack.enter_context(database.join(_cut_off))
        queue = DurableQueue(database.url, crew)
        painter = Painter(api, settings.slack_updates_per_minute, crew)
        roster = Roster(api, settings, me["team_id"], me.get("enterprise_id"), crew)
        audience = SlackAudience(painter, roster, api, database)
        engine = Engine(database, routing, settings, claude_for(settings), queue, audience, pins_prompts=True)
        desk = Desk(engine, api, roster, painter, Arrivals(Inbox(database)))
        bolt = _bolt(settings, desk)

        stack.enter_context(painter.running(engine))
        stack.enter_context(every(REDRAW_SECONDS, painter.catch_up))
        stack.enter_context(closing(desk.easel))
        stack.enter_context(queue.running(engine))
        stack.enter_context(every(SWEEP_SECONDS, partial(queue.sweep, engine)))
        stack.enter_context(Intake(desk, crew).running())
        timekeeper = Timekeeper(partial(jobs, desk), desk.arrivals.enqueue)
        stack.enter_context(timekeeper.running())
        stack.enter_context(every(min(settings.config.poll_seconds, SCHEDULE_SECONDS), timekeeper.follow))
        hasten = stack.enter_context(every(settings.config.poll_seconds, partial(_poll, engine, crew)))
        crew.hear("poll", lambda _: hasten())
        poll_now = partial(crew.tell, "poll")
        take_results = partial(experiments.from_webhook, desk)
        site = web.site(
            None if settings.slack_app_token else bolt, EVENTS_PATH, settings, poll_now, take_results
        )
        address = stack.enter_context(web.listening(site, host, port)) if site.routes else None
        if settings.slack_app_token:
            stack.enter_context(_socket_mode(bolt, settings.slack_app_token.get_secret_value()))
            where = f"Socket Mode, and webhooks at {address}" if address else "Socket Mode"
        else:
            where = f"{address}{EVENTS_PATH}"
        stack.callback(engine.closing.set)
        yield where


def jobs(desk: Desk) -> list[Job]:
    return [*rhythm.jobs(desk), *calling.jobs(desk)]


def _api(settings: Settings) -> Api:
    if not settings.slack_bot_token:
        raise BadSettings("SLACK_BOT_TOKEN is not set. To try the bot with no Slack, run countersign demo.")
    if not (settings.slack_app_token or settings.slack_signing_secret):
        raise BadSettings("Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP.")
    return Api(settings.slack_bot_token.get_secret_value(), settings.slack_api_url)


def _bolt(settings: Settings, desk: Desk) -> App:
    # Bolt would find these for itself: it warns of the first, and the second switches it to OAuth.
    for name in ("SLACK_BOT_TOKEN", "SLACK_CLIENT_ID"):
        os.environ.pop(name, None)
    secret = settings.slack_signing_secret
    bolt = App(
        name="countersign",  # Or Bolt inspects the stack for one, which can take half a second.
        client=desk.api.client,
        signing_secret=secret.get_secret_value() if secret else "",
        request_verification_enabled=not settings.slack_app_token,
        # By default Bolt acknowledges first, and a crash then loses the event.
        process_before_response=True,
        # It would hide from us that one of our messages was deleted.
        ignoring_self_events_enabled=False,
    )
    # The first listener that matches is the only one, and `events` ends with one for any event.
    for listeners in (
        clicks,
        submissions,
        prompts,
        commands,
        rhythm,
        standups,
        asking,
        experiments,
        reporting,
        events,
    ):
        listeners.listen(bolt, desk)
    return bolt


def _cut_off() -> None:
    """At once, with no cleaning up: other workers are already taking this one's steps over."""
    log.critical("Lost the connection to the database. Start this worker again.")
    os._exit(os.EX_TEMPFAIL)


def _poll(engine: Engine, crew: Crew) -> None:
    if crew.leads("poll"):
        poll(engine)


@contextmanager
def _socket_mode(bolt: App, token: str) -> Iterator[None]:
    # The SDK reads 1 KB at a time by default, and recurses for each until a read ends with a message.
    handler = SocketModeHandler(bolt, token, concurrency=LISTENERS, receive_buffer_size=2**17)
    with closing(handler):
        try:
            handler.client.connect()
        except SlackApiError as error:
            code = error.response["error"]
            raise BadSettings(f"Slack refused SLACK_APP_TOKEN ({code}). Run countersign doctor.") from None
        try:
            yield
        finally:
            _wake(handler.client)


def _wake(client: SocketModeClient) -> None:
    """Closing would wait up to six seconds for the client's threads, which block while they listen."""
    client.closed = client.current_session_state.terminated = True
    client.message_queue.put("")
    with suppress(OSError):
        if client.current_session:
            client.current_session.ping("closing")


@contextmanager
def every(seconds: float, chore: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Gives a way to have it done now."""
    closed, due = threading.Event(), threading.Event()

    def repeat() -> None:
        while not closed.is_set():
            try:
                chore()
            except Exception:
                log.exception("A chore failed")
            due.wait(seconds)
            due.clear()

    thread = threading.Thread(target=repeat, name="chore")
    thread.start()
    try:
        yield due.set
    finally:
        closed.set()
        due.set()
        thread.join()
