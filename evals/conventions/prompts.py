"""Each prompt that is loaded exists, with its includes and golden cases, and no file in prompts/ is idle."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import yaml
from jinja2 import Environment, TemplateSyntaxError, nodes

from evals.conventions.code import Code
from evals.conventions.references import calls_to
from evals.conventions.roster import Agent
from evals.conventions.scopes import Site
from evals.conventions.violation import Violation

CASES = ".cases.yaml"


def check(code: Code, agents: Sequence[Agent], folder: Path) -> Iterator[Violation]:
    # Listed, not probed, so that a name in the wrong case fails on every file system.
    paths = (path for path in folder.rglob("*") if path.suffix in (".md", ".yaml", ".yml") and path.is_file())
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    loaded = list(_literal_loads(code))
    for agent in agents:
        if agent.tier and agent.group and agent.name:
            loaded.append((stem := f"{agent.group}/{agent.name}", agent.tier))
            yield from _cases(agent, agent.tier, stem + CASES, files.get(stem + CASES))
    for stem, site in loaded:
        if f"{stem}.md" not in files:
            wrong = f"this loads prompts/{stem}.md, which does not exist"
            yield site.breaks("prompt", wrong, "write that prompt, or correct the group and name")
    used = {stem + ending for stem, _ in loaded for ending in (".md", CASES)}
    yield from _includes(files, used)
    for name in files.keys() - used:
        if name.endswith(".md"):
            wrong, fix = "no agent loads it, and no prompt in use includes it", "<group>/<name>.md"
        else:
            wrong, fix = "it is not the golden cases of any prompt in use", f"<group>/<name>{CASES}"
        yield Violation(
            f"prompts/{name}", 1, "unused", wrong, f"delete it, or name it {fix} after a model agent"
        )


def _literal_loads(code: Code) -> Iterator[tuple[str, Site]]:
    for call in calls_to(code, "agents.model.prompt.Prompt.load"):
        for group in code.constants(call.argument(0, "group")):
            for name in code.constants(call.argument(1, "name")):
                yield f"{group}/{name}", call


def _cases(agent: Agent, tier: Site, name: str, path: Path | None) -> Iterator[Violation]:
    fix = f"write a list of them in prompts/{name}, as agents/golden.py describes"
    if path is None:
        yield tier.breaks("golden", f"{agent.cls.name} asks a model, and has no golden cases", fix)
        return
    try:
        # Only as far as the first case: YAML is slow to read, and the tests load them all.
        opening = [type(event) for event in islice(yaml.parse(path.read_bytes()), 2, 4)]
    except yaml.YAMLError:
        opening = []
    if opening != [yaml.SequenceStartEvent, yaml.MappingStartEvent]:
        yield Violation(f"prompts/{name}", 1, "golden", "it does not begin with a case", fix)


def _includes(files: dict[str, Path], used: set[str]) -> Iterator[Violation]:
    """Adds to `used` whatever is included."""
    jinja = Environment()
    waiting = [name for name in used if name.endswith(".md") and name in files]
    while waiting:
        file = f"prompts/{(name := waiting.pop())}"
        try:
            tree = jinja.parse(files[name].read_text("utf-8-sig"))
        except (TemplateSyntaxError, UnicodeDecodeError) as error:
            wrong = f"it doesn't parse ({str(getattr(error, 'message', error)).rstrip('.')})"
            yield Violation(
                file, getattr(error, "lineno", 1), "syntax", wrong, "make it valid Jinja, in UTF-8"
            )
            continue
        for node in tree.find_all((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)):
            other = getattr(getattr(node, "template", None), "value", None)
            if other not in files:
                what = f"prompts/{other}, which does not exist" if other else "a file that it does not name"
                fix = 'give the path of a file in quotes, from prompts/: "<group>/<name>.md"'
                yield Violation(file, node.lineno, "prompt", f"it includes {what}", fix)
            elif other not in used:
                used.add(other)
                waiting.append(other)
