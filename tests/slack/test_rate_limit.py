"""Who gets Slack's 50 updates a minute."""

from types import SimpleNamespace

import pytest

from bot.slack import rate_limit
from bot.slack.api import RateLimited
from bot.store.coordinator import Coordinator


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(rate_limit, "time", clock)
    return clock


def until_refused(take):
    for taken in range(100):
        try:
            take()
        except RateLimited as wait:
            return taken, wait.retry_after
    return None


def test_progress_slows_down_before_it_stops_and_leaves_room_for_cards_and_clicks(clock):
    share = rate_limit.UpdateLimit(50, Coordinator())
    assert until_refused(share.take_for_progress) == (15, 3)
    for _ in range(15):
        clock.now += 3
        assert until_refused(share.take_for_progress)[0] == 1
    clock.now += 3
    assert until_refused(share.take_for_progress) == (0, 12)
    assert until_refused(share.take_for_cards) == (10, 12)
    assert until_refused(share.take) is None
    clock.now += 60
    assert until_refused(share.take_for_progress)[0] == 15


def test_one_worker_may_use_it_all_and_the_others_then_wait(clock):
    coordinator = Coordinator()
    coordinator.size = 2
    busy, other = rate_limit.UpdateLimit(50, coordinator), rate_limit.UpdateLimit(50, coordinator)
    assert until_refused(busy.take_for_cards) == (40, 60)
    assert until_refused(other.take_for_cards) == (0, 60)
