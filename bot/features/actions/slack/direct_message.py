"""The one message that each owner gets after a meeting, as a function of its run's rows."""

from agents.text import counted, day
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.features.actions import recipients, switch
from bot.features.actions.ownership import actions_of, owner_of, who_has
from bot.features.actions.slack import action_blocks
from bot.features.actions.slack.action_blocks import Owner, has_ended, needs_accepting
from bot.features.actions.slack.switch import switch_button
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.home.section import linked
from bot.slack.layouts import Layout
from bot.slack.parts import PAGE_SIZE, Part, Parts, direct

MAX_ACTIONS = 15
"""Each takes up to three of a message's 50 blocks."""
FORGOTTEN = "This meeting has been forgotten. Any approved actions of yours are still on my Home tab."


def messages(layout: Layout) -> Parts:
    run, parts = layout.run, Parts()
    for recipient in recipients.of_run(run):
        if recipient.conversation:
            owner = Owner(recipient.user, recipient.may_approve)
            name = direct(owner.user, recipient.conversation, recipient.resent)
            parts[name] = _part(layout, owner, recipient.link)
    return parts


def _part(layout: Layout, owner: Owner, link: str | None) -> Part:
    run = layout.run
    if run.row.state == "forgotten":
        return Part(b.notice(FORGOTTEN), ready=False)
    views, rows = {view.row.name: view for view in layout.card_views}, actions_of(run)
    own = [views[row.name] for row in rows if owner_of(run, row) == owner.user]
    still_open = sum(not has_ended(run, view) for view in own)
    if to_accept := sum(needs_accepting(run, view, owner) for view in own):
        lead = f"👉 Accept {counted(to_accept, 'action')}"
    else:
        lead = f"You have {counted(still_open, 'open action')}" if still_open else "You have no open actions"
    title = b.clip(run.read(run.subject).card().text, 150)
    source = b.words(" from "), linked(title, link), b.words(f"  ·  {day(run.row.held)}")
    blocks = [b.rich(b.paragraph(b.words(lead, "bold"), *source)), *_actions(run, own, owner)]
    if declined := [row.name for row in rows if who_has(run, row, "declined") == owner.user]:
        blocks.append(b.context(b.plain(b.clip(f"Not yours: {', '.join(declined)}", 300))))
    blocks += [b.DIVIDER, *b.actions(switch_button(switch.is_on(run.session, owner.user), run.row.id))]
    return Part(Message(f"{lead} from {title}", blocks), ready=bool(still_open))


def _actions(run: Run, own: list[CardView], owner: Owner) -> list[Block]:
    """Draw as many as fit. They keep their order, but those that wait for an answer are given room first."""
    drawn: dict[str, list[Block]] = {}
    room = PAGE_SIZE
    by_need = sorted(own, key=lambda view: (has_ended(run, view), not needs_accepting(run, view, owner)))
    for view in by_need[:MAX_ACTIONS]:
        blocks = [b.DIVIDER, *action_blocks.draw(run, view, owner)]
        if (room := room - b.size(blocks)) < 0 and drawn:
            break
        drawn[view.row.name] = blocks
    blocks = [block for view in own for block in drawn.get(view.row.name, ())]
    if more := sum(view.row.name not in drawn and not has_ended(run, view) for view in own):
        blocks.append(b.context(b.plain(f"{more} more will move up as you accept or finish these.")))
    return blocks
