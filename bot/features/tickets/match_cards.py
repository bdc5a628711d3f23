"""What the comparison with the backlog adds to cards in Slack."""

from agents.project.backlog_matcher import NOT_COMPARED
from agents.project.issue_commenter import issue_commenter
from agents.records.backlog import IssueComment
from agents.records.minutes import Decision
from agents.records.ticket import Ticket
from agents.text import counted
from bot.engine.card_views import CardView
from bot.engine.run import STOPPED, Run
from bot.engine.walk import leg_of
from bot.features.tickets import comparing, linking
from bot.features.tickets.linking import Answer
from bot.routing import Approved, name_of
from bot.service import Permission, SeenCard
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook
from bot.slack.feature import SlackFeature
from bot.slack.interactions import RunButton, RunClick


class MatchCard(CardHook):
    """Puts Link, Comment with the quote and File anyway in place of File, if an issue is on offer."""

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        row, step = card_view.row, comparing.step_for(run, card_view.row)
        doubted = any(one.startswith(NOT_COMPARED) for one in card_view.warnings)
        waits = (row.state, run.row.state) == ("open", "active") and not run.stale(row)
        if step and waits and (doubted or step.state in (*STOPPED, "skipped")):
            # After Reject, it would be in the menu of a meeting's card.
            usual = [b.button("Compare again", "again compare", row.run_id, step.id), *usual]
        if not linking.offered_issue(run, card_view):
            return usual
        labels = {Answer.LINK: "Link", Answer.COMMENT: _comment_label(card_view), Answer.FILE: "File anyway"}
        answers = [
            b.button(label, f"match {answer}", row.run_id, row.name, card_view.shown, answer)
            for answer, label in labels.items()
        ]
        return [
            *(() if run.stale(row) else answers),
            *(one for one in usual if one["action_id"] != "approve"),
        ]

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        ticket, issue = card_view.record, linking.offered_issue(run, card_view)
        if not (issue and isinstance(ticket, Ticket)):
            return usual
        return [
            f"Link uses {issue.key} for this, and sends none of these words.",
            f"Comment also posts {_sent(card_view)} there.",
            f"File anyway sends them to a new issue in {ticket.home}.",
            *(one for one in usual if one.startswith("Reject")),
        ]

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        ticket, step = card_view.record, comparing.step_for(run, card_view.row)
        if isinstance(ticket, Ticket) and ticket.linked and card_view.row.state == "approved":
            how = "Linked, with a comment." if ticket.linked.comment else "Linked."
            return [*usual, b.plain(how)]
        if step and step.says and card_view.row.state == "open":
            return [*usual, b.plain(b.clip(f"{NOT_COMPARED} {step.says}", 500))]
        return usual

    def stale_advice(self, run: Run, card_view: CardView, usual: str) -> str:
        ticket = card_view.record
        linked = isinstance(ticket, Ticket) and ticket.linked
        return f"{linked.key} was only linked, so leave it to its people." if linked else usual


class DecisionCard(CardHook):
    """Says why an approved decision was not compared with the open issues."""

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        leg = leg_of(run, name_of(Approved(Decision)), card_view.row)
        steps = run.steps(leg) if leg and card_view.row.state == "approved" else ()
        idle = (step for step in steps if step.agent == issue_commenter.name and step.state == "idle")
        return [*usual, *(b.plain(f"{NOT_COMPARED} {step.says}") for step in idle if step.says)]


class CommentCard(CardHook):
    """Words a decision's comment as a new one each time, since none is ever updated."""

    def approve_label(self, run: Run, card_view: CardView, usual: str) -> str:
        return _comment_label(card_view)

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        rest = (one for one in usual if one.startswith("Reject"))
        return [f"Comment posts {_sent(card_view)} on the issue, and changes nothing else there.", *rest]

    def stale_advice(self, run: Run, card_view: CardView, usual: str) -> str:
        return f"The comment on {run.places[card_view.row.name].key} stays, so tell its people."


def _comment_label(card_view: CardView) -> str:
    return "Comment with the quote" if card_view.record.evidence else "Comment"


def _sent(card_view: CardView) -> str:
    quotes = len(card_view.record.evidence)
    return f"the statement and {counted(quotes, 'quote')}" if quotes else "the statement"


def _answer(click: RunClick) -> None:
    name, shown, answer = click.value
    linking.answer(click.service, click.run, SeenCard(name, shown), Answer(answer))


SLACK = SlackFeature(
    card_hooks={Ticket: MatchCard(), Decision: DecisionCard(), IssueComment: CommentCard()},
    buttons={"match": RunButton(Permission.APPROVE, _answer, shows_card=True)},
)
