"""No credential reaches the model, and a file that holds one can still be edited."""

import json

import pytest

from agents.base import Failure
from agents.model.claude import ABOUT_MASKS
from agents.repositories.masked_file import MaskedFile
from agents.tools import Misuse
from evals.messages_api import HttpError
from tests.agents.model.client import in_turn
from tests.agents.model.tool_loop import FINISH, read, write

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
OTHER = "ghp_" + "z9Y8x7W6v5" * 3 + "u4T3s2"
URL = "postgres://app:Tr0ub4dor-77@db.internal/app"
BODY = ["MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cK" + end for end in "abc"]
PRIVATE_KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *BODY, "-----END PRIVATE KEY-----"])
FILE = f'a = "{TOKEN}"\r\nretries = 1\r\nb = "{OTHER}"\r\n{PRIVATE_KEY}\nlast = cache[secret]\n'


def sent(api):
    return json.dumps([request.body for request in api.requests])


def test_material_is_masked(api, client):
    client.ask(f"[1] Ana: Use {TOKEN} and {URL}.")
    assert (
        api.requests[0].user
        == f"[1] Ana: Use [secret] and postgres://app:[secret]@db.internal/app.{ABOUT_MASKS}"
    )


def test_the_task_tool_results_and_steering_are_masked_and_the_cache_still_serves(api, loop):
    loop.base["a"], loop.checkpoint.said = f"token = {TOKEN}\n" + "word " * 3_000, [f"Try {OTHER}"]
    api.answer = in_turn(read("a"), read(f"missing {URL}"), read("b"), FINISH)
    loop.converse(f"Connect to {URL}")
    assert not [secret for secret in (TOKEN, OTHER) if secret in sent(api)]
    assert "Tr0ub4dor" not in api.requests[-1].user
    assert loop.client.meter.settled[-1].cache_read_tokens > 3_000


def test_a_long_result_is_masked_before_it_is_cut(api, loop):
    loop.base["a"] = " " * 29_990 + TOKEN + " " * 40_000
    api.answer = in_turn(read("a"), FINISH)
    loop.converse()
    assert TOKEN[:9] not in sent(api)


@pytest.mark.parametrize(("result", "turn"), [("alpha", 1), (TOKEN, 0)], ids=["clean", "with a token"])
def test_a_conversation_that_an_earlier_release_saved_goes_on_only_if_it_is_clean(api, loop, result, turn):
    api.answer = in_turn(read("a"), HttpError(401), write("c"), FINISH)
    with pytest.raises(Failure):
        loop.converse()
    ((key, body),) = loop.checkpoint.saved.items()
    old = {name: json.loads(body)[name] for name in ("turns", "counted_tokens", "progress")}
    old["turns"][-1]["content"][0]["content"] = result
    loop.checkpoint.saved[key] = json.dumps(old)
    loop.converse()
    assert api.requests[2].turn == turn
    assert TOKEN not in sent(api)


def test_a_file_is_shown_line_for_line_with_no_credential():
    shown = MaskedFile(FILE).shown
    assert shown.count("\n") == FILE.count("\n")
    assert not [secret for secret in (TOKEN, OTHER, *BODY) if secret in shown]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"[secret]"\r\nretries = 1', '"[secret]"\r\nretries = 2', FILE.replace("= 1", "= 2")),
        ('b = "[secret]"', 'backup = "[secret]"', FILE.replace("\nb =", "\nbackup =")),
        ('a = "[secret]"', 'a = env("A")', FILE.replace(f'"{TOKEN}"', 'env("A")')),
        ("retries = 1", "retries = tries[secret]", FILE.replace("= 1", "= tries[secret]")),
    ],
    ids=["beside one", "renamed", "removed", "code that looks like a mask"],
)
def test_an_edit_keeps_the_credentials_that_it_leaves_in(old, new, expected):
    assert MaskedFile(FILE).edited(old, new) == expected


def test_code_that_only_looks_like_a_mask_can_be_rewritten_freely():
    assert MaskedFile("a[secret]\nb[secret]").rewritten("c[secret]\nd[secret]") == "c[secret]\nd[secret]"


def test_a_rewritten_file_gets_each_credential_back_wherever_its_line_has_gone():
    def reordered(text):
        first, *rest = text.split("\n")
        return "\n".join(["import os", *rest, first])

    file = MaskedFile(FILE)
    assert file.rewritten(reordered(file.shown)) == reordered(FILE)


@pytest.mark.parametrize(
    "change",
    [lambda text: text.replace(' = "', ': str = "'), lambda text: text.replace("\n[secret]", "", 1)],
    ids=["two lines changed", "one of several like lines dropped"],
)
def test_a_rewrite_that_could_swap_credentials_is_refused(change):
    file = MaskedFile(FILE)
    with pytest.raises(Misuse, match="one such line at a time"):
        file.rewritten(change(file.shown))
