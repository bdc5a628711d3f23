import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.model import DEFAULT_MODELS, has_price
from agents.model.prices import greatest_cost, priced
from tests.model.door import BAD, GOOD, in_turn


def meeting(words):
    return "".join(
        f"{n} Speaker Name: we should really finish that importer before the next release\n"
        for n in range(words // 10)
    )


def test_only_anthropic_models_on_the_price_list_have_a_price():
    assert all(map(has_price, DEFAULT_MODELS.values()))
    assert not any(map(has_price, ["", "gpt-4o", "claude-sonnet-9", "sonnet"]))


@pytest.mark.parametrize(
    ("tier", "usd_in", "usd_out"), [("deep", 4, 20), ("standard", 2, 10), ("quick", 0.1, 0.5)]
)
def test_a_call_is_settled_at_its_models_list_price(api, door, tier, usd_in, usd_out):
    door.ask(tier=tier)
    [usage] = door.meter.settled
    assert usage.input_tokens == api.requests[0].input_tokens
    assert usage.output_tokens > 1
    assert usage.usd == pytest.approx((usage.input_tokens * usd_in + usage.output_tokens * usd_out) / 1e6)


def test_cached_tokens_are_priced_beside_the_input():
    usage = priced("claude-sonnet-5-6", 100_000, 0, cache_read=200_000, cache_write=400_000)
    assert usage.usd == pytest.approx(0.20 + 0.02 + 1.00)


@given(
    st.sampled_from(list(DEFAULT_MODELS.values())),
    st.integers(0, 3_000_000),
    st.integers(0, 64_000),
    st.data(),
)
def test_no_call_within_the_bounds_costs_more_than_the_greatest_cost(model, most_in, most_out, data):
    used = data.draw(st.integers(0, min(most_in, 1_000_000))), data.draw(st.integers(0, most_out))
    assert priced(model, *used, 0, 0).usd <= greatest_cost(model, most_in, most_out)


def test_the_reservation_covers_a_token_a_byte_at_the_long_prompt_price(api, door):
    door.ask("会" * 40_000, tier="quick")
    assert door.meter.reserved[0] >= (120_000 * 0.5 + api.requests[0].body["max_tokens"] * 2.5) / 1e6


def test_a_repair_reserves_for_the_longer_history(api, door):
    api.answer = in_turn(BAD | {"padding": "x" * 50_000}, GOOD)
    door.ask()
    first, second = door.meter.reserved
    assert second - first >= (50_000 + door.meter.settled[0].output_tokens) * 2 / 1e6


def test_a_one_hour_meetings_four_calls_reserve_under_half_a_runs_budget(door):
    for number, tier in enumerate(["standard", "standard", "standard", "quick"]):
        door.ask(f"{number}\n{meeting(10_000)}", tier=tier)
    assert len(door.meter.reserved) == 4
    assert sum(door.meter.reserved) < 2.5


def test_two_readers_of_the_longest_transcript_fit_one_runs_budget(door):
    door.ask(meeting(200_000))
    assert 2 * door.meter.reserved[0] < 5
