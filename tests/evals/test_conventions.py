"""Each rule is broken in a small made-up checkout, whose agents inherit the real base class."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import agents
from evals.conventions import check

ROOT = Path(__file__).parents[2]
SPOTTER, FILER, ROUTES = "agents/risks/spotter.py", "agents/risks/filer.py", "bot/routes.py"
PROMPT, CASES = "prompts/risks/spotter.md", "prompts/risks/spotter.cases.yaml"

CHECKOUT = {
    "agents/risks/kinds.py": """
        from agents.records import Record

        class Meeting(Record, frozen=True): ...
        class Risk(Record, frozen=True): ...
        class GraveRisk(Risk, frozen=True): ...
        class Ticket(Record, frozen=True): ...
        class Note(Record, frozen=True): ...
    """,
    SPOTTER: """
        from pydantic import BaseModel
        from agents.base import Agent
        from agents.risks.kinds import Risk

        class Risks(BaseModel): ...
        class Other(BaseModel): ...

        class Spotter(Agent[object, Risk]):
            name, group = "spotter", "risks"
            produces = (Risk,)
            tier = "quick"
            reply = Risks

            def run(self, subject, ctx):
                return ctx.ask(Risks)

        spotter = Spotter()
    """,
    FILER: """
        from agents.base import Agent
        from agents.risks import kinds

        class Filer(Agent):
            name = "filer"
            group = "risks"
            produces = (kinds.Ticket,)

            def run(self, subject, ctx):
                return []

        filer = Filer()
    """,
    PROMPT: 'Spot risks.\n{% include "risks/sources.md" %}',
    "prompts/risks/sources.md": "Cite lines.",
    CASES: "# Model-written.\n- name: one",
    ROUTES: """
        from agents.risks.filer import Filer, filer
        from agents.risks.kinds import GraveRisk, Meeting, Note, Risk, Ticket
        from agents.risks.spotter import spotter
        from bot.routing import Approved, Asked, Changed, Each, Fix, OfType, Routing

        class Filing:
            apply = find = update = None

        ROUTING = Routing(
            routes={
                Meeting: [spotter],
                Approved(Risk): [filer],
            },
            gates={},
            writes={Ticket: Filing()},
        )
    """,
}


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

    def check(self):
        try:
            return check(self.root)
        finally:
            for name in [name for name in sys.modules if name.startswith(("agents.risks", "agents.loose"))]:
                del sys.modules[name]

    def holds(self):
        assert self.check() == []

    def breaks(self, rule, file, at, fix, saying=""):
        """Assert this violation and no other. `at` is a line's number, or text on that line."""
        found = self.check()
        line = at if isinstance(at, int) else self.line(file, at)
        assert [(one.file, one.line, one.rule) for one in found] == [(file, line, rule)]
        assert fix in found[0].fix
        assert saying in found[0].wrong


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Its modules are imported as if they were in the real `agents`, which saves a process for each test."""
    monkeypatch.setattr(agents, "__path__", [*agents.__path__, str(tmp_path / "agents")])
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    made = Tree(tmp_path)
    for file, text in CHECKOUT.items():
        made.write(file, text)
    return made


def test_a_sound_checkout_passes(tree):
    tree.holds()


@pytest.mark.long
def test_the_command_checks_the_checkout_that_it_is_given_and_fails_with_file_line_rule_and_fix(tmp_path):
    for package in ("agents", "bot", "prompts"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("page"))
    copy, updater = Tree(tmp_path), "agents/architecture/diagram_updater.py"
    copy.change(ROUTES, "(diagram_updater, adr_marker)", "adr_marker")
    line = [sys.executable, "-m", "evals", "conventions", str(tmp_path)]
    ran = subprocess.run(line, cwd=ROOT, env={"PATH": os.defpath}, capture_output=True, encoding="utf-8")
    assert ran.returncode == 1
    assert ran.stdout == (
        f"{updater}:{copy.line(updater, 'class DiagramUpdater')}: trigger: no route runs DiagramUpdater. "
        "Fix: add it to a route in bot/routes.py, or delete it.\n"
    )


def test_an_empty_folder_does_not_pass(tree):
    (empty := tree.root / "empty").mkdir()
    assert [one.wrong for one in check(empty)] == ["found no agents", "found no routing table"]


@pytest.mark.parametrize("text", ["ROUTING = None", "from bot.routing import *\nROUTING = Routing({}, {})"])
def test_agents_with_no_routing_table_do_not_pass(tree, text):
    tree.write(ROUTES, text)
    tree.breaks("table", ROUTES, 1, "Routing(routes=", "found no routing table")


@pytest.mark.parametrize(
    ("entry", "fix"),
    [("Approved(Unknown): []", "correct that error"), ("Approved('risk'): []", "name a kind of record")],
)
def test_a_part_of_the_table_that_cannot_be_read_is_not_passed_over(tree, entry, fix):
    tree.route(entry)
    tree.breaks("table", ROUTES, entry, fix)


@pytest.mark.parametrize("write", ["Filing", "object()"])
def test_what_is_listed_as_a_write_must_be_one(tree, write):
    tree.change(ROUTES, "Filing()", write)
    tree.breaks("table", ROUTES, "writes=", "apply, find, update")


@pytest.mark.parametrize(("source", "line"), [(b"x = 1\ndef (", 2), (b"x = '\xff'", 1), (b"\0", 1)])
def test_a_file_that_does_not_parse_fails(tree, source, line):
    (tree.root / "bot/broken.py").write_bytes(source)
    tree.breaks("syntax", "bot/broken.py", line, "valid Python")


def test_an_agent_that_cannot_be_imported_is_reported_at_the_line_that_raised(tree):
    tree.change(FILER, "kinds.Ticket", "kinds.Tciket")
    tree.breaks("syntax", FILER, "Tciket", "correct that error", "AttributeError")


# Agents


def test_an_agent_must_inherit_the_base_class(tree):
    tree.change(FILER, "Filer(Agent)", "Filer")
    tree.breaks("base-class", FILER, "class Filer", "inherit agents.base.Agent")


def test_another_class_called_agent_is_not_the_base_class(tree):
    tree.change(FILER, "from agents.base import Agent", "class Agent: ...")
    tree.breaks("base-class", FILER, "class Filer", "inherit agents.base.Agent")


@pytest.mark.parametrize("body", ["produces = ()", "def run(self, subject, ctx): ..."])
def test_what_looks_like_an_agent_is_held_to_the_rules_though_no_route_names_it(tree, body):
    tree.write("agents/risks/stray.py", f"class Stray:\n    {body}")
    found = {(one.file, one.line, one.rule) for one in tree.check()}
    assert {("agents/risks/stray.py", 1, "base-class"), ("agents/risks/stray.py", 1, "trigger")} <= found


def test_a_class_that_only_has_a_name_and_a_run_is_no_agent(tree):
    tree.write(
        "agents/risks/bench.py", "class Bench:\n    name = 'bench'\n    def run(self, line, seconds): ..."
    )
    tree.holds()


def test_a_route_may_name_only_instances_of_agents(tree):
    tree.route("Changed(Meeting): [Filer]")
    tree.breaks("base-class", ROUTES, "Changed(Meeting)", "name an instance")


@pytest.mark.parametrize(
    ("said", "fix"),
    [
        ("produces = ()", "produces = (Kind,)"),
        ("produces = [kinds.Ticket]", "produces = (Kind,)"),
        ("produces = (kinds.Ticket, Agent)", "inherit agents.records.Record"),
        ("produces = ('ticket',)", "inherit agents.records.Record"),
    ],
)
def test_an_agent_must_say_which_kinds_of_record_it_produces(tree, said, fix):
    tree.change(FILER, "produces = (kinds.Ticket,)", said)
    tree.breaks("produces", FILER, "produces", fix)


@pytest.mark.parametrize(("said", "at"), [("", "class Filer"), ("produces = (kinds.Ticket)", "produces")])
def test_a_slip_in_that_is_pointed_out_though_it_keeps_the_table_from_loading(tree, said, at):
    tree.change(FILER, "produces = (kinds.Ticket,)", said)
    found = [(one.file, one.line) for one in tree.check() if one.rule == "produces"]
    assert found == [(FILER, tree.line(FILER, at))]


def test_an_agent_must_have_a_name(tree):
    tree.change(FILER, 'name = "filer"', "")
    tree.breaks("name", FILER, "class Filer", 'name = "..."')


def test_two_agents_may_not_share_a_name(tree):
    tree.change(FILER, '"filer"', '"spotter"')
    tree.breaks("name", SPOTTER, "name, group", "a name of its own", FILER)


def test_a_group_must_be_the_agents_folder(tree):
    tree.change(FILER, '"risks"', '"ship"')
    tree.breaks("group", FILER, "group =", 'group = "risks"')


def test_an_agent_must_be_in_a_groups_folder(tree):
    (tree.root / FILER).rename(tree.root / "agents/loose.py")
    tree.change(ROUTES, "agents.risks.filer", "agents.loose")
    tree.breaks("group", "agents/loose.py", "group =", "move it to agents/risks/")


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
    loads = "from agents.model import Prompt\nPrompt.load(a.group, a.name)\nPrompt.load('risks', 'extra')"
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
    assert [one.rule for one in tree.check()] == ["unused", "unused"]


def test_a_model_agent_must_declare_its_reply(tree):
    tree.change(SPOTTER, "reply = Risks", "")
    tree.breaks("reply", SPOTTER, "class Spotter", "set `reply`")


def test_it_must_ask_for_that_reply_even_through_a_function(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "ctx.ask(Risks), again(ctx)")
    tree.add(SPOTTER, "def again(step):\n    return step.ask(Other)")
    tree.breaks("reply", SPOTTER, "step.ask", "ask for Risks, or set `reply = Other`")


@pytest.mark.parametrize("asking", ["ctx.ask(self.reply)", "ctx.ask(reply=Alias)", "asked(ctx, Risks)"])
def test_it_may_call_that_reply_something_else(tree, asking):
    tree.change(SPOTTER, "ctx.ask(Risks)", asking)
    tree.add(SPOTTER, "Alias = Risks\ndef asked(ctx, form: type[Other]):\n    return ctx.ask(form)")
    tree.holds()


def test_a_reply_that_is_passed_on_must_be_the_declared_one(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "asked(ctx, Other)")
    tree.add(SPOTTER, "def asked(ctx, form):\n    return ctx.ask(form)")
    tree.breaks("reply", SPOTTER, "reply = Risks", "set `reply`", "neither asks for Risks")


def test_in_a_tool_loop_the_reply_belongs_to_one_of_the_tools(tree):
    tree.change(SPOTTER, "ctx.ask(Risks)", "ctx.converse(tools(Risks))")
    tree.add(SPOTTER, "from agents.tools import tool\ndef tools(form): return [tool('submit', form, print)]")
    tree.holds()
    tree.change(SPOTTER, "reply = Risks", "reply = Other")
    tree.breaks("reply", SPOTTER, "reply = Other", "set `reply`", "nor has a tool that hands it in")


@pytest.mark.parametrize("method", ["ask", "converse"])
def test_an_agent_with_no_tier_may_not_ask_even_through_a_function(tree, method):
    tree.write("agents/risks/lead.py", f"def led(ctx):\n    return ctx.{method}(form)")
    tree.change(FILER, "return []", "return lead.led(ctx)")
    tree.add(FILER, "from agents.risks import lead")
    tree.breaks("tier", "agents/risks/lead.py", 2, "give Filer a `tier`")


def test_plain_code_may_share_a_file_with_what_asks_and_call_an_ask_of_its_own(tree):
    tree.add(FILER, "def led(ctx): return ctx.ask(1)\nclass Oracle:\n    def ask(self): ...")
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


def test_an_agent_may_not_set_itself_off_by_a_subclass_of_its_kind(tree):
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


# The ledger. tests/test_guards.py has what is refused at run time.


@pytest.mark.parametrize(
    "line",
    [
        "from bot.guards import ledger_write as mine",
        "guards.ledger_write()",
        "ack(response_type='in_channel')",
    ],
)
def test_nothing_may_go_round_the_ledger(tree, line):
    tree.write("bot/slack/listener.py", f"from bot.guards import require_ledger_write\n{line}")
    tree.breaks("ledger", "bot/slack/listener.py", 2, "in a Write that is listed in bot/routes.py")
