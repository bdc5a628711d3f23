"""`/ship` in Slack: asking for a change, starting its run, and planning it again."""

from typing import Literal

from agents.base import Failure, Unavailable
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.events.requests import ShipRequest
from bot.features.ship import feedback, runs
from bot.features.ship.slack import home, shortcut
from bot.features.ship.slack.layout import ShipButtons, ShipLayout, under_way
from bot.features.ship.slack.recipes import PLAN_WITHOUT_TESTS
from bot.features.ship.slack.replies import take_as_feedback
from bot.features.ship.tasks import task_from
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack.commands import Command, ShortCommand
from bot.slack.failure_notices import Request, request_handler
from bot.slack.feature import SlackFeature
from bot.slack.interactions import RunButton, RunClick
from bot.slack.private_replies import thread_in_view
from bot.slack.services import SlackServices
from bot.slack.thread_replies import ReplyHandler
from bot.slack.trials import Trial
from bot.store.tables import RunRow


class Replan(Event):
    """Someone asked for a change to be planned again."""

    event: Literal["replan"] = "replan"
    run: int
    thread: str | None
    by: str


def _on_command(services: SlackServices, command: Command) -> None:
    service = services.service(command.user, command.channel)
    service.require(Permission.START)
    service.ship(command.trigger, command.text)


def _try_agent(services: SlackServices, trial: Trial) -> None:
    trial.service.ship(trial.origin, trial.text, only=trial.agent.name)


def _on_ship_button(click: RunClick) -> None:
    click.service.ship(click.trigger, " ".join(click.value))
    click.reply(f"{click.value[1]} gets a thread of its own in this channel.")


def _on_replan_button(click: RunClick) -> None:
    asked = Replan(run=click.run.id, thread=thread_in_view(click.body), by=click.service.user)
    click.services.inbox.store(f"replan {click.trigger}", asked)
    click.reply("Reading the task again. Its new plan will wait here for approval.")


def _on_install_button(click: RunClick) -> None:
    step, *approval = click.value
    click.service.retry(click.run, int(step), " ".join(approval))


def _handle_ship(services: SlackServices, key: str, asked: ShipRequest) -> None:
    engine = services.engine
    row = RunRow(origin=key, channel=asked.channel, started_by=asked.by)
    try:
        runs.require_model_and_sandbox(engine)
        task = task_from(engine, asked.channel, asked.words)
        integrations = engine.integrations(asked.channel)
        if not asked.only:
            # Check now, so that a refusal does not come after the work has been paid for.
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
        answer = under_way(services.link_to(run))
    services.api.post_ephemeral(asked.channel, None, asked.by, answer)


def _handle_replan(services: SlackServices, _: str, asked: Replan) -> None:
    run = services.run(asked.run)
    try:
        runs.replan(services.engine, run.id, asked.by)
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        services.api.post_ephemeral(run.channel, asked.thread, asked.by, b.notice(str(refusal)))


def _describe_ship(_: SlackServices, asked: ShipRequest) -> Request:
    return Request(asked.by, asked.channel, "start your /ship", asked.words)


def _describe_replan(services: SlackServices, asked: Replan) -> Request:
    return Request(asked.by, services.run(asked.run).channel, "plan your change again")


SLACK = SlackFeature(
    layouts={Task: ShipLayout},
    card_hooks={Requirement: ShipButtons(), Ticket: ShipButtons()},
    verbs={"ship": _on_command},
    short_commands=[
        ShortCommand(
            "/ship",
            "Plan, write, review and test a change",
            "TASK-1234 | owner/repo#12 | REQ-007 | a sentence",
        )
    ],
    shortcuts=[shortcut.SHORTCUT],
    forms={shortcut.SHORTCUT.id: shortcut.FORM},
    help={
        10: "`/ship TASK-1234`  plan, write, review and test a change, and open its pull request. "
        "For a hotfix, add `base:release/1.4`",
        250: "To make the change that a thread discusses, choose *Ship this thread* there.",
    },
    trials={Task: _try_agent},
    handlers=[
        request_handler(ShipRequest, _handle_ship, _describe_ship),
        request_handler(Replan, _handle_replan, _describe_replan),
        shortcut.HANDLER,
    ],
    buttons={
        "ship": RunButton(Permission.APPROVE, _on_ship_button),
        "replan": RunButton(Permission.APPROVE, _on_replan_button),
        "untested": PLAN_WITHOUT_TESTS,
        "install": RunButton(
            Permission.APPROVE, _on_install_button, "⏳ The dependencies are being installed."
        ),
    },
    replies=[ReplyHandler(feedback.takes_replies, take_as_feedback)],
    home=home.section,
)
