"""The thread of a `/ship`, and the Ship button on other threads' cards."""

from collections.abc import Sequence

from agents.records.merge import BaseMoved
from agents.records.recipe import Recipe, Untested
from agents.records.task import Feedback
from agents.records.ticket import Ticket
from agents.repositories.installs import approval_of, approves
from agents.ship.recipe_writer import recipe_writer
from bot.engine.card_views import CardView
from bot.engine.run import STOPPED, Run
from bot.engine.walk import rejected_foundation
from bot.features.ship.recipes import rejected_recipe
from bot.features.ship.runs import latest_sent, replan_from
from bot.features.ship.slack import installs, recipes, rounds
from bot.features.ship.updates import open_offer
from bot.routing import Approved, name_of
from bot.slack import blocks as b
from bot.slack import stale_notices, status, stops
from bot.slack.blocks import Block, Message
from bot.slack.card_controls import CardHook, can_be_built_on
from bot.slack.layouts import Layout
from bot.slack.parts import Part, Parts
from bot.store.tables import StepRow

REPOSITORIES_OFFERED = 3
UPDATING = (
    "merges the base in as it then is, tests the result and pushes it. A model is called only if the merge "
    "conflicts, alters the branch's own changes or fails a check."
)
WRITING = "has the code written and tested, and then pushed to its branch."
WRITING_UNTESTED = (
    "has the code written and reviewed. As it can't be tested, you are asked before it is pushed."
)
HANDING_OVER = "Nothing more is fixed. The pull request will list what stands, and wait for your approval."


class ShipButtons(CardHook):
    """Offers to ship an approved requirement, or a ticket that has been filed."""

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        name, repositories = card_view.row.name, list(run.project.repositories)
        unfiled = isinstance(card_view.record, Ticket) and name not in run.places
        if unfiled or not can_be_built_on(run, card_view):
            return usual
        cost = f"Planning {name} costs money. No code is written until the plan is approved."
        buttons = list(usual)
        for repository in repositories[:REPOSITORIES_OFFERED]:
            label = b.clip(f"Ship to {repository}", 30) if len(repositories) > 1 else "Ship"
            buttons.append(b.button(label, f"ship {repository}", run.row.id, repository, name, confirm=cost))
        return buttons


class _TaskCards(CardHook):
    """Has each card say what it pushes, in its own words, even once its pull request is open."""

    def approve_label(self, run: Run, card_view: CardView, usual: str) -> str:
        return _approve_label(card_view)

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        futile = isinstance(offer := card_view.record, BaseMoved) and offer.obstacle
        return [button for button in usual if not (futile and button["action_id"] == "approve")]

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        row, kind, label = card_view.row, type(card_view.record), _approve_label(card_view)
        if run.manual or not row.gate:
            return usual
        if isinstance(card_view.record, Recipe):
            return [recipes.approval_effect(card_view.record)]
        if isinstance(card_view.record, BaseMoved):
            return [] if card_view.record.obstacle else [f"{label} {UPDATING}"]
        if write := run.routing.writes.get(kind):
            return [f"{label} {card_view.card.does or write.action}."]
        if run.routing.route(name_of(Approved(kind))):
            untested = any(
                one.kind == Untested.kind and one.state in ("open", "approved")
                for one in run.records.values()
            )
            return [f"{label} {WRITING_UNTESTED if untested else WRITING}", *usual]
        return usual

    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        if isinstance(card_view.record, Recipe):
            return f"No task will use {card_view.row.name} from now on, not even one that is under way."
        return usual


class ShipLayout(Layout):
    card_hook = _TaskCards()

    def headline(self) -> str:
        return headline(self.run)

    def status(self) -> Message:
        lines, pushes = rounds.step_lines(self.run), _pushes(self.run)
        where = [b.rich(b.paragraph(_place(receipt))) for _, receipt in pushes[-1:]]
        steps = [b.section(b.plain("\n".join(lines)))] if lines else []
        return status.message(self.run, self.headline(), [*where, *steps], self.run_buttons())

    def run_buttons(self) -> list[Block]:
        run = self.run
        waits_for_a_person = run.row.state == "active" and not run.working() and run.unfinished
        return [*super().run_buttons(), *([status.cancel_button(run)] if waits_for_a_person else [])]

    def paginate(self, cards: Sequence[CardView]) -> list[list[CardView]]:
        """Give each card that starts a round its own message, since an edited one notifies nobody."""
        apart = any(isinstance(view.record, Feedback | BaseMoved) for view in cards)
        return [[view] for view in cards] if apart else super().paginate(cards)

    def page(self, cards: Sequence[CardView]) -> list[Block]:
        outdated, current = rounds.split(cards)
        return [*(rounds.line(self.run, view) for view in outdated), *super().page(current)]

    def approve_the_rest(self, page: Sequence[CardView]) -> list[Block]:
        """Offer none among gates: only one of a kind is ever open, and it has its own button."""
        _, shown = rounds.split(page)
        return [] if all(view.row.gate for view in shown) else super().approve_the_rest(shown)

    def redo_button(self, page: Sequence[CardView]) -> list[Block]:
        """Offer none where Reject runs the step again. The status message can redo any step with a note."""
        return [] if page[0].record.on_reject == "repeat" else super().redo_button(page)

    def stopped_step(self, step: StepRow) -> list[Block]:
        buttons, target = stops.buttons(step), (step.run_id, step.id)
        match stops.shown_state(step):
            case "asking" if approval := approval_of(step.says or ""):
                return installs.request(step, approval)
            case "failed" if step.agent:
                buttons.append(b.button("Retry with a note", "redo", *target))
            case "held" if step.fixes:
                buttons.append(b.button("Hand it over as it is", "waive", *target, confirm=HANDING_OVER))
        if step.agent == recipe_writer.name and not self.run.manual:
            buttons.append(recipes.without_tests_button(step))
        return stops.draw(self.run, step, buttons)

    def answered_step(self, step: StepRow) -> list[Block]:
        if step.question and step.asked_by and approves(step.question, step.remark or ""):
            return installs.approved(step.question, step.asked_by)
        return super().answered_step(step)

    def stops(self) -> Parts:
        return super().stops() | recipes.rejection_notice(self.run)

    def news(self) -> Parts:
        """Announce the pushed branch or the pull request, and then what became of it."""
        parts = Parts()
        for name, receipt in _pushes(self.run):
            updated = "The branch is updated, and " if parts else ""
            lead = b.words(f"👉 {updated}{name} is ready for a person to review: ", "bold")
            invitation = b.context(b.plain("To ask for a change, reply in this thread."))
            blocks = [b.rich(b.paragraph(lead, _place(receipt))), invitation]
            parts[f"written {name}"] = Part(Message(f"{name} is ready: {receipt}", blocks))
        return parts | super().news()

    def stale_notices(self) -> Parts:
        """Tell only of changes outside the run. The headline covers a rejection within it."""
        run, parts = self.run, Parts()
        for stale in stale_notices.find(run):
            if stale.source.id not in run.records:
                advice, buttons = _stale_advice(run)
                parts |= stale.notice(advice, buttons, also_tell=[run.row.started_by])
        return parts


def under_way(url: str | None) -> Message:
    """Return the answer to a request for what another run is doing."""
    text = "That is already under way"
    link = [b.words(": "), b.link(url, "open its thread")] if url else []
    return Message(f"{text}.", [b.rich(b.paragraph(b.words(text), *link, b.words(".")))])


def _pushes(run: Run) -> list[tuple[str, str]]:
    """Return the id of each pull request that was sent, with its address or where its branch is."""
    done = (step for step in run.steps() if step.agent is None and step.state == "done")
    return [(run.legs[step.leg_id].subject, step.says) for step in done if step.says]


def _place(receipt: str) -> Block:
    return b.link(receipt, receipt) if receipt.startswith(("https://", "http://")) else b.words(receipt)


def _approve_label(card_view: CardView) -> str:
    return card_view.card.button or card_view.record.approve_label


def headline(run: Run) -> str:
    return status.inactive_headline(run) or _active_headline(run)


def _active_headline(run: Run) -> str:
    """Say what an active task needs. Its flags hold nothing up, so they are not counted."""
    if news := [run.read(row) for row in run.records.values() if run.read(row).news]:
        return news[-1].card().text
    if source := run.stale(run.subject):
        return f"⏸️ On hold, as {source} is no longer as it was. See the thread."
    if stopped := [run.title(step) for step in run.steps() if step.state in STOPPED]:
        return f"❗ {stopped[0]} needs you: see the thread."
    if run.working():
        invitation = "" if latest_sent(run) else " Reply in the thread to steer."
        return status.OUTAGE if status.blocked_by_outage(run) else f"⏳ Working on it.{invitation}"
    if rejected := next(filter(None, (rejected_foundation(run, step) for step in run.steps())), None):
        return f"🚫 Stopped, as {rejected.name} was rejected. Redo its step, or reopen it."
    if recipe := rejected_recipe(run):
        return f"❗ {recipe.row.name} was rejected, and the tests can't run: see the thread."
    if run.waits_at:
        return f"👉 Review {run.waits_at[0].name} in the thread. Nothing goes on until it is approved."
    gates = (row for row in run.records.values() if row.gate and row.kind != Recipe.kind)
    if any(row.state == "rejected" and run.read(row).key for row in gates):
        return "🚫 The plan was rejected, so nothing more is written."
    if any(step.agent is None and step.state == "done" for step in run.steps()):
        behind = f" {offer[1].status}" if (offer := open_offer(run)) else ""
        return f"✅ Ready for a person to review: see the end of the thread.{behind}"
    return "Finished, with nothing to push."


def _stale_advice(run: Run) -> tuple[str, list[Block]]:
    if run.ended:
        return "This work is over, so check whether the code has to change again.", []
    if source := replan_from(run):
        cost = "Planning again costs money. No code is written until the new plan is approved."
        again = b.button(f"Plan again from {source}", "replan", run.row.id, style="primary", confirm=cost)
        return "This work is on hold. Planning again keeps its thread and its branch.", [again]
    return "This work is on hold, and nothing is pushed, until what it rests on is approved.", []
