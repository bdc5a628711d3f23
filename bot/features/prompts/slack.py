"""`/countersign prompts`: what is in force and what waits, with Roll back."""

from collections.abc import Iterator
from typing import Any

from slack_bolt import Ack, App, Respond

from agents.records.prompt_change import SHORT, PromptChange, PromptEdit
from bot.engine.card_views import Seen
from bot.engine.decide import decide
from bot.features.prompts.layout import PromptChangeCard, PromptEditLayout
from bot.features.prompts.status import InForce, Proposal, standing
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.commands import Command
from bot.slack.feature import SlackFeature
from bot.slack.private_replies import replying_privately
from bot.slack.services import SlackServices

ROLL_BACK = "rollback"
SHOWN = 10
SHOWN_APPROVED = 15


def listen(app: App, services: SlackServices) -> None:
    @app.action(ROLL_BACK)
    def on_roll_back(ack: Ack, body: dict[str, Any], action: dict[str, Any], respond: Respond) -> None:
        with replying_privately(services.api, body):
            run_id, name, shown = action["value"].split()
            run, user = services.run(int(run_id)), body["user"]["id"]
            services.members.require_approver(user, run.channel)
            decide(services.engine, run.id, Seen(name, shown), "rejected", user)
            services.message_sync.answer(run.id)
            done = b.notice(f"↩️ {name} is rolled back. Reopen on its card offers it again.")
            respond(
                text=done.text,
                blocks=[*done.blocks, *listing(services, run.channel).blocks],
                replace_original=True,
            )
        ack()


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
)
