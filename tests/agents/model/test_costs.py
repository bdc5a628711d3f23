import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.model import DEFAULT_MODELS, has_price
from agents.model.meter import greatest_cost, priced
from evals.messages_api import Calls
from evals.speed.prefix import prefix
from tests.agents.model.client import BAD, GOOD, in_turn
from tests.agents.model.tool_loop import FINISH, read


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
def test_a_call_is_settled_at_its_models_list_price(api, client, tier, usd_in, usd_out):
    client.ask(tier=tier)
    [usage] = client.meter.settled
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


def test_the_reservation_covers_a_token_a_byte_at_the_long_prompt_price(api, client):
    client.ask("会" * 40_000, tier="quick")
    assert client.meter.reserved[0] >= (120_000 * 0.5 + api.requests[0].body["max_tokens"] * 2.5) / 1e6


def test_a_repair_reserves_for_the_longer_history(api, client):
    api.answer = in_turn(BAD | {"padding": "x" * 50_000}, GOOD)
    client.ask()
    first, second = client.meter.reserved
    assert second - first >= (50_000 + client.meter.settled[0].output_tokens) * 2 / 1e6


def test_a_one_hour_meetings_four_calls_reserve_under_half_a_runs_budget(client):
    for number, tier in enumerate(["standard", "standard", "standard", "quick"]):
        client.ask(f"{number}\n{meeting(10_000)}", tier=tier)
    assert len(client.meter.reserved) == 4
    assert sum(client.meter.reserved) < 2.5


def test_two_readers_of_the_longest_transcript_fit_one_runs_budget(client):
    client.ask(meeting(200_000))
    assert 2 * client.meter.reserved[0] < 5


def test_a_twenty_turn_loop_meets_its_target_for_the_cache():
    [row] = prefix()
    assert row.met, row.figures


def test_each_turn_reads_all_of_the_request_before_it_from_the_cache(api, loop):
    loop.base["a"] = "word" * 1_000
    many = Calls(*(("write", {"path": str(n), "text": ""}) for n in range(30)))
    api.answer = in_turn(read("a"), many, read("b"), FINISH)
    loop.converse("task" * 1_000)
    read_back = [usage.cache_read_tokens for usage in loop.client.meter.settled]
    assert read_back == [0, *(request.input_tokens for request in api.requests[:-1])]


def test_a_turn_reserves_for_the_counted_history_and_the_new_bytes_all_written_to_the_cache(api, loop):
    loop.base = {str(n): "会" * 10_000 for n in range(20)}
    api.answer = in_turn(*map(read, loop.base), FINISH)
    loop.converse()
    meter, before, last = loop.client.meter, api.requests[-2], api.requests[-1]
    most_tokens = before.input_tokens + meter.settled[-2].output_tokens + 30_000
    worst = (most_tokens * 2.5 + last.body["max_tokens"] * 10) / 1e6
    assert worst <= meter.reserved[-1] <= worst + 0.01
    assert all(usage.usd <= usd for usage, usd in zip(meter.settled, meter.reserved, strict=True))


def test_the_first_turn_reserves_for_its_tools_and_its_material(api, loop):
    api.answer = in_turn(FINISH)
    loop.converse("会" * 10_000)
    [request] = api.requests
    most_tokens = 30_000 + len(str(request.body["tools"])) + len(request.system)
    assert loop.client.meter.reserved[0] >= (most_tokens * 2.5 + request.body["max_tokens"] * 10) / 1e6
