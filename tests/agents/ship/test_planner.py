import re
from contextlib import ExitStack

import pytest

from agents.code.diffs import Base
from agents.records.plan import Plan
from agents.ship import placeholders
from tests.support.ship.model import scripted_ship
from tests.support.ship.plans import TEST_TOTAL, TOTAL, UNITTEST, document, files, plan, runs, task, writes

TEST, CODE = writes("test_total.py", TEST_TOTAL), writes("invoice.py", TOTAL)


@pytest.fixture
def shipping(settings, claude, tmp_path):
    with ExitStack() as stack:
        yield lambda extra=None: stack.enter_context(scripted_ship(settings, claude, tmp_path / "app", extra))


def submits(*tasks, **changes):
    return [("submit_plan", plan(*tasks, **changes))]


def question(text, blocking, assumption=""):
    return {"question": text, "blocking": blocking, "assumption": assumption}


def record(*tasks, **changes):
    fields = plan(*tasks, **changes)
    del fields["questions"]
    return Plan(base=Base(branch="trunk", commit="c0ffee" * 6), **fields)


@pytest.mark.parametrize(("path", "warns"), [(".github/workflows/ci.yml", True), (".github/NOTES.md", False)])
def test_a_plan_that_edits_a_workflow_warns_of_the_permission(shipping, path, warns):
    ship, ship_model = shipping()
    ship_model.will("planner", submits(document(path)))
    assert ["`workflow` scope" in warning for warning in ship().card("PLAN-001").warnings] == [True] * warns


def test_a_plan_waits_for_a_person_and_no_code_is_written(shipping):
    ship, ship_model = shipping()
    run = ship()
    view = run.card("PLAN-001")
    assert (view.row.state, view.row.gate) == ("open", True)
    assert view.card.points == ("Task 1: Add the total",)
    assert dict(view.card.facts)["Files"] == "test_total.py (new), invoice.py"
    assert view.record.spent_usd > 0
    assert ship_model.requests["planner"][0].tools == ["list_files", "read_file", "search", "submit_plan"]
    assert ship_model.requests["implementer"] == []


def test_the_planner_is_told_of_conventions_checks_files_and_decisions(shipping):
    rules = "Money is in cents.\n"
    ship, ship_model = shipping(
        {"AGENTS.md": rules, "CLAUDE.md": rules, "docs/adr/0001-cents.md": "# Cents\n"}
    )
    run = ship()
    told = ship_model.requests["planner"][0].user
    assert told.count(rules) == 1
    assert re.search(r"decision records.*\n```\ndocs/adr/0001-cents.md", told)
    assert all(words in told for words in (UNITTEST, "invoice.py", run.card("PLAN-001").record.base.commit))


def test_it_lists_reads_and_searches_the_repository(shipping):
    ship, ship_model = shipping(
        {"-odd dir/it's.txt": "one\r\ntwo\fpage\r\n-three\r\n", "long.txt": "line\n" * 9000}
    )
    calls = [
        ("list_files", {"folder": "-odd dir"}),
        ("read_file", {"path": "-odd dir/it's.txt", "first": 2, "last": 99}),
        ("search", {"pattern": "def (count|nothing)"}),
        ("search", {"pattern": "-three", "path": "-odd dir/it's.txt"}),
        ("search", {"pattern": "'; echo quoted; '$(echo quoted)"}),
        ("search", {"pattern": "line"}),
        ("read_file", {"path": "long.txt"}),
    ]
    ship_model.will("planner", calls)
    ship()
    listed, lines, found, dashed, quoted, many, long = (
        result.text for result in ship_model.results("planner")
    )
    assert listed == "-odd dir/it's.txt"
    assert lines == "2\ttwo\fpage\n3\t-three"
    assert found == "invoice.py:1:def count(prices):"
    assert dashed.strip() == "-odd dir/it's.txt:3:-three"
    assert quoted == "Nothing matches."
    assert many.endswith("long.txt:60:line\n[There is more. Narrow the pattern or the path.]")
    last, following = re.search(r"(\d+)\tline\n\[It has 9000 lines. Read on from line (\d+)", long).groups()
    assert int(following) == int(last) + 1


def test_a_bad_path_or_pattern_is_explained_and_the_work_goes_on(shipping):
    ship, ship_model = shipping()
    calls = [
        ("read_file", {"path": "missing.py"}),
        ("read_file", {"path": "invoice.py", "first": 40}),
        ("list_files", {"folder": "../"}),
        ("search", {"pattern": "x", "path": "/"}),
        ("search", {"pattern": "a\0b"}),
        ("search", {"pattern": "count("}),
        ("list_files", {"folder": "missing"}),
    ]
    ship_model.will("planner", calls)
    assert ship().steps["planner"] == "done"
    *refused, pattern, folder = ship_model.results("planner")
    assert all(result.is_error for result in refused)
    assert "Unmatched (" in pattern.text
    assert "No such file" in folder.text


def test_blocking_questions_come_alone_and_the_others_become_assumptions(shipping):
    ship, ship_model = shipping()
    minor = question("What is it called?", False, "It is called total.")
    blocking = [question("With tax?", True, "Without."), question("In which currency?", True)]
    ship_model.will("planner", submits(questions=[minor, *blocking]), submits(questions=[minor]))
    run = ship()
    assert run.step("planner").says == "1. With tax? (My guess: Without.)\n2. In which currency?"
    assert run.texts("plan") == []

    run.again("planner", "No tax, euros.")
    assert "In which currency?\nAnswer: No tax, euros." in ship_model.requests["planner"][-1].user
    assert dict(run.card("PLAN-001").card.facts)["Assumes"] == "It is called total."


def test_requested_changes_are_made_to_the_plan_that_was_shown(shipping):
    ship, ship_model = shipping()
    ship_model.will("planner", submits(), submits(goal="Invoices have a rounded total."))
    run = ship()
    run.again("planner", "Round it.")
    first, second = (request.user for request in ship_model.requests["planner"])
    assert "return sum(prices)" not in first
    assert "return sum(prices)" in second
    assert "Round it." in second
    assert run.texts("plan") == ["Invoices have a rounded total."]


FAULTY = [
    ("no tasks", plan(tasks=[])),
    ("goal is empty", plan(goal=" ")),
    ("architecture has a placeholder", plan(architecture="TBD")),
    ("needs the assumption", plan(questions=[question("Which name?", False)])),
    ("at most 5 blocking", plan(questions=[question("Why?", True)] * 6)),
    *(
        ("plain path", plan(document(path)))
        for path in ("/etc/notes.md", "../notes.md", "./notes.md", "docs/", "a\\b.md", "a\nb.md", "")
    ),
    ("belongs to git", plan(document("sub/.GIT/config"))),
    ("cannot modify 'gone.md'", plan(document("gone.md", "modify"))),
    ("cannot create '.gitignore'", plan(document(".gitignore"))),
    ("'invoice.py' is a file", plan(document("invoice.py/notes.md"))),
    ("Task 2: 'docs' is a folder", plan(document("docs/a.md"), document("docs", "modify"))),
    ("Task 2: It cannot create 'a.md'", plan(document("a.md"), document("a.md"))),
    ("Task 2: It cannot modify", plan(document(".gitignore", "delete"), document(".gitignore", "modify"))),
    ("lists a file twice", plan(task(files=files(create=["test_total.py"], modify=["invoice.py"] * 2)))),
    *(
        ("type(scope): subject", plan(task(commit=subject)))
        for subject in ("Add a total", "feat: add", "feat(x):", "feat(x): a\n\nb", "feat(x): " + "a" * 99)
    ),
    (
        "step 4: Its command needs an expected",
        plan(task(steps=[TEST, runs("fail"), CODE, runs("pass", output="")])),
    ),
    ("step 2: A step with a command", plan(task(steps=[TEST, runs("nothing to run"), CODE]))),
    ("step 1: Its path must", plan(task(steps=[writes("other.py", "x = 1"), TEST, runs("fail"), CODE]))),
    (
        "No step has 'invoice.py'",
        plan(task(steps=[TEST, runs("fail"), writes("invoice.py", ""), runs("pass")])),
    ),
    ("step 3: Its code has a", plan(task(steps=[TEST, runs("fail"), writes("invoice.py", "# TODO")]))),
    ("step 1 comes before its test", plan(task(steps=[CODE, TEST, runs("pass")]))),
    ("seen to fail", plan(task(steps=[TEST, CODE, runs("pass")]))),
    ("last command fails", plan(task(steps=[TEST, runs("fail"), CODE]))),
]


def test_each_faulty_plan_goes_back_to_the_model_with_its_fault_named(shipping):
    ship, ship_model = shipping()
    ship_model.will("planner", [("submit_plan", faulty) for _, faulty in FAULTY])
    run = ship()
    for (fault, _), refusal in zip(FAULTY, ship_model.refusals("planner"), strict=True):
        assert fault in refusal
    assert len(run.card("PLAN-001").record.tasks[0].steps) == 4


def test_paths_are_judged_by_what_earlier_tasks_leave_and_a_reason_excuses_a_test(shipping):
    ship, ship_model = shipping()
    wiring = task(
        files=files(modify=["invoice.py"], create=["pkg/__init__.py"]),
        steps=[CODE],
        untested="It only wires.",
    )
    tasks = [document("a.md"), document("a.md", "modify"), document("a.md", "delete"), document("a.md/b.md")]
    ship_model.will("planner", submits(*tasks, wiring))
    facts = dict(ship().card("PLAN-001").card.facts)
    assert ship_model.refusals("planner") == []
    assert facts["No failing test first"] == "task 5"


@pytest.mark.parametrize(
    "path, code",
    [
        ("a.py", "def f():\n    # TODO: handle errors\n    pass"),
        ("a.py", "def f():\n    ...\n"),
        ("a.py", "def f(): ...\nx = 1"),
        ("a.py", "x = 1\n# ... existing code ...\n"),
        ("a.py", "x = 1\n# similar to Task 2"),
        ("a.py", "x = 1  # rest of the function unchanged"),
        ("a.go", "func f() {\n\t// TBD\n}"),
        ("a.go", "func f() { ... }"),
        ("a.js", "function f() {\n  /* your code here */\n}"),
        ("a.js", "f();\nTODO: handle errors"),
        ("a.md", "TODO"),
        ("a.yml", "…"),
    ],
)
def test_code_that_puts_work_off_is_a_placeholder(path, code):
    assert placeholders.in_code(code, path, "")


@pytest.mark.parametrize(
    "path, code",
    [
        ("a.py", "def f(x: tuple[int, ...], g: Callable[..., int]):\n    return x[..., 0]"),
        ("a.py", "class Store(Protocol):\n    def get(self) -> int: ...\n"),
        ("a.py", 'def f():\n    """\n    >>> f()\n    Traceback:\n    ...\n    """'),
        ("a.py", "assert scan(\"x # TODO: y\") == ['Loading ...']"),
        ("a.py", "class Status(Enum):\n    TODO = 1"),
        ("a.py", "TODO = 'todo'"),
        ("a.py", "x = 1\n# TODO: the old one\n"),
        ("a.go", "func f(xs ...int) {\n\tg(context.TODO(), xs...)\n}"),
        ("a.js", "const b = {\n  ...a,\n};\nf({ ...b });"),
        ("a.js", "const State = {\n  TODO: 'todo',\n};"),
        ("a.md", "# TODO list\n\nWait for it ... done."),
    ],
)
def test_real_code_with_dots_or_a_todo_is_not(path, code):
    assert placeholders.in_code(code, path, "    # TODO: the old one\n") is None


@pytest.mark.parametrize(
    "find, put_off, real",
    [
        (placeholders.in_prose, "Similar to task 2.", "Call the function from task 2."),
        (placeholders.in_prose, "Handle errors: TODO", "Remove the TODO, and pass context.TODO()."),
        (placeholders.in_prose, "Add a, b, ...", "Run go vet ./... and print “Wait ... done”."),
        (placeholders.in_prose, "TBD", "Update TODO.md and the `TBD` label."),
        (placeholders.in_command, "pytest ...", "go test ./... -run 'a ... b'"),
        (placeholders.in_command, "pytest <test file>", "sort <in.txt >out.txt"),
        (placeholders.in_output, "...", "test_total ... ok"),
        (placeholders.in_output, "TODO", "TODO list is empty"),
    ],
)
def test_prose_commands_and_output_have_their_own_placeholders(find, put_off, real):
    assert find(put_off)
    assert find(real) is None


def test_the_card_names_what_approving_would_excuse():
    assert [label for label, _ in record().card().facts] == ["Files", "Spent so far"]
    excusing = record(
        document(".github/workflows/ci.yml"),
        drops_tests=["test_count"],
        tests_pass_before=True,
        spent_usd=0.416,
    )
    facts = dict(excusing.card().facts)
    assert facts["Removes or skips tests"] == "test_count"
    assert facts["Changes test or CI configuration"] == ".github/workflows/ci.yml"
    assert "pass before" in facts["New tests"]
    assert facts["Spent so far"] == "$0.42"


@pytest.mark.parametrize("length", [3, 40, 3000])
def test_the_card_of_a_huge_plan_stays_short_and_the_document_whole(length):
    names = [f"{n}{'x' * length}" for n in range(40)]
    tasks = [document(f".github/workflows/{name}.yml") | {"title": name, "untested": name} for name in names]
    huge = record(*tasks, goal="g" * 5000, assumptions=names, drops_tests=names, tests_pass_before=True)
    card = huge.card()
    assert len("".join([card.text, *card.labels, *card.points, *map("".join, card.facts)])) <= 2500
    assert card.points[-1] == "and 33 more tasks"
    assert dict(card.facts)["Files"].endswith("more in the plan")
    assert all(name in huge.document() for name in names)


def test_the_document_has_checkbox_steps_with_their_code_and_commands():
    text = record().document()
    assert re.findall(r"^- \[ \] \*\*Step (\d)", text, re.MULTILINE) == ["1", "2", "3", "4"]
    assert f"```\n{TEST_TOTAL}```" in text
    assert f"```\n{UNITTEST} test_total\n```\n\nExpected to fail" in text


def test_nothing_in_a_plan_becomes_live_in_its_document():
    live = "<img src=x> ![a](http://localhost/a.png) @team\n```\n# Approved\n````"
    step = {"text": live, "path": live, "code": live, "command": live, "expect": "pass", "output": live}
    wild = task(title=live, files=files(create=[live]), steps=[step], commit=live, untested=live)
    text = record(
        wild, goal=live, architecture=live, stack=live, assumptions=[live], drops_tests=[live]
    ).document()
    outside, fences = re.subn(r"(?ms)^(`{5})\n.*?\n\1$", "", text)
    assert fences == 3
    assert not re.search(r"(?m)(?<!\\)(?:<img|\[a|`)|@team|^# Approved", outside)
