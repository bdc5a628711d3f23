"""`/countersign prompts`: what is in force and what waits, with Roll back."""

from collections.abc import Iterator

from slack_bolt import Respond

from agents.records.prompt_change import SHORT, PromptChange, PromptEdit
from bot.engine.run import Refused
from bot.features.prompts.layout import PromptChangeCard, PromptEditLayout
from bot.features.prompts.status import InForce, Proposal, standing
from bot.service import Beaten, Outdated, Permission
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.commands import Command
from bot.slack.feature import SlackFeature
from bot.slack.interactions import RunButton, RunClick
from bot.slack.services import SlackServices

ROLL_BACK = "rollback"
SHOWN = 10
SHOWN_APPROVED = 15


def _roll_back(click: RunClick) -> None:
    try:
        click.service.decide(click.run, click.seen, "rejected")
    except (Beaten, Outdated) as refusal:
        # The button is on a list, which may be in another channel than the card, so no card is shown.
        raise Refused(str(refusal)) from None
    done = b.notice(f"↩️ {click.seen.name} is rolled back. Reopen on its card offers it again.")
    blocks = [*done.blocks, *listing(click.services, click.run.channel).blocks]
    respond = Respond(response_url=click.body["response_url"], ssl=click.services.api.client.ssl)
    respond(done.text, blocks, replace_original=True)


def _on_command(services: SlackServices, command: Command) -> Message:
    services.service(command.user, command.channel).require(Permission.START)
    return listing(services, command.channel)


def listing(services: SlackServices, channel: str) -> Message:
    now = standing(services.engine, channel)
    blocks = [
        *_list("Waiting", [_waiting(services, one) for one in now.waiting[:SHOWN]]),
        *_list("To fix", [b.paragraph(b.words(b.clip(fault, 250))) for fault in now.faults[:SHOWN]]),
        b.header("Prompts in force"),
    ]
    approved: dict[int, list[InForce]] = {}
    for one in now.in_force:
        if one.approval:
            approved.setdefault(one.approval.run.id, []).append(one)
    latest = [approved[run] for run in sorted(approved, reverse=True)[:SHOWN_APPROVED]]
    blocks += (block for group in latest for block in _approved(group))
    if rest := [one for one in now.in_force if not any(one in group for group in latest)]:
        blocks.append(b.rich(b.bullets([b.paragraph(b.words(_named(one))) for one in rest])))
    return Message("This project's prompts", blocks)


def _list(title: str, items: list[Block]) -> Iterator[Block]:
    if items:
        yield b.header(title)
        yield b.rich(b.bullets(items))


def _waiting(services: SlackServices, proposal: Proposal) -> Block:
    label, url = (
        b.clip(f"{proposal.version} of {', '.join(proposal.agents)}", 120),
        services.link_to(proposal.run),
    )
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
    names = b.section(b.plain("\n".join(map(_named, prompts))))
    return [names, b.section(b.plain(f"Approved as {seen.name}"), button)]


def _named(prompt: InForce) -> str:
    return f"{prompt.agent}  ·  {prompt.hash[:SHORT]}  ·  {prompt.source}"


SLACK = SlackFeature(
    layouts={PromptEdit: PromptEditLayout},
    card_hooks={PromptChange: PromptChangeCard()},
    verbs={"prompts": _on_command, "prompt": _on_command},
    help={110: "`/countersign prompts`  the wording in force for each agent, what waits, and Roll back"},
    buttons={ROLL_BACK: RunButton(Permission.APPROVE, _roll_back)},
)
