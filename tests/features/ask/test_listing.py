"""`/countersign list`."""

from types import SimpleNamespace

import pytest

from agents.interfaces.lookup import ListRecords
from bot.engine.run import Refused
from bot.features.ask.slack import listing
from bot.features.ask.slack.listing import query_in
from bot.slack.commands import Command
from tests.support.meeting import AUDITED, ENCRYPTED, MIGRATION, TIMELY
from tests.support.memory import WHO_PAYS


@pytest.mark.parametrize(
    ("typed", "fields"),
    [
        ("", {}),
        ("Actions mine, open", {"kind": "action", "owner": "me", "status": "open"}),
        ("P0s", {"priority": "P0"}),
        ("in  force ADRs page 2", {"kind": "adr", "status": "in force", "page": 2}),
        ("all pull requests mtg-003", {"kind": "pull request", "status": "any", "meeting": "MTG-003"}),
    ],
)
def test_filters_come_in_any_order(typed, fields):
    assert query_in(typed) == ListRecords(**fields)


@pytest.mark.parametrize("typed", ["actions of Sam", "open done", "P0 P1", "P3", "page 0", "page 2x", "page"])
def test_a_filter_that_would_be_left_out_is_refused(typed):
    with pytest.raises(Refused):
        query_in(typed)


def test_a_list_is_private_exact_paged_and_limited_to_its_viewer(slack, thread, claude, monkeypatch):
    monkeypatch.setattr(listing, "PAGE", 2)
    calls, bo, stranger = len(claude.requests), slack.bo, slack.workspace.add_user("Sol")

    def listed(words, by=bo, where=slack.channel):
        assert by.command(where, f"/countersign list {words}") is None
        return by.ephemerals[-1]

    first, second = listed("requirements"), listed("requirements page 2")
    assert "(3)" in first.words and "Next: /countersign list requirements page 2" in first.words
    assert "Next" not in second.words and first.links
    assert [(first.words + second.words).count(one) for one in (TIMELY, AUDITED, ENCRYPTED)] == [1, 1, 1]
    assert "pages 1 to 2" in listed("requirements page 3").words
    assert listed("requirements in force").words.endswith(": none.")
    mine = listed("mine", where=bo.dm)
    assert MIGRATION in mine.words and "not approved" in mine.words and mine.pings == []
    assert listed("", stranger, stranger.dm).words.endswith(": none.")
    assert "MTG-009" in listed("MTG-009").words
    assert len(claude.requests) == calls


def test_an_open_list_says_that_it_leaves_out_smaller_points(team, recall):
    recall.minor = {WHO_PAYS}
    team.meets(WHO_PAYS)
    services = SimpleNamespace(service=lambda user, channel: team.service(channel, user))

    def listed(words):
        return str(listing.on_command(services, Command("/countersign", "C1", "ana", "", words)).blocks)

    assert "Not listed: 1 smaller point. See: /countersign list only said" in listed("open questions")
    assert WHO_PAYS in listed("only said")
    assert "Not listed" not in listed("open actions")
