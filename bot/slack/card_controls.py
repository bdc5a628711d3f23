"""A card's buttons and the footnote that explains them, with the hook by which features change both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agents.interfaces.memory import named_outside_slack
from agents.records import Record
from agents.records.item import Item
from bot.engine import edits
from bot.engine.card_views import CardView
from bot.engine.editable import editable
from bot.engine.relations import after_withdrawal, made
from bot.engine.run import Check, Run
from bot.engine.walk import leg_of
from bot.routing import AnyAgent, Approved, agents_in, name_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.store import privacy
from bot.store.links import was_approved

CONFIRMATION_LIMIT = 300
"""The most characters that Slack allows in a confirmation dialog."""
REJECTION_EFFECTS = {
    None: "withdraws it",
    "stop": "stops all that rests on it",
    "repeat": "runs its step again",
    "drop fix": "drops its fix",
}


@dataclass(frozen=True)
class Consequences:
    """The line under an open card, in parts: "File creates an issue. Reject drops it." """

    approve: str
    """The word for the Approve button, which begins the line."""
    effects: tuple[str, ...]
    reject: str
    """A whole sentence."""
    write: str | None = None
    """What approving writes outside."""
    starts: Sequence[AnyAgent] = ()
    recorded: str | None = None
    """What approving does to the record itself: "puts it on the project's record"."""
    always_say_recorded: bool = False
    """If not, `recorded` is said only when approving does nothing else."""

    def __str__(self) -> str:
        starts = self.starts and f"starts {', '.join(agent.title for agent in self.starts)}"
        effects = [effect for effect in (*self.effects, self.write, starts) if isinstance(effect, str)]
        if self.recorded and (self.always_say_recorded or not effects):
            effects.insert(0, self.recorded)
        does = " and ".join(effects)
        # "This closes ACT-001", not "Close closes ACT-001".
        return f"{'This' if does.startswith(self.approve.lower()) else self.approve} {does}. {self.reject}"


class CardHook:
    """How a feature changes cards. Each method is given what is usually shown, and returns what to show."""

    def approve_label(self, run: Run, card_view: CardView, usual: str) -> str:
        return usual

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        """Return the buttons that act on the record. Those that only show more of it are added after."""
        return usual

    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        return usual

    def consequences(self, run: Run, card_view: CardView, usual: Consequences) -> Consequences:
        return usual

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        """Return the remarks that follow the consequences or, on a decided card, the decision."""
        return usual

    def stale_advice(self, run: Run, card_view: CardView, usual: str) -> str:
        """Return what a stale notice says to do about this record, if it needs advice of its own."""
        return usual


def can_be_built_on(run: Run, card_view: CardView) -> bool:
    """Return whether the record is approved and current, so that its card may offer next steps."""
    row = card_view.row
    return row.state == "approved" and not run.graph.replacement(row.name) and not run.stale(row)


def is_private(run: Run) -> bool:
    return run.row.channel in privacy.private_channels(run.session)


class CardControls:
    def __init__(self, run: Run, card_view: CardView, hooks: Sequence[CardHook]) -> None:
        self._run, self._view, self._hooks = run, card_view, hooks
        self._row, self._record = card_view.row, card_view.record

    def buttons(self) -> list[Block]:
        row, buttons = self._row, self._review_buttons()
        for hook in self._hooks:
            buttons = hook.buttons(self._run, self._view, buttons)
        if self._record.evidence and not self._forgotten:
            buttons.append(b.button("Show context", "context", row.run_id, row.name))
        if self._record.document():
            buttons.append(b.button("Read it all", "document", row.run_id, row.name))
        if isinstance(self._record, Check):
            buttons.append(b.button("Redo", "redo", row.run_id, row.step_id))
        if self._view.card.retry and row.state == "open":
            buttons.append(b.button(self._view.card.retry, "again", row.run_id, row.step_id))
        return buttons

    def footnote(self) -> Block:
        """Say who decided on the card, or else what its buttons will do."""
        row, review = self._row, self._view.review
        notes = [_by("Edited" if row.step_id else "Added", row.author)] if row.author else []
        if not review and was_approved(row) and not self._record.auto_updated:
            since = (
                "It needs approving again. It was"
                if row.reviews[-1].hash == row.hash
                else "An edit waits for approval. It has changed since it was"
            )
            notes.append(_by(f"{since} approved", row.reviews[-1].by))
        for hook in self._hooks:
            notes = hook.footnotes(self._run, self._view, notes)
        if review:
            outcome = "✅ *Approved*" if row.state == "approved" else "🚫 *Rejected*"
            reason = [b.plain(f"Reason: {review.reason}")] if review.reason else []
            return b.context(_by(outcome, review.by), *reason, *notes)
        if row.state == "checking":
            return b.context(b.plain("⏳ Being checked again."), *notes)
        consequences = self._consequences()
        for hook in self._hooks:
            consequences = hook.consequences(self._run, self._view, consequences)
        return b.context(b.plain(str(consequences)), *notes)

    def stale_advice(self) -> str:
        advice = ""
        for hook in self._hooks:
            advice = hook.stale_advice(self._run, self._view, advice)
        return advice

    def _review_buttons(self) -> list[Block]:
        row, review = self._row, self._view.review
        has_form = editable(type(self._record)) and self._record.offers_edit
        may_edit = has_form and not self._forgotten and not self._run.graph.replacement(row.name)
        edit = [self._button("Edit", "edit")] if may_edit else []
        if row.state == "open":
            # Colour marks what waits for a person. A flag holds nothing up.
            approve = self._button(self._approve_label, "approve", style="primary" if row.gate else None)
            as_new = [self._button("Approve as new", "apart")] if self._may_approve_as_new() else []
            reject = self._button("Reject", "reject", style="danger" if row.gate else None)
            return [approve, *as_new, *edit, self._withdraw_button() if self._only_withdrawable else reject]
        if row.state == "approved":
            return [*edit, self._withdraw_button(), *self._route_buttons()]
        if review and not self._forgotten:
            reason = [] if review.reason else [self._button("Add a reason", "explain")]
            return [*reason, self._button("Reopen", "reopen")]
        return []

    def _button(
        self, label: str, action: str, style: b.Style | None = None, confirm: str | None = None
    ) -> Block:
        row = self._row
        return b.button(label, action, row.run_id, row.name, self._shown, style=style, confirm=confirm)

    def _withdraw_button(self) -> Block:
        name = self._row.name
        warning = f"{name} will count as rejected, and whatever was built on it will be stale."
        for hook in self._hooks:
            warning = hook.withdraw_warning(self._run, self._view, warning)
        if self._forgotten:
            warning = f"{name} will be erased for good, as its meeting has been forgotten."
        warning = " ".join((warning, *after_withdrawal(self._run, self._row)))
        return self._button("Withdraw", "reject", confirm=b.clip(warning, CONFIRMATION_LIMIT))

    def _route_buttons(self) -> Iterator[Block]:
        """Yield a button for each `Asked` route that this record could start, and has not started."""
        run, row = self._run, self._row
        if run.row.state != "active" or run.manual or not can_be_built_on(run, self._view):
            return
        for number, asked in enumerate(run.routing.buttons(self._record)):
            leg = leg_of(run, name_of(asked), row)
            started = leg and any(step.state not in ("idle", "declined") for step in run.steps(leg))
            agents = agents_in(run.routing.routes[asked])
            if not started and any(agent.takes(self._record, run.project.has) for agent in agents):
                yield b.button(asked.button, f"ask {number}", row.run_id, row.name, self._shown, asked.button)

    def _may_approve_as_new(self) -> bool:
        """Return False for an edit, where that would bring back what the approved revision replaced."""
        if not (isinstance(self._record, Item) and any(one.binding for one in self._view.relations)):
            return False
        replaced = any(one.effect and one.binding for one in made(self._run, self._row))
        return not (replaced and edits.is_pending(self._run, self._row))

    def _consequences(self) -> Consequences:
        run, card, kind, gate = self._run, self._view.card, type(self._record), self._row.gate
        if kind is Check:
            reject = "Reject takes its notes off the undecided cards."
            return Consequences("Approve", ("countersigns this check",), reject)
        if kind.auto_updated:
            approve = "It is kept up to date. Approve"
            return Consequences(approve, ("countersigns it as it is now",), "Reject stops the updates.")
        if instead := next(filter(None, (relation.instead for relation in self._view.relations)), None):
            return Consequences("Approve", (instead,), self._reject_sentence("drops it"))
        private, write, starts = is_private(run), None, []
        if not run.manual:
            if gate and kind in run.routing.writes:
                place = run.places.get(self._row.name)
                write = f"updates {place.key}" if place else card.does or run.routing.writes[kind].action
            # Nothing from a private channel goes to a tracker.
            has = replace(run.project.has, tracker=False) if private else run.project.has
            route = agents_in(run.routing.route(name_of(Approved(kind))))
            starts = [agent for agent in route if agent.takes(self._record, has)]
        whose = "this private channel's" if private else "the project's"
        return Consequences(
            approve=self._approve_label.split()[0],
            effects=tuple(relation.effect for relation in self._view.relations if relation.effect),
            reject=self._reject_sentence(self._rejection_effect()),
            write=write,
            starts=starts,
            recorded=f"puts it on {whose} record" if gate else "countersigns it",
            always_say_recorded=kind.approve_label == Record.approve_label,
        )

    def _rejection_effect(self) -> str:
        kind, gate = type(self._record), self._row.gate
        if kind in self._run.routing.writes and not gate:
            return "withdraws it here, and undoes nothing outside"
        if kind.on_reject == "drop fix" and not self._record.blocks:
            return REJECTION_EFFECTS[None]
        return "drops it" if gate else REJECTION_EFFECTS[kind.on_reject]

    def _reject_sentence(self, effect: str) -> str:
        if edits.is_pending(self._run, self._row):
            return f"Reject drops only the edit, and {self._row.name} stays as it was approved."
        return "Withdraw takes its approval back." if self._only_withdrawable else f"Reject {effect}."

    @cached_property
    def _approve_label(self) -> str:
        place = self._run.places.get(self._row.name) if self._row.gate else None
        label = self._view.card.button or self._record.approve_label
        if place and place.url:
            label = b.clip(f"Update {place.key}", 75)
        for hook in self._hooks:
            label = hook.approve_label(self._run, self._view, label)
        return label

    @cached_property
    def _only_withdrawable(self) -> bool:
        """Whether it is an approved record whose card is open again, with no edit to drop."""
        return edits.is_open_again(self._run, self._row) and not edits.is_pending(self._run, self._row)

    @cached_property
    def _shown(self) -> str:
        return self._view.shown

    @property
    def _forgotten(self) -> bool:
        return self._run.row.state == "forgotten"


def _by(markup: str, actor: str) -> Block:
    """Say who did something. `markup` is shown as mrkdwn, so it must be our own words."""
    name = named_outside_slack(actor)
    return b.plain(f"{markup.replace('*', '')} by {name}.") if name else b.ours(f"{markup} by <@{actor}>.")
