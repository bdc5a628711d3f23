"""The earlier actions that a meeting's recap names as still open and not mentioned."""

from dataclasses import dataclass

from agents.interfaces.activity import Limited
from agents.records import Mention
from agents.records.minutes import Action
from agents.records.unmentioned import Unmentioned
from bot.engine.run import Run
from bot.store.links import was_approved
from bot.store.tables import RecordRow, RunRow


@dataclass(frozen=True)
class EarlierAction:
    id: str
    text: str
    """Its words when the meeting was read."""
    owner: str | None
    """A name and no Slack user, as a recap should not notify them."""
    done: bool
    """Whether it has been closed since."""


def unmentioned_actions(run: Run) -> Limited[EarlierAction]:
    """Return the channel's earlier key actions that the meeting passed over, the latest first.

    The commitment tracker listed them, so there are none if it has not run. Later meetings only tick one off.
    """
    rows = _standing(run)
    if not (listed := next((row for row in rows if row.kind == Unmentioned.kind), None)):
        return Limited([], 0)
    record = run.read(listed)
    assert isinstance(record, Unmentioned)
    # The checkers run after the tracker, and may find that the meeting repeated or changed one.
    raised = {one.ref.id for row in rows if row is not listed for one in run.read(row).mentions}
    actions = [
        _earlier_action(run, row, mention)
        for mention in record.mentions
        if mention.ref.id not in raised and (row := run.graph.row(mention.ref.id)) and was_approved(row)
        if run.session.get_one(RunRow, row.run_id).held <= run.row.held
    ]
    return Limited(actions, len(actions) + record.more if actions else 0)


def listed_offline(run: Run) -> bool:
    """Return whether they were listed with no model, so that the meeting may have spoken of any of them."""
    return any(row.kind == Unmentioned.kind and row.offline for row in _standing(run))


def _standing(run: Run) -> list[RecordRow]:
    return [row for row in run.records.values() if row.state not in ("retired", "rejected")]


def _earlier_action(run: Run, row: RecordRow, mention: Mention) -> EarlierAction:
    owner = Action.model_validate(row.body).owner
    done = any(link.live and link.relation == "closes" for link in run.graph.links(row.name))
    return EarlierAction(row.name, mention.text, owner.name if owner else None, done)
