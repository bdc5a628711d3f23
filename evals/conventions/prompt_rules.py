"""The rules on the files in prompts/: `prompt`, `golden`, `unused`, and `syntax` for a template."""

import ast
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import yaml
from jinja2 import Environment, TemplateSyntaxError, nodes

from evals.conventions.checkout import Checkout, Place, Violation

CASES = ".cases.yaml"


def check(checkout: Checkout, agents: Sequence[type]) -> Iterator[Violation]:
    folder = checkout.root / "prompts"
    # Listed, not probed, so that a name in the wrong case fails on every file system.
    paths = (path for path in folder.rglob("*") if path.suffix in (".md", ".yaml", ".yml") and path.is_file())
    files = {path.relative_to(folder).as_posix(): path for path in paths}
    loaded = list(_literal_loads(checkout))
    for agent in agents:
        tier, group, name = (getattr(agent, attribute, "") for attribute in ("tier", "group", "name"))
        if tier and group and name:
            stem, place = f"{group}/{name}", checkout.place_of(agent, "tier")
            loaded.append((stem, place))
            yield from _cases(agent, place, stem + CASES, files.get(stem + CASES))
    for stem, place in loaded:
        if f"{stem}.md" not in files:
            wrong = f"this loads prompts/{stem}.md, which does not exist"
            yield place.breaks("prompt", wrong, "write that prompt, or correct the group and name")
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


def _literal_loads(checkout: Checkout) -> Iterator[tuple[str, Place]]:
    for file, node in checkout.nodes_near(b"Prompt.load"):
        match node:
            case ast.Call(
                ast.Attribute(ast.Name("Prompt"), "load"), [ast.Constant(group), ast.Constant(name), *_]
            ):
                yield f"{group!s}/{name!s}", Place(file, node.lineno)


def _cases(agent: type, place: Place, name: str, path: Path | None) -> Iterator[Violation]:
    fix = f"write a list of them in prompts/{name}, as agents/prompting/golden.py describes"
    if path is None:
        yield place.breaks("golden", f"{agent.__name__} asks a model, and has no golden cases", fix)
        return
    try:
        # Only as far as the first case: YAML is slow to read, and the tests load them all.
        opening = [type(event) for event in islice(yaml.parse(path.read_bytes()), 2, 4)]
    except yaml.YAMLError:
        opening = []
    if opening != [yaml.SequenceStartEvent, yaml.MappingStartEvent]:
        yield Violation(f"prompts/{name}", 1, "golden", "it does not begin with a case", fix)


def _includes(files: dict[str, Path], used: set[str]) -> Iterator[Violation]:
    """Check what the prompts in `used` include, at any depth, and add it to `used`."""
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
