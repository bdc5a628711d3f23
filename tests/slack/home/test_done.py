"""Done and Undo, and who else hears of them."""

import time

import pytest

from agents.records import Person, Ref
from agents.records.bulletin import Span
from agents.records.minutes import Action, Closure
from agents.records.publication import Publication
from bot.cli.batch import existing_records
from bot.cli.terminal import LocalMembership
from bot.engine.card_views import Outdated
from bot.engine.run import Refused
from bot.events.inbox import EventInbox
from bot.features.actions import done as closing
from bot.queries.activity import ChannelActivity
from bot.queries.memory import ProjectMemory
from bot.service import Service, Viewer
from tests.support.meeting import MIGRATION, sentences


@pytest.fixture
def meeting(upload):
    meeting = upload()
    meeting.edit(MIGRATION, owner=Person(name="Bo Lind", user="bo"))
    meeting.decide(MIGRATION, "approved")
    return meeting


class NoApprovers(LocalMembership):
    def may_approve(self, user, channel):
        return False


def service(meeting, user, approver):
    membership = LocalMembership() if approver else NoApprovers()
    return Service(meeting.engine, membership, EventInbox(meeting.engine.database), Viewer(user, "C1"))


def done(meeting, by="bo", approver=False, hash=None):
    seen = Ref(id="ACT-001", hash=hash or meeting.card("ACT-001").row.hash)
    closing.mark_done(service(meeting, by, approver), meeting.row, seen)
    meeting.drain()


def undo(meeting, by="bo", approver=False):
    closing.undo(service(meeting, by, approver), meeting.row, "CLS-001")
    meeting.drain()


def standing(meeting):
    """The open actions of a digest, and who closed those that a briefing calls delivered."""
    activity = ChannelActivity(meeting.engine, "C1", ProjectMemory(meeting.engine, "C1"))
    closures = activity.decided(Span(0, time.time()), Closure)
    return activity.open(Action, 5).total, [one.approval.by for one in closures]


def minutes(meeting):
    (files,) = [view.record.files for view in meeting.cards if isinstance(view.record, Publication)]
    return next(file.text for file in files if file.id == "MIN-001")


def test_done_acts_once_reaches_git_and_can_be_undone_and_done_again(script, upload, tmp_path):
    script.minutes["summary"] = sentences("Exports are marked as done once they finish.")
    meeting = upload()
    for view in meeting.cards:
        if view.row.state == "open" and view.row.kind in ("minutes", "requirement", "decision", "action"):
            meeting.decide(view.row.name, "approved", go=False)
    meeting.drain()
    before = minutes(meeting)
    for _ in range(2):
        done(meeting, "ana", approver=True)
    assert (standing(meeting), len(meeting.card("CLS-001").row.reviews)) == ((0, ["ana"]), 1)
    (tmp_path / "minutes").mkdir()
    (tmp_path / "minutes/one.md").write_text(minutes(meeting))
    assert [one.closed for one in existing_records.read(tmp_path, print) if one.id == "ACT-001"] == [True]
    for _ in range(2):
        undo(meeting, "ana")
    assert (standing(meeting), minutes(meeting)) == ((1, []), before)
    done(meeting, "ana", approver=True)
    assert (standing(meeting), len(meeting.texts("closure", "approved"))) == ((0, ["ana"]), 1)
    assert meeting.texts("closure", "rejected") == []


def test_done_and_undo_are_for_the_owner_or_an_approver(meeting):
    with pytest.raises(Refused, match="Only its owner"):
        done(meeting, "cy")
    done(meeting)
    with pytest.raises(Refused, match="already been closed"):
        done(meeting, "ana", approver=True)
    with pytest.raises(Refused, match="Only whoever pressed Done"):
        undo(meeting, "cy")
    assert standing(meeting) == (0, ["bo"])
    undo(meeting, "ana", approver=True)
    assert standing(meeting) == (1, [])


def test_done_covers_only_the_action_as_it_was_shown(meeting):
    shown = meeting.card("ACT-001").row.hash
    meeting.edit(MIGRATION, text="Write and run the migration.")
    meeting.decide("ACT-001", "approved")
    with pytest.raises(Outdated):
        done(meeting, hash=shown)
    meeting.decide("ACT-001", "rejected")
    with pytest.raises(Refused, match="withdrawn or replaced"):
        done(meeting)
    assert meeting.texts("closure", "approved") == []


def test_an_action_outlasts_its_forgotten_meeting_and_so_does_done(meeting):
    meeting.forget()
    done(meeting)
    assert standing(meeting) == (0, ["bo"])
    for _ in range(2):
        undo(meeting)
    assert standing(meeting) == (1, [])
