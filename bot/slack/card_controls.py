"""A card's buttons and its footnote, with the hook by which features change both."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from agents.interfaces.memory import named_outside_slack
from agents.records.item import Item
from bot.engine import edits
from bot.engine.card_views import CardView
from bot.engine.editable import editable
from bot.engine.relations import after_withdrawal, made
from bot.engine.run import Check, Run
from bot.engine.walk import leg_of
from bot.routing import name_of, stages
from bot.slack import blocks as b
from bot.slack import listings
from bot.slack.blocks import Block
from bot.store import privacy
from bot.store.links import was_approved

CONFIRMATION_LIMIT = 300
"""The most characters that Slack allows in a confirmation dialog."""
REJECTION_EFFECTS = {
    "stop": "Reject stops all that rests on it.",
    "repeat": "Reject runs its step again.",
    "drop fix": "Reject drops its fix.",
}


class CardHook:
    """How a feature changes cards. Each method is given what is usually shown, and returns what to show."""

    def approve_label(self, run: Run, card_view: CardView, usual: str) -> str:
        return usual

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        """Return the buttons that act on the record. Those that only show more of it are added after."""
        return usual

    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        return usual

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        """Return the sentences under an open card, on buttons that write outside or would surprise."""
        return usual

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        """Return the remarks that follow the explanation or, on a decided card, the decision."""
        return usual

    def stale_advice(self, run: Run, card_view: CardView, usual: str) -> str:
        """Return what a stale notice says to do about this record, if it needs advice of its own."""
        return usual


def can_be_built_on(run: Run, card_view: CardView) -> bool:
    """Return whether the record is approved and current, so that its card may offer next steps."""
    row = card_view.row
    return row.state == "approved" and not run.graph.replacement(row.name) and not run.stale(row)


def skipped_by(card_view: CardView) -> str | None:
    """Return who has skipped the item, if it is still undecided."""
    row = card_view.row
    return row.weighed_by if row.state == "open" and row.weight == "minor" else None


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
        buttons = [*buttons, *self._weight_buttons()]
        if self._record.lines_cited and not self._forgotten:
            buttons.append(b.button("Show context", "context", row.run_id, row.name))
        if self._record.document():
            buttons.append(b.button("Read it all", "document", row.run_id, row.name))
        if isinstance(self._record, Check):
            buttons.append(b.button("Redo", "redo", row.run_id, row.step_id))
        if self._view.card.retry and row.state == "open":
            buttons.append(b.button(self._view.card.retry, "again", row.run_id, row.step_id))
        return buttons

    def menu(self, leave_out: Collection[str] = (), labels: Mapping[str, str] | None = None) -> Block | None:
        """Return the buttons as a ⋯ menu, or None if there are none. The arguments go by action id.

        Those that a menu can't hold are named in its last option, which opens the whole card.
        """
        labels = {"context": "Show quotes", **(labels or {})}
        buttons = [one for one in self.buttons() if one["action_id"] not in leave_out]
        options = [one for one in buttons if b.fits_menu(one)]
        if len(buttons) > min(len(options), b.MENU_OPTIONS):
            options = options[: b.MENU_OPTIONS - 1]
            others = ", ".join(
                labels.get(one["action_id"], one["text"]["text"]) for one in buttons if one not in options
            )
            options.append(listings.button(f"{others}…", self._run, self._row.name))
        return b.overflow(_mildest_first(options), labels) if options else None

    def footnote(self) -> list[Block]:
        """Draw the small print under a card, if it has any."""
        explanation = " ".join(self._explanation())
        notes = [*([b.plain(explanation)] if explanation else []), *self.remarks()]
        return [b.context(*notes)] if notes else []

    def remarks(self, decision: bool = True) -> list[Block]:
        """Return who has decided, skipped or edited the record, and what features have to say of it."""
        row, review = self._row, self._view.review
        notes = [by("Edited" if row.step_id else "Added", row.author)] if row.author else []
        if not review and was_approved(row) and not self._record.auto_updated:
            since = (
                "It needs approving again. It was"
                if row.reviews[-1].hash == row.hash
                else "An edit waits for approval. It has changed since it was"
            )
            notes.append(by(f"{since} approved", row.reviews[-1].by))
        for hook in self._hooks:
            notes = hook.footnotes(self._run, self._view, notes)
        if row.state == "checking":
            return [b.plain("⏳ Being checked again."), *notes]
        if decision and review:
            outcome = "✅ *Approved*" if row.state == "approved" else "🚫 *Rejected*"
            reason = [b.plain(f"Reason: {review.reason}")] if review.reason else []
            return [by(outcome, review.by), *reason, *notes]
        if decision and (person := skipped_by(self._view)):
            return [by("⏭️ *Skipped*", person), *notes]
        return notes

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

    def _weight_buttons(self) -> list[Block]:
        row = self._row
        if not self._record.has_weight or row.state != "open" or self._forgotten:
            return []
        if row.weight == "minor":
            return [self._button("Undo skip" if row.weighed_by else "Make key", "key")]
        # Skipping an edit would leave it undecided, with nobody reminded of it.
        return [] if was_approved(row) else [self._button("Skip", "skip")]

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
            agents = next(stages(run.routing.routes[asked]))
            if not started and any(agent.takes(self._record, run.project.has) for agent in agents):
                yield b.button(asked.button, f"ask {number}", row.run_id, row.name, self._shown, asked.button)

    def _may_approve_as_new(self) -> bool:
        """Return False for an edit, where that would bring back what the approved revision replaced."""
        if not (isinstance(self._record, Item) and any(one.binding for one in self._view.relations)):
            return False
        replaced = any(one.effect and one.binding for one in made(self._run, self._row))
        return not (replaced and edits.is_pending(self._run, self._row))

    def _explanation(self) -> list[str]:
        if self._row.state != "open":
            return []
        sentences = [*filter(None, (self._approval_effect(), self._rejection_effect()))]
        for hook in self._hooks:
            sentences = hook.explanation(self._run, self._view, sentences)
        return sentences

    def _approval_effect(self) -> str | None:
        """Say what approving does to other records, and what it writes outside."""
        run, relations, kind = self._run, self._view.relations, type(self._record)
        if instead := next(filter(None, (relation.instead for relation in relations)), None):
            return f"Approve {instead}."
        effects = [relation.effect for relation in relations if relation.effect]
        if self._row.gate and kind in run.routing.writes and not run.manual:
            place = run.places.get(self._row.name)
            usual = self._view.card.does or run.routing.writes[kind].action
            effects.append(f"updates {place.key}" if place else usual)
        does, label = " and ".join(effects), self._approve_label.split()[0]
        # "This closes ACT-001", not "Close closes ACT-001".
        return does and f"{'This' if does.startswith(label.lower()) else label} {does}."

    def _rejection_effect(self) -> str | None:
        """Say what rejecting does, where that is more or less than dropping the record."""
        kind, row = type(self._record), self._row
        if kind.auto_updated:
            return "Reject stops its updates."
        if edits.is_pending(self._run, row):
            return f"Reject drops only the edit, and {row.name} stays as it was approved."
        if row.gate or (kind.on_reject == "drop fix" and not self._record.blocks):
            return None
        if kind in self._run.routing.writes:
            return "Reject withdraws it here, and undoes nothing outside."
        return kind.on_reject and REJECTION_EFFECTS[kind.on_reject]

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


def _mildest_first(options: list[Block]) -> list[Block]:
    """Move Skip, or the option that undoes it, ahead of Reject."""
    reject = next((n for n, one in enumerate(options) if one["action_id"] == "reject"), len(options))
    rest = sorted(options[reject:], key=lambda one: one["action_id"] not in ("skip", "key"))
    return [*options[:reject], *rest]


def by(markup: str, actor: str) -> Block:
    """Say who did something. `markup` is shown as mrkdwn, so it must be our own words."""
    name = named_outside_slack(actor)
    return b.plain(f"{markup.replace('*', '')} by {name}.") if name else b.ours(f"{markup} by <@{actor}>.")
