import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from evals.conventions import check
from tests.evals.checkout import CHECKOUT

ROOT = Path(__file__).parents[2]
SPOTTER, FILER, ROUTES = "agents/risks/spotter.py", "agents/risks/filer.py", "bot/routes.py"
PROMPT, CASES = "prompts/risks/spotter.md", "prompts/risks/spotter.cases.yaml"
LISTENER = "bot/slack/listener.py"
BY_LEDGER = "in a Write that is listed in bot/routes.py"


class Tree:
    def __init__(self, root):
        self.root = root

    def write(self, file, text):
        (path := self.root / file).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).strip() + "\n")

    def change(self, file, old, new):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new, 1))

    def add(self, file, text):
        self.write(file, (self.root / file).read_text() + dedent(text))

    def route(self, entry):
        self.change(ROUTES, "    },", f"        {entry},\n    }},")

    def line(self, file, text):
        lines = (self.root / file).read_text().splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    def holds(self):
        assert check(self.root) == []

    def breaks(self, rule, file, at, fix, saying=""):
        """This, and nothing else. `at` is text on the line."""
        found = check(self.root)
        line = at if isinstance(at, int) else self.line(file, at)
        assert [(one.file, one.line, one.rule) for one in found] == [(file, line, rule)]
        assert fix in found[0].fix
        assert saying in found[0].wrong


@pytest.fixture
def tree(tmp_path):
    made = Tree(tmp_path)
    for file, text in CHECKOUT.items():
        made.write(file, text)
    return made


def command(root, *options):
    line = [sys.executable, *options, "-m", "evals", "conventions", str(root)]
    return subprocess.run(line, cwd=ROOT, env={"PATH": os.defpath}, capture_output=True, encoding="utf-8")


def test_the_command_passes_a_sound_tree_and_runs_none_of_it(tree):
    tree.write("agents/__init__.py", "raise SystemExit(3)")
    ran = command(tree.root, "-X", "importtime")
    assert (ran.returncode, ran.stdout) == (0, "The conventions hold.\n")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert "evals" in imported
    assert not imported & {"agents", "bot", "prompts"}


def test_the_command_fails_with_file_line_rule_and_fix(tree):
    tree.change(ROUTES, "[filer]", "[]")
    ran = command(tree.root)
    assert ran.returncode == 1
    assert ran.stdout == (
        f"{FILER}:4: trigger: no route runs Filer. Fix: add it to a route in bot/routes.py, or delete it.\n"
    )


def test_an_empty_folder_does_not_pass(tmp_path):
    assert [one.wrong for one in check(tmp_path)] == ["found no agents", "found no routing table"]


@pytest.mark.parametrize("text", ["ROUTING = None", "from bot.routing import Routing\nRouting({}, {})"])
def test_agents_with_no_routing_table_do_not_pass(tree, text):
    tree.write(ROUTES, text)
    tree.breaks("table", ROUTES, 1, "Routing(routes=", "found no routing table")


@pytest.mark.parametrize("entry", ["Approved(Unknown): []", "**more_routes()"])
def test_a_part_of_the_table_that_cannot_be_read_is_not_passed_over(tree, entry):
    tree.route(entry)
    tree.breaks("table", ROUTES, entry, "write it out")


@pytest.mark.parametrize(("source", "line"), [(b"x = 1\ndef (", 2), (b"x = '\xff'", 1), (b"\0", 1)])
def test_a_file_that_does_not_parse_fails(tree, source, line):
    (tree.root / "bot/broken.py").write_bytes(source)
    tree.breaks("syntax", "bot/broken.py", line, "valid Python")


def test_definitions_that_go_round_in_a_circle_do_not_hang_it(tree):
    tree.write("agents/a.py", "from agents.b import B, x\nclass A(B): ...\nT = list[T]\ny: T = x.post")
    tree.write("agents/b.py", "from agents.a import A, x\nclass B(A): ...")
    tree.holds()


# Agents


def test_an_agent_must_inherit_the_base_class(tree):
    tree.change(FILER, "Filer(Agent)", "Filer")
    tree.breaks("base-class", FILER, "class Filer", "inherit agents.base.Agent")


def test_another_class_called_agent_is_not_the_base_class(tree):
    tree.change(FILER, "from agents.base import Agent, Context", "class Agent: ...")
    tree.breaks("base-class", FILER, "class Filer", "inherit agents.base.Agent")


@pytest.mark.parametrize("body", ["produces = ()", "def run(self, subject, ctx): ..."])
def test_what_looks_like_an_agent_is_held_to_the_rules_though_no_route_names_it(tree, body):
    tree.write("agents/risks/stray.py", f"class Stray:\n    {body}")
    found = {(one.file, one.line, one.rule) for one in check(tree.root)}
    assert {("agents/risks/stray.py", 1, "base-class"), ("agents/risks/stray.py", 1, "trigger")} <= found


def test_a_class_that_only_has_a_name_and_a_run_is_no_agent(tree):
    tree.write("agents/bench.py", "class Bench:\n    name = 'bench'\n    def run(self, line, seconds): ...")
    tree.holds()


@pytest.mark.parametrize("part", ["Filer", "print", "unknown"])
def test_a_route_may_name_only_agents(tree, part):
    tree.route(f"Changed(Meeting): [{part}]")
    tree.breaks("base-class", ROUTES, "Changed(Meeting)", "name an instance")


@pytest.mark.parametrize(
    "lines",
    [
        "from agents.base import Checker as Base",
        "import agents.base\nBase = agents.base.Agent[int, int]",
        "from .. import base\nclass Base(base.Checker):\n    def run(self, subject, ctx): ...",
    ],
)
def test_the_base_class_may_come_by_an_alias_or_through_another_class(tree, lines):
    tree.change(FILER, "class Filer(Agent)", f"{lines}\nclass Filer(Base)")
    tree.holds()


@pytest.mark.parametrize(
    ("said", "at", "fix"),
    [
        ("", "class Filer", "produces = (Kind,)"),
        ("produces = ()", "produces", "produces = (Kind,)"),
        ("produces = (kinds.Ticket)", "produces", "produces = (Kind,)"),
        ("produces = (kinds.Ticket,\n Context)", " Context)", "inherit agents.records.Record"),
        ("produces = ('ticket',)", "produces", "inherit agents.records.Record"),
    ],
)
def test_an_agent_must_say_which_kinds_of_record_it_produces(tree, said, at, fix):
    tree.change(FILER, "produces = (kinds.Ticket,)", said)
    tree.breaks("produces", FILER, at, fix)


def test_what_it_produces_may_be_named_elsewhere(tree):
    tree.add("agents/kinds.py", "FILED = (Ticket,)")
    tree.change(FILER, "produces = (kinds.Ticket,)", "produces: tuple = (*kinds.FILED, kinds.Note)")
    tree.holds()


def test_an_agent_must_have_a_name(tree):
    tree.change(FILER, 'name = "filer"', "")
    tree.breaks("name", FILER, "class Filer", 'name = "..."')


def test_two_agents_may_not_share_a_name(tree):
    tree.change(FILER, '"filer"', '"spotter"')
    tree.breaks("name", SPOTTER, "name, group", "a name of its own", FILER)


def test_a_group_must_be_the_agents_folder(tree):
    tree.change(FILER, '"risks"', '"ship"')
    tree.breaks("group", FILER, "group =", 'group = "risks"')


def test_a_name_may_be_a_constant_and_a_group_inherited(tree):
    base = (
        'NAME = "filer"\nclass OfRisks(Agent):\n    group = "risks"\nclass Filer(OfRisks):\n    name = NAME'
    )
    tree.change(FILER, 'class Filer(Agent):\n    name = "filer"\n    group = "risks"', base)
    tree.holds()


def test_importing_an_agent_into_the_table_is_not_routing_it(tree):
    tree.change(ROUTES, "[filer]", "[]")
    tree.change(ROUTES, "ROUTING =", "FIX = Fix([filer], by=filer, rounds=2)\nROUTING =")
    tree.breaks("trigger", FILER, "class Filer", "add it to a route")


@pytest.mark.parametrize(
    "route",
    [
        "[(spotter, filer)]",
        "[spotter, Each(filer, 'tasks')]",
        "[Fix([(spotter,)], by=filer, rounds=2)]",
        "[FIX]",
        "[spotter] + [*TAIL]",
    ],
)
def test_a_route_may_reach_an_agent_through_names_and_loops(tree, route):
    tree.change(ROUTES, "[filer]", "[]")
    tree.change(ROUTES, "[spotter]", route)
    tree.change(ROUTES, "ROUTING =", "TAIL = [filer]\nFIX = Fix(TAIL, spotter, 2)\nROUTING =")
    tree.holds()


# Prompts


def test_a_model_agent_must_have_its_prompt(tree):
    (tree.root / PROMPT).unlink()
    (tree.root / "prompts/risks/sources.md").unlink()
    tree.breaks("prompt", SPOTTER, "tier =", "write that prompt", PROMPT)


@pytest.mark.parametrize("include", ['"risks/gone.md"', '"../bot/routes.py"', "chosen"])
def test_what_is_included_must_exist_at_any_depth(tree, include):
    tree.add("prompts/risks/sources.md", f"{{% include {include} %}}")
    tree.breaks("prompt", "prompts/risks/sources.md", 2, "give the path of a file")


def test_an_include_in_a_comment_is_not_one(tree):
    tree.add(PROMPT, '{# {% include "risks/gone.md" %} #}')
    tree.holds()


def test_a_prompt_that_does_not_parse_fails(tree):
    tree.add("prompts/risks/sources.md", "{% if %}")
    tree.breaks("syntax", "prompts/risks/sources.md", 2, "valid Jinja")


def test_a_prompt_that_is_loaded_by_name_must_exist_and_is_then_in_use(tree):
    loads = "from agents.model import Prompt as P\nP.load(a.group, a.name)\nP.load('risks', name='extra')"
    tree.write("bot/extra.py", loads)
    tree.breaks("prompt", "bot/extra.py", 3, "write that prompt", "prompts/risks/extra.md")
    tree.write("prompts/risks/extra.md", "More.")
    tree.holds()


def test_a_model_agent_must_have_golden_cases(tree):
    (tree.root / CASES).unlink()
    tree.breaks("golden", SPOTTER, "tier =", CASES)


@pytest.mark.parametrize("text", ["", "# Later.", "[]", "name: one", "'"])
def test_a_file_with_no_case_in_it_does_not_count(tree, text):
    tree.write(CASES, text)
    tree.breaks("golden", CASES, 1, "write a list of them")


@pytest.mark.parametrize(
    "name", ["old.md", "filer.md", "filer.cases.yaml", "sources.cases.yaml", "spotter.yml"]
)
def test_no_file_of_prompts_or_cases_may_be_unused(tree, name):
    tree.write(f"prompts/risks/{name}", "- name: one")
    tree.breaks("unused", f"prompts/risks/{name}", 1, "delete it")


def test_an_unused_prompt_keeps_nothing_in_use_by_including_it(tree):
    tree.write("prompts/risks/old.md", '{% include "risks/older.md" %}')
    tree.write("prompts/risks/older.md", '{% include "risks/old.md" %}')
    assert [one.rule for one in check(tree.root)] == ["unused", "unused"]


def test_a_model_agent_must_declare_its_reply(tree):
    tree.change(SPOTTER, "reply = Risks", "")
    tree.breaks("reply", SPOTTER, "class Spotter", "set `reply`")


def test_it_must_ask_for_that_reply_even_through_a_function(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "ctx.ask(Risks), again(ctx)")
    tree.add(SPOTTER, "def again(step: Context):\n    return step.ask(Other)")
    tree.breaks("reply", SPOTTER, "step.ask", "ask for Risks, or set `reply = Other`")


@pytest.mark.parametrize("asking", ["ctx.ask(self.reply)", "ctx.ask(reply=Alias)", "asked(ctx, Risks)"])
def test_it_may_call_that_reply_something_else(tree, asking):
    tree.change(SPOTTER, "ctx.ask(Risks)", asking)
    tree.add(SPOTTER, "Alias = Risks\ndef asked(ctx: Context, form: type[Other]):\n    return ctx.ask(form)")
    tree.holds()


def test_a_reply_that_is_passed_on_counts_where_it_is_chosen(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "asked(ctx, Other)")
    tree.add(SPOTTER, "def asked(ctx: Context, form):\n    return ctx.ask(form)")
    tree.breaks("reply", SPOTTER, "asked(ctx, Other)", "ask for Risks")


def test_in_a_tool_loop_the_reply_is_the_tool_that_hands_in_the_work(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "ctx.converse(tools(Risks))")
    tree.add(
        SPOTTER,
        """
        from agents.tools import tool
        def tools(form): return [tool("read", Other, read), tool("submit", form, submit)]
        def read(call) -> str: ...
        def submit(call) -> Finished[Risks]: ...
        """,
    )
    tree.holds()
    tree.change(SPOTTER, "reply = Risks", "reply = Other")
    tree.breaks("reply", SPOTTER, "reply = Other", "set `reply` to Risks")


@pytest.mark.parametrize("method", ["ask", "converse"])
def test_an_agent_with_no_tier_may_not_ask_even_through_a_function(tree, method):
    tree.write("agents/lead.py", f"def led(ctx):\n    return ctx.{method}(form)")
    tree.change(FILER, "return []", "from agents.lead import led as lead\n        return lead(ctx)")
    tree.breaks("tier", "agents/lead.py", 2, "give Filer a `tier`")


def test_plain_code_may_share_a_file_with_what_asks_and_call_an_ask_of_its_own(tree):
    tree.add(FILER, "def led(ctx: Context): return ctx.ask(1)\nclass Oracle:\n    def ask(self): ...")
    tree.change(FILER, "return []", "return Oracle().ask()")
    tree.change(FILER, '    name = "filer"', '    name, tier = "filer", None')
    tree.holds()


def test_a_model_agent_must_ask(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "[]")
    tree.breaks("tier", SPOTTER, "tier =", "remove the tier")


# Loops


@pytest.mark.parametrize("trigger", ["Approved(Ticket)", "Asked(Ticket, 'Again')", "Changed(Ticket)"])
def test_an_event_may_not_loop_back(tree, trigger):
    tree.route(f"{trigger}: [spotter]")
    way = f"{trigger} → spotter → Approved(Risk) → filer → {trigger}"
    tree.breaks("loop", ROUTES, trigger, "take an agent out of this circle", way)


def test_an_agent_may_not_set_itself_off_by_an_heir_of_its_kind(tree):
    tree.route("Approved(GraveRisk): [Each(spotter, 'parts')]")
    tree.breaks("loop", ROUTES, "Approved(GraveRisk)", "take an agent out of this circle")


def test_two_routes_may_meet_downstream(tree):
    tree.route("Approved(Note): [spotter, filer]")
    tree.route("OfType(Meeting, 'coach'): [spotter]")
    tree.route("Approved(Ticket): []")
    tree.holds()


@pytest.mark.parametrize("rounds", ["0", "None", "float('inf')"])
def test_the_fix_loop_must_have_a_cap(tree, rounds):
    tree.route(f"Approved(Note): [Fix([spotter], by=filer, rounds={rounds})]")
    tree.breaks("loop", ROUTES, "rounds=", "a whole number")


def test_an_agent_may_not_produce_what_begins_a_run(tree):
    tree.change(FILER, "kinds.Ticket,", "kinds.Ticket, kinds.Meeting")
    tree.breaks("loop", ROUTES, "[filer]", "a kind of its own", "filer produces Meeting")


@pytest.mark.parametrize(
    ("file", "old"),
    [
        (FILER, "return []"),
        ("bot/engine/context.py", "..."),
        ("bot/services/filing.py", "return github.issue(1)"),
    ],
)
def test_a_step_may_not_start_a_run_though_a_listener_may(tree, file, old):
    tree.write(LISTENER, "from bot.engine import control\ndef on_upload(): control.start(1)")
    tree.holds()
    tree.change(file, old, "return on_upload()")
    tree.add(file, "from bot.slack.listener import on_upload")
    tree.breaks("loop", file, "on_upload()", "return a record")


# The ledger

HEAD = """
import httpx2, requests, subprocess, urllib.request
from functools import partial
from httpx2 import post as deliver
from jira import JIRA
from bot.engine.ledger import WriteRequest, Ledger
from bot.routing import Write
from bot.services import filing
from bot.services.filing import Filing, file as lodge
from bot.services.git import Git
from bot.services.github import GitHub
from bot.slack.api import Slack

POST = "chat.postMessage"

def listener(slack: Slack, github: GitHub, git: Git, jira: JIRA, write: Write, ledger: Ledger, say, it):
"""
SENDS = [
    'slack.call("chat.postMessage", text="Hello")',
    "slack.call(POST)",
    'slack.call(method="chat.update" if it else "chat.postMessage")',
    'partial(slack.call, "reactions.add")()',
    'it.chat_postMessage(text="Hello")',
    "it.files_upload_v2()",
    'say("Hello")',
    'it(text="Hello", response_type="in_channel")',
    'github.api.send("POST", "/issues/1/comments")',
    "jira.create_issue()",
    "jira._session.post(it)",
    'it.add_comment("A-1", "Hello")',
    "it.get_repo().create_pull()",
    'git.plumb("push", "origin")',
    'subprocess.run(["git", "-C", it, "push"])',
    "it.remotes.origin.push()",
    "httpx2.post(it)",
    "deliver(it)",
    "requests.Session().put(it)",
    'httpx2.request("post", it)',
    'urllib.request.urlopen(it, data=b"x")',
]
WRAPPED = [
    'github.open_issue("Hello")',
    'it.open_issue("Hello")',
    "it.submit(github.open_issue)",
    "filing.file(github, it)",
    "lodge(github, it)",
    "Filing().apply(github, it, 'marker')",
    "write.apply(github, it, 'marker')",
    "write.update(github, it, 'receipt')",
]
HARMLESS = [
    'slack.call("chat.postEphemeral"), slack.call("chat.update"), slack.call("views.open")',
    'ledger.create(slack.posting("Hello"))',
    "github.issue(1), Filing().find(github, it, 'marker')",
    "ledger.look(it, partial(write.find, github, it))",
    'it == "chat.postMessage", it.get("push"), it.subscribe("push"), it.info("POST")',
    'git.plumb("fetch"), jira.transitions(it), httpx2.get(it), urllib.request.urlopen(it)',
    "it.update(github, it, it), it.apply(), {}.update(it)",
    'from fastapi import FastAPI; FastAPI().post("/slack/events")',
]


def listening(tree, body):
    tree.write(LISTENER, HEAD + indent(body, "    "))


@pytest.mark.parametrize("call", SENDS + WRAPPED)
def test_nothing_is_sent_from_off_the_ledgers_path(tree, call):
    listening(tree, call)
    tree.breaks("ledger", LISTENER, call, BY_LEDGER)


@pytest.mark.parametrize("call", SENDS + WRAPPED)
def test_the_same_may_be_sent_by_an_errand(tree, call):
    listening(tree, f"def send(marker):\n    {call}\nledger.create(WriteRequest('key', send, None))")
    tree.holds()


@pytest.mark.parametrize("call", HARMLESS)
def test_reading_redrawing_and_going_through_the_ledger_are_allowed(tree, call):
    listening(tree, call)
    tree.holds()


@pytest.mark.parametrize("send", ["def send(marker): say('Hello')", "send = partial(lodge, github)"])
def test_what_is_handed_to_an_errand_may_not_be_called_beside_it(tree, send):
    listening(tree, f"{send}\nledger.create(WriteRequest('key', send, None))\nsend('now')")
    tree.breaks("ledger", LISTENER, "send('now')" if "def" in send else send, BY_LEDGER)


def test_only_the_ledger_sends_an_errand(tree):
    listening(tree, "slack.posting('Hello').send('marker')")
    tree.breaks("ledger", LISTENER, ".send(", "give it to Ledger.create")


def test_an_agent_may_not_send(tree):
    tree.change(FILER, "return []", "import requests\n        requests.post(subject)")
    tree.breaks("ledger", FILER, "requests.post", BY_LEDGER)


def test_a_service_may_send_only_once_a_listed_write_reaches_it(tree):
    service = "bot/services/github.py"
    tree.add(service, 'def comment(github: GitHub):\n    github.api.send("POST", "/comments")')
    tree.write(
        "bot/services/commenting.py",
        """
        from bot.services.github import comment

        class Commenting:
            def apply(self, github, record, marker):
                comment(github)

            def find(self, github, record, marker): ...
            def update(self, github, record, receipt): ...
        """,
    )
    tree.add(
        "bot/engine/advance.py", "def errand(w: Write): WriteRequest('key', lambda m: w.apply(1, 2, m), None)"
    )
    tree.breaks("ledger", service, "/comments", BY_LEDGER, "no Write or WriteRequest leads here")
    tree.change(ROUTES, "ROUTING =", "from bot.services.commenting import Commenting\nROUTING =")
    tree.change(ROUTES, "Filing()}", "Filing(), Note: Commenting()}")
    tree.holds()


def test_a_protocol_hides_no_send(tree):
    tree.write(
        "agents/tracker.py",
        """
        from typing import Protocol

        class Tracker(Protocol):
            def open_issue(self, title): ...

        def hurry(trackers: list[Tracker]):
            for one in trackers:
                one.open_issue("Now")
        """,
    )
    tree.breaks("ledger", "agents/tracker.py", "one.open_issue", BY_LEDGER)


# This checkout


@pytest.fixture
def copy(tmp_path):
    for package in ("agents", "bot", "prompts"):
        shutil.copytree(
            ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__", "page")
        )
    return Tree(tmp_path)


def test_each_real_way_out_is_caught_in_a_chore(copy):
    calls = [
        'desk.api.call("chat.postMessage", channel="C1")',
        'desk.api.client.chat_postMessage(channel="C1")',
        'desk.api.upload("url", b"")',
        'desk.api.posting("key", "C1", None, message).send("marker")',
        'outside.github("app").open_pull("branch", "main", "Title", "Body")',
        'outside.github("app").api.send("POST", "/issues/1/comments", "comment")',
        'outside.jira().transition("A-1", "Done")',
        'outside.repository("app").mirror.push("commit", "branch", base)',
        'tracker_at(outside, "A").create(ticket, "marker")',
        'desk.engine.routing.writes[kind].apply(outside, ticket, "marker")',
        'outside.jira().api.send("POST", "issue/A-1/watchers", "watch", {})',
    ]
    head = """
        from bot.services.outside import Outside
        from bot.services.trackers import tracker_at
        from bot.slack.desk import Desk

        def chore(desk: Desk, outside: Outside):
            outside.github("app").find_pull("branch"), tracker_at(outside, "A").find("marker")
    """
    copy.write("bot/chore.py", dedent(head) + indent("\n".join(calls), "    "))
    found = [(one.file, one.line) for one in check(copy.root) if one.rule == "ledger"]
    assert found == [("bot/chore.py", copy.line("bot/chore.py", call)) for call in calls]


def test_slips_in_the_real_agents_and_table_are_caught(copy):
    copy.change(ROUTES, "[diagram_updater]", "[adr_writer]")
    copy.change(ROUTES, "Ticket: Filing(),", "")
    copy.change(ROUTES, "Bug: Filing(),", "")
    copy.change("agents/bulletin.py", "reply = LeadReply", "reply = Bulletin")
    (copy.root / "prompts/project/lead.md").rename(copy.root / "prompts/project/led.md")
    assert {(one.file, one.rule) for one in check(copy.root)} >= {
        (ROUTES, "loop"),
        ("agents/architecture/diagram_updater.py", "trigger"),
        ("bot/services/jira_tracker.py", "ledger"),
        ("bot/services/github_tracker.py", "ledger"),
        ("agents/bulletin.py", "reply"),
        ("prompts/project/standup.md", "prompt"),
        ("prompts/project/led.md", "unused"),
    }
