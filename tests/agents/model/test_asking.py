import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from threading import Barrier
from typing import Literal

import pytest
from pydantic import BaseModel, create_model

from agents.base import Failure
from agents.model import DEFAULT_MODELS
from agents.prompting.template import Prompt
from evals.messages_api import Stop
from tests.agents.model.client import BAD, GOOD, PROMPT, SAID, Client, Item, Items, RecordingMeter, in_turn


@pytest.mark.parametrize("tier", DEFAULT_MODELS)
def test_each_tier_asks_its_own_model_and_gets_a_typed_reply(api, client, tier):
    assert client.ask(tier=tier) == Items(**GOOD)
    [request] = api.requests
    assert (request.model, request.title) == (DEFAULT_MODELS[tier], "Items")
    assert (request.system, request.user) == ("List what was decided.", SAID)


def test_an_older_model_is_not_sent_an_effort(api):
    assert Client(api.url, models={"quick": "claude-haiku-4-5"}).ask(tier="quick") == Items(**GOOD)


def test_a_prompt_may_have_no_brief(client):
    assert client.ask(prompt=Prompt("<!-- material -->\n{{ transcript }}")) == Items(**GOOD)


def test_the_same_request_again_costs_nothing(api, client):
    assert client.ask() == client.ask()
    assert len(api.requests) == len(client.meter.reserved) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"transcript": SAID + "!"},
        {"tier": "deep"},
        {"prompt": Prompt("Another brief.\n<!-- material -->\n{{ transcript }}")},
        {"reply": create_model("Items", items=(list[Item], ...), note=(str, ""))},
    ],
    ids=["material", "model", "brief", "schema"],
)
def test_any_change_to_the_request_is_a_new_call(api, client, change):
    client.ask()
    client.ask(**change)
    assert len(api.requests) == len(client.meter.replies) == 2


@pytest.mark.parametrize("stale", [json.dumps(BAD), "{"])
def test_a_recalled_reply_that_no_longer_validates_is_asked_for_afresh(api, client, stale):
    client.ask()
    [key] = client.meter.replies
    client.meter.replies[key] = stale
    assert client.ask() == Items(**GOOD)
    assert api.requests[1].body == api.requests[0].body
    assert json.loads(client.meter.replies[key]) == GOOD


@pytest.mark.parametrize(
    ("invalid", "shown"),
    [
        (BAD, "items.0.line: Input should be greater than or equal to 1"),
        ('Here it is: {"items": []}', "It is not JSON"),
        ("[]", "The reply: Input should be an object"),
    ],
)
def test_a_repair_adds_to_the_history_and_shows_what_was_wrong(api, client, invalid, shown):
    api.answer = in_turn(invalid, GOOD)
    assert client.ask() == Items(**GOOD)
    first, second = (request.body["messages"] for request in api.requests)
    asked, answered, complaint = second
    assert [asked] == first
    assert [block["type"] for block in answered["content"]] == ["thinking", "text"]
    assert shown in complaint["content"]
    assert all(usage.usd > 0 for usage in client.meter.settled)


@pytest.mark.parametrize("blank", ["", " \n"])
def test_a_blank_reply_is_repaired_too(api, client, blank):
    api.answer = in_turn(blank, GOOD)
    assert client.ask() == Items(**GOOD)


def test_a_repaired_reply_is_reused_for_the_original_request(api, client):
    api.answer = in_turn(BAD, GOOD)
    assert client.ask() == client.ask() == Items(**GOOD)
    assert len(api.requests) == 2


def test_a_second_invalid_reply_fails_and_is_neither_kept_nor_quoted(api, client):
    api.answer = in_turn(BAD)
    with pytest.raises(Failure, match="even after a correction") as raised:
        client.ask()
    assert len(api.requests) == len(client.meter.settled) == 2
    assert client.meter.replies == {}
    assert "quince" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize("before", [(), (BAD,)], ids=["first try", "repair"])
@pytest.mark.parametrize(
    ("reason", "told"),
    [
        ("max_tokens", "cut off"),
        ("refusal", "declined"),
        ("model_context_window_exceeded", "no room"),
        ("schema_enforcement_failed", "required form"),
        ("pause_turn", "pause_turn"),
    ],
)
def test_an_unfinished_reply_fails_even_if_valid_and_is_still_paid_for(api, client, before, reason, told):
    api.answer = in_turn(*before, Stop(reason, json.dumps(GOOD)))
    with pytest.raises(Failure, match=told):
        client.ask()
    assert len(api.requests) == len(before) + 1
    assert client.meter.settled[-1].output_tokens > 0
    assert client.meter.replies == {}


class Verdict(StrEnum):
    AGREED = "agreed"


class Task(BaseModel):
    kind: Literal["task"]
    priorities: list[Literal["P0", "P1"]]


class Ruling(BaseModel):
    kind: Literal["ruling"]
    verdict: Verdict | None
    text: str
    unit: Literal["mb", "MB"] | None = None
    label: Literal["none"] | str = "none"


class Mixed(BaseModel):
    items: list[Task | Ruling]


def test_the_case_of_an_enum_is_restored_and_that_of_free_text_is_not(api, client):
    ruling = {"kind": "Ruling", "verdict": "AGREED", "text": "AGREED", "unit": "MB", "label": "None"}
    api.answer = in_turn({"items": [{"kind": "TASK", "priorities": ["p0"]}, ruling]})
    expected = [
        Task(kind="task", priorities=["P0"]),
        Ruling(kind="ruling", verdict="agreed", text="AGREED", unit="MB", label="None"),
    ]
    assert client.ask(reply=Mixed).items == client.ask(reply=Mixed).items == expected
    assert len(api.requests) == 1


def test_a_case_that_could_mean_either_choice_is_not_guessed(api, client):
    api.answer = in_turn({"kind": "ruling", "verdict": None, "text": "", "unit": "Mb"})
    with pytest.raises(Failure):
        client.ask(reply=Ruling)
    assert "unit: Input should be" in api.requests[1].user


def test_forty_threads_share_one_claude_and_each_gets_its_own_reply(api, client):
    all_in_flight = Barrier(40, timeout=30)

    def echo(request):
        all_in_flight.wait()
        return {"items": [{"text": request.user, "priority": "P1", "line": 1}]}

    def ask(said):
        return client.claude.ask("quick", PROMPT, {"transcript": said}, Items, RecordingMeter()).items[0].text

    api.answer = echo
    meetings = [f"Réunion {number} ☕" for number in range(40)]
    with ThreadPoolExecutor(40) as pool:
        assert list(pool.map(ask, meetings)) == meetings
    assert len(api.requests) == 40


def test_importing_the_door_loads_neither_the_sdk_nor_the_price_list(pytestconfig):
    code = "import sys, agents.model; print({'anthropic', 'genai_prices'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath) == b"set()\n"
