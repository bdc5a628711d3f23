import pytest

from agents.base import Failure
from agents.model.toolbox import LONGEST_RESULT
from agents.tools import LimitReached
from evals.messages_api import Calls, Drop, Stop, ToolResult
from tests.agents.model.client import in_turn
from tests.agents.model.tool_loop import FINISH, Change, Finish, Read, last_words, read, write


def test_tools_run_in_order_until_one_finishes(api, loop):
    both = Calls(("write", {"path": "c", "text": "gamma"}), ("read", {"path": "c"}), text="First, a file.")
    api.answer = in_turn(read("a"), both, FINISH)
    assert loop.converse() == Finish(summary="Done")
    assert [[result.text for result in request.results] for request in api.requests] == [
        [],
        ["alpha"],
        ["Written.", "gamma"],
    ]
    assert [request.turn for request in api.requests] == [0, 1, 2]
    assert (loop.checkpoint.saved, loop.client.meter.replies) == ({}, {})


def test_tools_are_strict_described_by_their_docstrings_and_never_forced(api, loop):
    api.answer = in_turn(FINISH)
    loop.converse()
    [request] = api.requests
    assert request.tools == ["read", "write", "finish", "give_up"]
    assert request.body["tools"][0]["description"] == "Read a file."
    assert request.body["tools"][0]["input_schema"]["properties"]["path"] == {"type": "string"}
    assert all(tool["strict"] for tool in request.body["tools"])
    assert "tool_choice" not in request.body


def test_claudes_turn_goes_back_as_it_came(api, loop):
    api.answer = in_turn(Calls(("read", {"path": "é", "line": None}), text="Looking."), FINISH)
    loop.converse()
    thinking, text, call = api.requests[1].body["messages"][1]["content"]
    assert thinking["signature"] == api.requests[0].signature(1)
    assert text == {"type": "text", "text": "Looking."}
    assert call == {
        "type": "tool_use",
        "id": "toolu_0_0",
        "name": "read",
        "input": {"path": "é", "line": None},
    }


def test_a_big_nested_call_arrives_whole_with_its_enums_recased(api, loop):
    changes = [{"path": f"src/module_{n}.py", "kind": "Create"} for n in range(2_000)]
    api.answer = in_turn(Calls(("finish", {"summary": "Plan", "changes": changes})))
    assert loop.converse().changes == tuple(Change(path=c["path"], kind="create") for c in changes)
    assert loop.client.meter.settled[0].output_tokens > 20_000


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("delete", {}), "There is no tool delete. There are: read, write, finish, give_up."),
        (("read", {}), "path: Field required"),
        (("finish", {"summary": "", "changes": [{"path": "a", "kind": "move"}]}), "changes.0.kind"),
        (("read", {"path": "c"}), "There is no file c."),
        (("read", {"path": ""}), "(no output)"),
    ],
)
def test_a_bad_call_goes_back_as_an_error_and_the_next_still_runs(api, loop, call, told):
    api.answer = in_turn(Calls(call, ("read", {"path": "a"})), FINISH)
    assert loop.converse().summary == "Done"
    bad, good = api.requests[1].results
    assert bad.is_error
    assert told in bad.text
    assert good == ToolResult("alpha", is_error=False)


def test_a_long_result_keeps_its_beginning_and_its_end(api, loop):
    loop.base["log"] = "first" + "x" * 1_000_000 + "last"
    api.answer = in_turn(read("log"), FINISH)
    loop.converse()
    [result] = api.requests[1].results
    assert (result.text[:5], result.text[-4:]) == ("first", "last")
    assert "940,009 characters left out" in result.text
    assert len(result.text) < LONGEST_RESULT + 100


def test_a_result_with_stray_bytes_is_sent_and_saved(api, loop):
    loop.base["names"] = b"caf\xe9.txt".decode(errors="surrogateescape")
    api.answer = in_turn(read("names"), FINISH)
    loop.converse()
    assert api.requests[1].results[0].text == "caf?.txt"


def test_calls_after_the_one_that_finishes_are_not_run(api, loop):
    api.answer = in_turn(Calls(*FINISH.calls, *write("c").calls))
    loop.converse()
    assert loop.used == [Finish(summary="Done")]


def test_a_fault_in_a_tool_is_not_shown_to_claude(api, loop):
    loop.on_use = lambda arguments: 1 / 0
    api.answer = in_turn(read("a"))
    with pytest.raises(ZeroDivisionError):
        loop.converse()
    assert len(api.requests) == 1


@pytest.mark.parametrize(
    ("wasted", "reminder", "failure"),
    [
        (Stop("end_turn", "All done, and the tests pass."), "only a tool", "without using its tools"),
        (Stop("end_turn", " "), "only a tool", "without using its tools"),
        (Calls(*FINISH.calls, reason="max_tokens"), "smaller steps", "cut off"),
        (Calls(*FINISH.calls, reason="schema_enforcement_failed"), "not in the form", "required form"),
    ],
    ids=["words", "blank", "max_tokens", "schema"],
)
def test_a_wasted_turn_runs_nothing_and_the_third_in_a_row_fails(api, loop, wasted, reminder, failure):
    api.answer = in_turn(wasted, wasted, read("a"), wasted)
    with pytest.raises(Failure, match=failure):
        loop.converse()
    assert len(api.requests) == 6
    assert loop.used == [Read(path="a")]
    assert reminder in last_words(api.requests[1])[-1]
    api.answer = in_turn(FINISH)
    loop.converse()
    assert "alpha" in api.requests[-1].user


def test_half_a_file_is_never_written(api, loop):
    api.answer = in_turn(write("c", "x" * 200_000), FINISH)
    loop.converse()
    assert "c" not in loop.files
    assert "smaller steps" in api.requests[1].user


def test_a_broken_stream_is_sent_again_without_running_a_tool_twice(api, loop):
    api.answer = in_turn(read("a"), Drop(midway=True), FINISH)
    loop.converse()
    assert api.requests[1].body == api.requests[2].body
    assert loop.used == [Read(path="a"), Finish(summary="Done")]


def test_turns_are_counted_afresh_after_continue(api, loop):
    api.answer = lambda request: write(str(request.turn)) if request.turn < 5 else FINISH
    with pytest.raises(LimitReached, match=r"not finished after 3 turns\."):
        loop.converse(turns=3)
    assert len(api.requests) == 3
    loop.converse(turns=3)
    assert [request.turn for request in api.requests] == [0, 1, 2, 3, 4, 5]


def test_time_running_out_keeps_the_turn_that_was_under_way(api, loop):
    api.first_token_seconds = 0.35
    api.answer = in_turn(write("c"), FINISH)
    with pytest.raises(LimitReached, match=r"0\.005 minutes"):
        loop.converse(minutes=0.005)
    loop.converse(minutes=0.005)
    assert "c" in loop.files


@pytest.mark.parametrize(("paths", "turns"), [("a", 4), ("ab", 8), ("c", 4)], ids=["same", "seesaw", "error"])
def test_going_in_circles_gets_one_nudge_and_then_stops(api, loop, paths, turns):
    api.answer = lambda request: read(paths[request.turn % len(paths)])
    with pytest.raises(LimitReached, match="same call 4 times"):
        loop.converse()
    assert len(api.requests) == turns
    assert api.requests[-1].user.count("Try something else") == 1


def test_the_same_call_between_new_ones_is_no_circle(api, loop):
    api.answer = in_turn(*(call for n in range(6) for call in (write(str(n)), read("a"))), FINISH)
    loop.converse()
    assert "Try something else" not in api.requests[-1].user


def test_the_same_call_with_a_new_result_is_no_circle(api, loop):
    loop.on_use = lambda arguments: loop.files.update(a=str(len(loop.used)))
    api.answer = in_turn(*[read("a")] * 6, FINISH)
    loop.converse()
    assert "Try something else" not in api.requests[-1].user
