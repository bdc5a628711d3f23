"""Serves `/countersign prompts`, which lists what is in force and what waits, with Roll back."""

from collections.abc import Iterator

from agents.records.prompt_change import SHORT, PromptChange, PromptEdit
from bot.engine.run import Refused
from bot.features.prompts.slack.layout import PromptChangeCard, PromptEditLayout
from bot.features.prompts.status import InForce, Proposal, status_of
from bot.service import AlreadyDecided, Outdated, Permission
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.commands import Command
from bot.slack.feature import SlackFeature
from bot.slack.interactions import RunButton, RunClick
from bot.slack.private_replies import replace_clicked
from bot.slack.services import SlackServices

ROLL_BACK = "rollback"
MAX_LISTED = 10
MAX_APPROVALS = 15


def _roll_back(click: RunClick) -> None:
    try:
        click.service.decide(click.run, click.seen, "rejected")
    except (AlreadyDecided, Outdated) as refusal:
        # The button is on a list, which may be in another channel than the card, so no card is shown.
        raise Refused(str(refusal)) from None
    done = b.notice(f"↩️ {click.seen.name} is rolled back. Reopen on its card offers it again.")
    blocks = [*done.blocks, *_listing(click.services, click.run.channel).blocks]
    replace_clicked(click.services.api, click.body, Message(done.text, blocks))


def _on_command(services: SlackServices, command: Command) -> Message:
    services.service(command.user, command.channel).require(Permission.START)
    return _listing(services, command.channel)


def _listing(services: SlackServices, channel: str) -> Message:
    status = status_of(services.engine, channel)
    blocks = [
        *_list("Waiting", [_waiting(services, proposal) for proposal in status.waiting[:MAX_LISTED]]),
        *_list("To fix", [b.paragraph(b.words(b.clip(fault, 250))) for fault in status.faults[:MAX_LISTED]]),
        b.header("Prompts in force"),
    ]
    approved: dict[int, list[InForce]] = {}
    for prompt in status.in_force:
        if prompt.approval:
            approved.setdefault(prompt.approval.run.id, []).append(prompt)
    latest = [approved[run] for run in sorted(approved, reverse=True)[:MAX_APPROVALS]]
    blocks += (block for group in latest for block in _approved(group))
    if rest := [prompt for prompt in status.in_force if not any(prompt in group for group in latest)]:
        blocks.append(b.rich(b.bullets([b.paragraph(b.words(_label(prompt))) for prompt in rest])))
    return Message("This project's prompts", blocks)


def _list(title: str, items: list[Block]) -> Iterator[Block]:
    if items:
        yield b.header(title)
        yield b.rich(b.bullets(items))


def _waiting(services: SlackServices, proposal: Proposal) -> Block:
    label = b.clip(f"{proposal.version} of {', '.join(proposal.agents)}", 120)
    url = services.link_to(proposal.run)
    return b.paragraph(
        b.link(url, label) if url else b.words(label), b.words(b.clip(f" {proposal.status}", 200))
    )


def _approved(prompts: list[InForce]) -> list[Block]:
    approval = prompts[0].approval
    assert approval
    seen = approval.seen
    warning = b.clip(
        f"{seen.name} is withdrawn, and the wording before it comes back for: {', '.join(approval.agents)}.",
        300,
    )
    button = b.button("Roll back", ROLL_BACK, approval.run.id, seen.name, seen.shown, confirm=warning)
    names = b.section(b.plain("\n".join(map(_label, prompts))))
    return [names, b.section(b.plain(f"Approved as {seen.name}"), button)]


def _label(prompt: InForce) -> str:
    return f"{prompt.agent}  ·  {prompt.hash[:SHORT]}  ·  {prompt.source}"


SLACK = SlackFeature(
    layouts={PromptEdit: PromptEditLayout},
    card_hooks={PromptChange: PromptChangeCard()},
    verbs={"prompts": _on_command, "prompt": _on_command},
    help={110: "`/countersign prompts`  the wording in force for each agent, what waits, and Roll back"},
    buttons={ROLL_BACK: RunButton(Permission.APPROVE, _roll_back)},
)
