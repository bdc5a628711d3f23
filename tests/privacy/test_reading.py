"""What other channels can read of a private one, and what its cards can do to theirs."""

import pytest

from agents.base import Unavailable
from agents.records.minutes import Action, Decision
from bot.engine import privacy
from bot.engine.card_views import Outdated
from bot.features.tracing import board
from bot.queries.activity import ChannelActivity
from bot.queries.cases import ProjectCases
from tests.privacy.channels import make_private, poll
from tests.support.bulletins import digest_text
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, MIGRATE, POSTGRES, REDIS
from tests.support.questions import find, spoken, texts
from tests.support.runs import Driver
from tests.support.threads import among

MIGRATED = "So, the migration is written."


def seen_in(team, channel):
    """By every way of reading, as one text."""
    memory, found = team.memory(channel), find(team, "Redis, Postgres or DEC-002?", channel)
    reports = Driver(
        team.engine, board.make(team.engine, board.home_of(team.engine, channel, True), "ana").id
    )
    entries = [memory.entry(name) for name in ("DEC-001", "DEC-002", "REQ-001", "REQ-002", "MTG-002")]
    cases = ProjectCases(team.engine, channel).latest(50)
    threads = [one.drawn for one in team.meetings if memory.of_run(one.id)[:1] and one.row.channel == channel]
    return str(
        [
            entries,
            texts(found),
            spoken(found),
            digest_text(team, channel=channel),
            reports.drawn,
            cases,
            threads,
        ]
    )


def test_a_private_channels_records_are_read_only_there_until_they_are_shared(team, team_with, script):
    make_private(team)
    team.agrees(POSTGRES, LOGS)
    team.agrees(REDIS, EMAIL, channel="C2")
    private = ("Redis", "DEC-002", EMAIL, "REQ-002", "MTG-002")
    assert among(seen_in(team, "C1"), POSTGRES, *private) == [POSTGRES]
    assert among(seen_in(team, "C2"), POSTGRES, *private) == [POSTGRES, *private]
    assert [board.find(team.engine, channel).channel for channel in ("C1", "C2")] == ["C1", "C2"]

    script.verdicts["Use Kafka for the queue.", REDIS] = "changes"
    assert team.meets("Use Kafka for the queue.").relations("DEC-003") == []
    assert "Redis" not in team.asked("ComparisonReply")[-1].user

    shared = team_with(share_private=["C2"])
    assert among(seen_in(shared, "C1"), *private) == list(private)


def test_a_private_card_shows_a_public_record_and_changes_nothing_of_it(team, script):
    make_private(team)
    public = team.agrees(POSTGRES, LOGS, MIGRATE)
    public.drain()
    before = public.drawn
    script.verdicts |= {(REDIS, POSTGRES): "contradicts", (LOGS_AGAIN, LOGS): "repeats"}
    script.settles[MIGRATE] = MIGRATED
    private = team.meets(REDIS, LOGS_AGAIN, MIGRATED, channel="C2")
    assert (private.relations(REDIS), private.of_kind("closure")) == ([("Similar to", POSTGRES)], [])
    assert private.card(REDIS).warnings == (
        "DEC-001 is another channel's, and stays as it is, because this one is private.",
    )
    assert private.card(REDIS).warnings[0] in private.drawn
    promises = ("supersedes DEC-001", "adds its words", "Approve as new", "Contradicts DEC", "Repeats REQ")
    assert among(private.drawn, *promises) == []
    private.approve(REDIS, LOGS_AGAIN)
    poll(team)
    assert (public.drawn, sorted(team.on_record)) == (before, sorted([POSTGRES, LOGS, MIGRATE]))


@pytest.mark.both_databases
def test_links_from_before_it_was_private_are_suspended_and_return_once_it_is_shared(team, team_with, script):
    public = team.agrees(POSTGRES, LOGS, MIGRATE)
    script.verdicts |= {(REDIS, POSTGRES): "contradicts", (LOGS_AGAIN, LOGS): "repeats"}
    script.settles[MIGRATE] = MIGRATED
    private = team.meets(REDIS, LOGS_AGAIN, MIGRATED, channel="C2").approve(REDIS, LOGS_AGAIN, "CLS-001")
    poll(team)
    hidden, before = ("DEC-002", "REQ-002", "CLS-001"), public.drawn
    assert among(before, *hidden, "Done.") == ["DEC-002", "REQ-002", "Done."]
    assert [one.other for one in public.card(MIGRATE).relations] == ["CLS-001"]

    make_private(team)
    assert (among(public.drawn, *hidden, "Done."), public.card(MIGRATE).relations) == ([], ())
    assert among(seen_in(team, "C1"), "Redis", "one week", *hidden) == []
    assert sorted(team.on_record) == sorted([POSTGRES, LOGS, MIGRATE])
    assert ChannelActivity(team.engine, "C1", team.memory()).open(Action, 5).total == 1

    shared = team_with(share_private=["C2"])
    poll(shared)
    assert (public.drawn, sorted(shared.on_record)) == (before, sorted([REDIS, LOGS]))

    poll(team_with())
    private.decide(REDIS, "rejected")
    poll(team_with(share_private=["C2"]))
    assert sorted(shared.on_record) == sorted([POSTGRES, LOGS])


@pytest.mark.parametrize("verdict", ["changes", "conflicts in part"])
def test_a_card_that_was_drawn_before_can_no_longer_name_or_replace_a_private_record(team, script, verdict):
    team.agrees(REDIS, channel="C2")
    script.verdicts[POSTGRES, REDIS] = verdict
    public = team.meets(POSTGRES)
    button = public.seen(POSTGRES)
    assert among(public.drawn, "DEC-001", "Redis") == ["DEC-001", "Redis"]

    team.frontend.private.add("C2")
    privacy.before_deciding(team.engine, public.id)
    with pytest.raises(Outdated):
        public.decide(button, "approved")
    assert among(public.approve(POSTGRES).drawn, "DEC-001", "Redis") == []
    assert [one.current for one in team.memory("C2").approved(Decision)] == [True, True]


def test_while_slack_cannot_say_nothing_is_read_and_nothing_is_opened(team):
    team.agrees(REDIS, channel="C2")
    slack = team.frontend
    slack.down = True
    with pytest.raises(Unavailable):
        team.memory().entry("DEC-001")
    slack.down = False
    make_private(team)
    slack.down = True
    privacy.refresh(team.engine)
    # As a command does, which has no Slack to ask.
    slack.is_private = lambda channel, afresh: None
    assert team.memory().entry("DEC-001") is None


def test_a_worker_with_an_old_answer_does_not_open_a_channel_again(team):
    team.agrees(REDIS, channel="C2")
    make_private(team)
    team.frontend.is_private = lambda channel, afresh: afresh and channel == "C2"
    assert team.memory().entry("DEC-001") is None
