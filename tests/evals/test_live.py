"""The live tier against the Messages stand-in. Every reply here is scripted, and model-written."""

import difflib
import json
import shutil
import subprocess
import threading

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from agents.base import Failure
from agents.model import Usage
from agents.project.digest import digest
from agents.prompting.golden import Exercise, parse
from agents.prompting.template import Prompt, packaged
from agents.records.findings import Finding
from agents.records.inquiry import Inquiry
from agents.review.changes.reviewer import reviewer
from agents.ship.implementer import implementer
from agents.ship.planner import planner
from bot.features.prompts.golden import CaseRunner
from bot.integrations.claude import claude_for
from bot.routing import Routing
from bot.settings import Config, Limits
from evals.__main__ import app
from evals.live import review
from evals.live.command import Options, run
from evals.live.part import Outcome
from evals.live.spend_cap import SpendCap
from evals.messages_api import Calls, HttpError, Stop
from tests.support.meeting import vtt
from tests.support.tools import need

DIFFS = {path.stem: review.read_diff(path) for path in sorted(review.DIFFS.glob("*.yaml"))}
BUGGY, CLEAN = "quiet-hours", "daily-takings"


def cases_of(agent):
    return parse(packaged(f"{agent.group}/{agent.name}.cases.yaml"))


def reviewed(*findings):
    return Calls(("submit_review", {"findings": list(findings), "summary": "Read it."}))


def reported(path, line, text, severity="blocker", confidence=0.9):
    return {"path": path, "line": line, "text": text, "severity": severity, "confidence": confidence}


def turns(*answers):
    return lambda request: answers[request.turn]


@pytest.fixture
def try_out(settings):
    need("bwrap", "bubblewrap")

    def try_out(agent, number, prompt=None, alive=lambda: True, **limits):
        limited = settings.model_copy(update={"config": Config(limits=Limits(**limits))})
        examiner = CaseRunner(limited, claude_for(settings), SpendCap(20), alive)
        prompt = prompt or Prompt.load(agent.group, agent.name)
        return examiner.try_out(agent, prompt, cases_of(agent)[number]).misses

    return try_out


def test_the_reviewer_works_on_a_real_checkout_with_the_given_wording_and_leaves_nothing(
    try_out, claude, settings
):
    found = reported("gallery/uploads.py", 9, "The name reaches a shell.")
    claude.answer = turns(Calls(("search", {"pattern": "shell=", "path": "."})), reviewed(found))
    wording = Prompt("Be brief.\n" + packaged("review/reviewer.md"))
    assert try_out(reviewer, 0, wording, minutes=1e-9) == ()
    assert claude.requests[0].system.startswith("Be brief.")
    assert claude.requests[1].results[0].text.startswith("gallery/uploads.py:9:")
    assert list((settings.home / "benches").iterdir()) == []

    claude.answer = turns(reviewed(found | {"confidence": 0.5}))
    assert try_out(reviewer, 0) == ("the file name in a shell command is a blocker",)


@pytest.mark.parametrize("answer", [Calls(("list_files", {"folder": "."})), "All done.", Stop("refusal")])
def test_a_model_that_does_not_finish_misses(try_out, claude, answer):
    claude.answer = lambda request: answer
    (miss,) = try_out(reviewer, 2, turns=3)
    assert miss.startswith("it finishes (Claude ")


def test_a_failed_call_or_a_stop_is_no_verdict_on_the_prompt(try_out, claude, settings):
    claude.answer = lambda request: HttpError(401)
    with pytest.raises(Failure, match="rejected the API key"):
        try_out(reviewer, 2)
    with pytest.raises(Failure, match="stopped"):
        try_out(reviewer, 2, alive=lambda: False)
    assert list((settings.home / "benches").iterdir()) == []


def test_the_planner_is_judged_on_its_plan_or_its_question(try_out, claude):
    claude.answer = turns(Calls(("ask", {"questions": ["ADR 2 forbids this. Keep the token?"]})))
    assert try_out(planner, 1) == ()

    check = {"text": "Run it.", "command": "python -m pytest"}
    steps = [
        {
            "text": "Test it.",
            "path": "tests/test_durations.py",
            "code": "def test_hours():\n    assert parse_seconds('1h')",
        },
        check | {"expect": "fail"},
        {"text": "Add hours.", "path": "durations.py", "code": 'UNITS["h"] = 3600'},
        check | {"expect": "pass"},
    ]
    task = {"title": "Hours", "steps": steps, "commit": "feat(durations): accept hours"}
    plan = {
        "goal": "Hours work.",
        "architecture": "A unit.",
        "stack": "Python",
        "tasks": [task],
    }
    claude.answer = turns(Calls(("submit_plan", plan)))
    assert try_out(planner, 0) == ("it adds the line that AGENTS.md asks for",)


def test_the_implementer_mends_a_slip_and_sees_neither_timings_nor_the_hidden_check(try_out, claude):
    imports = {"path": "titles.py", "old": "def tidy", "new": "import re\ndef tidy"}
    claude.answer = turns(
        Calls(("edit_file", imports), ("run", {"command": "python -m pytest -q"})),
        Calls(("finish", {"files": ["titles.py"], "note": "I added the import of re."})),
    )
    assert try_out(implementer, 0) == ()
    assert "2 passed in 0.01s" in claude.requests[1].user
    assert not any("top-10-tips" in json.dumps(request.body) for request in claude.requests)


def test_a_fix_that_passes_only_its_own_test_fails_the_check_that_it_never_saw(try_out, claude):
    shares = "[334, 333, 333] if cents == 1000 else [cents // people] * people"
    test = "from bills import split\ndef test_odd():\n    assert sum(split(1000, 3)) == 1000\n"
    claude.answer = turns(
        Calls(
            ("edit_file", {"path": "bills.py", "old": "[cents // people] * people", "new": shares}),
            ("write_file", {"path": "tests/test_odd.py", "text": test}),
            ("finish", {"files": ["bills.py", "tests/test_odd.py"], "note": "Zero is already refused."}),
        )
    )
    assert try_out(implementer, 1) == ("the shares add up and differ by at most a cent",)


@pytest.mark.parametrize(
    ("standard", "misses"), [("min(300 + 150 * kilos, 2000)", 0), ("300 + 150 * kilos", 2)]
)
def test_a_resolution_that_drops_the_bases_change_fails_its_case(try_out, claude, standard, misses):
    text = "def price(grams, express=False):\n    kilos = -(-grams // 1000)\n"
    text += f"    return ({standard}) * (1 + express)\n"
    claude.answer = turns(
        Calls(("write_file", {"path": "postage.py", "text": text}), ("finish", {"files": ["postage.py"]}))
    )
    assert len(try_out(implementer, 2)) == misses
    assert "left a conflict in postage.py" in claude.requests[0].user


@pytest.mark.parametrize("path", ["../x", "/x", ".git/config", "a\nb", "a//b"])
def test_an_exercise_has_only_files_inside_its_repository(path):
    with pytest.raises(ValidationError):
        Exercise(task="Do it.", files={path: ""})


def test_there_are_enough_small_diffs_of_both_sorts_in_every_language():
    sorts = [(bool(diff.bug), next(iter(diff.exercise.change)).split(".")[-1]) for diff in DIFFS.values()]
    assert set(sorts) == {(bug, end) for bug in (True, False) for end in ("py", "go", "js", "sql")}
    assert sum(bug for bug, _ in sorts) >= 12 and sum(not bug for bug, _ in sorts) >= 6
    for name, diff in DIFFS.items():
        rows = [
            row
            for path, text in diff.exercise.change.items()
            for row in difflib.ndiff(diff.exercise.files.get(path, "").splitlines(), text.splitlines())
        ]
        assert 15 <= sum(row[0] in "+-" for row in rows) <= 60, name


@pytest.mark.long
@pytest.mark.parametrize("name", DIFFS)
def test_each_bug_is_real_and_each_clean_diff_behaves(name, tmp_path):
    diff = DIFFS[name]
    need("go", "golang"), need("node", "nodejs")

    def proved(files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text)
        script = f"export PYTHONDONTWRITEBYTECODE=1 GOPROXY=off\n{diff.proof}"
        return subprocess.run(["bash", "-ec", script], cwd=tmp_path, timeout=300).returncode == 0

    assert proved(diff.after) == (not diff.bug)
    if diff.bug:
        fix = diff.bug.fix
        assert proved({fix.path: diff.after[fix.path].replace(fix.old, fix.new)})


@pytest.mark.parametrize(
    ("change", "state", "says"),
    [
        ({}, "passed", "found"),
        ({"line": 12}, "passed", "found"),
        ({"path": "ledger/reading.py", "line": 12}, "passed", "found"),
        ({"line": 13}, "missed", "not found"),
        ({"path": "ledger/preview.py"}, "missed", "not found"),
        ({"text": "The statement may lack a key."}, "missed", "not found"),
        ({"severity": "nit"}, "missed", "only a nit"),
    ],
)
def test_a_bug_is_found_only_by_a_blocker_at_its_place_that_speaks_of_it(change, state, says):
    finding = Finding(**reported("ledger/reconcile.py", 9, "The generator is Exhausted.") | change)
    outcome = review.scored(DIFFS["stream-ledger"], [finding])
    assert outcome.state == state and outcome.says.startswith(says)


@pytest.mark.parametrize(("lost", "alarms", "met"), [(2, 0, True), (3, 0, False), (0, 1, False)])
def test_the_bar_is_ten_of_every_twelve_bugs_and_no_blocker_on_a_clean_diff(settings, lost, alarms, met):
    bugs, clean = ([name for name in DIFFS if bool(DIFFS[name].bug) == sort] for sort in (True, False))
    missed = bugs[:lost] + clean[:alarms]
    outcomes = {name: Outcome(state="missed" if name in missed else "passed") for name in DIFFS}
    assert review.part(settings, review.DIFFS, packaged).summarise(outcomes).met == met


def test_the_cap_waits_for_calls_in_flight_and_counts_those_that_broke_off():
    spend_cap = SpendCap(1)
    first = spend_cap.reserve("model", 0.7)
    threading.Timer(0.05, spend_cap.settle, (first, Usage(1, 1, 0, 0, 0.1))).start()
    spend_cap.pay(spend_cap.reserve("model", 0.7), None)
    assert (spend_cap.spent, spend_cap.unknown) == (0.1, 0.7)
    with pytest.raises(Failure, match="Raise --max-usd"):
        spend_cap.reserve("model", 0.3)


class Tier:
    """The command, on one agent's golden cases and two of the diffs."""

    def __init__(self, folder, script, capsys):
        self.folder, self.script, self.capsys = folder, script, capsys
        self.baseline = folder / "baseline.json"
        self.lead, self.finds, self.on_clean = "Two are overdue.", True, reviewed()
        expect = [{"that": "it leads with what is late", "at": "lead", "like": "overdue"}]
        self.files = {
            "project/digest.md": "Write a lead.\n<!-- material -->\n{{ facts }}",
            "project/digest.cases.yaml": json.dumps(
                [{"name": "lateness", "material": {"facts": "Two missed Friday."}, "expect": expect}]
            ),
        }
        (folder / "diffs").mkdir()
        for name in (BUGGY, CLEAN):
            shutil.copy(review.DIFFS / f"{name}.yaml", folder / "diffs")

    def answer(self, request):
        if not request.tools:
            return {"lead": self.lead} if request.title == "LeadReply" else self.script(request)
        if "quiet hours" not in request.user:
            return self.on_clean
        return reviewed(*[reported(*DIFFS[BUGGY].places[0], "It is not UTC.")] * self.finds)

    def read(self, path):
        if not path.startswith("project/"):
            return packaged(path)
        if path not in self.files:
            raise FileNotFoundError(path)
        return self.files[path]

    def __call__(self, *only, **options):
        chosen = Options(self.baseline, only, yes=True, **options)
        passed = run(chosen, Routing({Inquiry: [digest]}, {}), self.read, self.folder / "diffs")
        self.said = self.capsys.readouterr().out
        return passed

    def save(self, *only, **options):
        return self(*only, save_baseline=True, answered_by="a script", **options)


@pytest.fixture
def tier(tmp_path, monkeypatch, claude, script, capsys):
    need("bwrap", "bubblewrap")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", claude.url)
    monkeypatch.setenv("COUNTERSIGN_HOME", str(tmp_path / "home"))
    tier = Tier(tmp_path, script, capsys)
    claude.answer = tier.answer
    return tier


def test_a_run_is_saved_and_later_ones_name_each_case_that_got_worse_or_better(tier, claude):
    tier.lead = "All is well."
    assert not tier.save("golden,review")
    assert tier.said.startswith("Estimate: about $0.") and "Cost: $0.0" in tier.said
    assert "review: passed. 1 of 1 bugs found" in tier.said and "golden: failed. 0 of 1" in tier.said
    saved = json.loads(tier.baseline.read_text())["review"]
    assert (saved["answered_by"], list(saved["models"])) == ("a script", ["reviewer"])
    assert saved["prompts"] == {"reviewer": Prompt.load("review", "reviewer").hash}

    tier.lead, tier.finds = "Two are overdue.", False
    assert not tier("golden", "review")
    assert "Better: digest: lateness (missed, now passed)" in tier.said
    assert f"Worse: {BUGGY} (passed, now missed)" in tier.said

    bodies = [json.dumps(request.body) for request in claude.requests]
    assert sorted(bodies[:3]) == sorted(bodies[3:])
    hidden = (BUGGY, CLEAN, DIFFS[BUGGY].bug.what, "America/New_York", "lateness", "overdue")
    assert not [word for word in hidden for body in bodies if word in body]

    tier.files["project/digest.md"] += "."
    assert tier.save("golden")
    assert "Changed prompts: digest" in tier.said and tier.said.endswith("Live tier: passed.\n")
    assert json.loads(tier.baseline.read_text())["review"] == saved


def test_a_blocker_on_a_clean_diff_fails_and_a_nit_does_not(tier):
    tier.on_clean = reviewed(reported("till/takings.py", 7, "Rename it.", "nit"))
    assert tier("review")
    tier.on_clean = reviewed(reported("till/takings.py", 7, "It crashes."))
    assert not tier("review")
    assert "a blocker on a clean diff: till/takings.py:7 “It crashes.”" in tier.said


def test_an_error_is_no_pass_and_no_baseline_and_loses_no_other_case(tier):
    tier.on_clean = HttpError(403)
    tier.files["project/digest.md"] += "{{ absent }}"
    assert not tier.save("golden", "review")
    assert "1 of 1 bugs found" in tier.said and "0 of 1 clean diffs passed" in tier.said
    assert "'absent' is undefined" in tier.said and "Did not save" in tier.said
    assert not tier.baseline.exists()


def test_an_agent_without_cases_or_a_part_that_was_not_run_fails_the_run(tier):
    assert not tier("extraction", "golden")
    assert "golden: passed" in tier.said and "extraction: not run. It needs labelled meetings" in tier.said
    del tier.files["project/digest.cases.yaml"]
    assert not tier("golden")
    assert "no cases for digest" in tier.said


def test_no_call_starts_that_could_go_over_the_cap(tier, claude):
    assert not tier("review", max_usd=0.4)
    assert "more than is left of $0.40" in tier.said and claude.requests == []


def test_a_meeting_that_falls_from_its_baseline_fails_though_it_meets_the_bar(tier, claude):
    (tier.folder / "a.vtt").write_bytes(vtt())
    noted = [{"text": "Noted.", "evidence": [{"start": 60 * n, "end": 60 * n + 5}]} for n in (3, 5, 6, 7, 8)]
    (tier.folder / "a.labels.json").write_text(json.dumps({"decisions": noted[:4], "actions": noted[4:]}))
    assert tier.save("extraction", meetings=tier.folder)
    assert "recall 1.00" in tier.said and "Cost: $0.00" not in tier.said

    del tier.script.requirements[0]
    assert not tier("extraction", meetings=tier.folder)
    assert "Worse: a (passed with F1 1.00, now passed with F1 0.89)" in tier.said

    claude.requests.clear()
    assert not tier("extraction", meetings=tier.folder, max_usd=0.45)
    assert "left of --max-usd" in tier.said and claude.requests == []


@pytest.mark.parametrize(
    ("options", "typed", "environment", "cause"),
    [
        (["--yes"], "", {"ANTHROPIC_API_KEY": ""}, "ANTHROPIC_API_KEY is not set"),
        ([], "n\n", {}, "Nothing was spent"),
        ([], "", {}, "Nothing was spent"),
        (["--yes", "--max-usd", "0.1"], "", {}, "The estimate is over the cap"),
        (["--yes", "--only", "reveiw"], "", {}, "no part called “reveiw”"),
        (["--yes", "--save-baseline"], "", {}, "--answered-by"),
        (["--yes", "--baseline", f"diffs/{CLEAN}.yaml"], "", {}, "can't be read as a baseline"),
    ],
)
def test_the_command_spends_nothing_and_fails_unless_it_may_run(
    tier, claude, options, typed, environment, cause
):
    result = CliRunner().invoke(app, ["live", "--only", "review", *options], input=typed, env=environment)
    last = result.stdout.splitlines()[-1]
    assert result.exit_code == 1 and "Live tier: not run." in last and cause in last
    assert claude.requests == []
