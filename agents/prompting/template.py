"""A prompt is a Jinja template in two parts: the brief, a line `<!-- material -->`, and the material."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Mapping, MutableMapping
from importlib import resources
from typing import Any, Self

from jinja2 import BaseLoader, Environment, StrictUndefined, Template, TemplateRuntimeError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

DIVIDER = re.compile(r"^[ \t]*<!-- material -->[ \t\r]*$", re.MULTILINE)
MOST_CHARACTERS = 20_000_000
"""The most characters in a filled-in prompt: several times what any model can read."""
MOST_SECONDS = 5

Read = Callable[[str], str]
"""A function that returns the text at a path such as `review/reviewer.md`."""

_last_loaded: dict[tuple[str, str], "Prompt"] = {}


def packaged(path: str) -> str:
    return resources.files("prompts").joinpath(path).read_text("utf-8-sig")


class Prompt:
    includes: dict[str, str]
    """The text of each file that it includes, by path."""
    variables: frozenset[str]
    fields: frozenset[str]
    """What it reads of its variables: `path`, for `file.path`."""
    hash: str
    """A hash that changes with the source, or with any file that it includes."""

    @classmethod
    def load(cls, group: str, name: str, read: Read = packaged) -> Self:
        """Load an agent's prompt.

        Compiling takes longer than the rest of a step, so it is done again only if a text has changed.
        """
        source, last = read(f"{group}/{name}.md"), _last_loaded.get((group, name))
        if (
            isinstance(last, cls)
            and last.source == source
            and all(read(path) == text for path, text in last.includes.items())
        ):
            return last
        prompt = _last_loaded[group, name] = cls(source, read)
        return prompt

    def __init__(self, source: str, read: Read = packaged) -> None:
        # Split first and render after, so that nothing said in a meeting can move the divider.
        parts = DIVIDER.split(source)
        if len(parts) != 2:
            raise ValueError(f"A prompt needs one line `<!-- material -->`, and this has {len(parts) - 1}.")
        self.source, self.includes = source, {}
        # A project's own template is tried out before anyone has approved it.
        jinja = ImmutableSandboxedEnvironment(
            loader=_Includes(self.includes),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            autoescape=False,
        )
        trees = [jinja.parse(source)]
        for tree in trees:
            for path in filter(None, meta.find_referenced_templates(tree)):
                if path not in self.includes:
                    self.includes[path] = read(path)
                    trees.append(jinja.parse(self.includes[path]))
        self._brief, self._material = (_stoppable(jinja, part) for part in parts)
        self.variables = frozenset().union(*map(meta.find_undeclared_variables, trees))
        self.fields = frozenset(
            one.attr for tree in trees for one in tree.find_all(nodes.Getattr) if one.node != _LOOP
        )
        self.hash = hashlib.sha256(json.dumps([source, *self.includes.values()]).encode()).hexdigest()

    def render(self, material: Mapping[str, object]) -> tuple[str, str]:
        """Return the system brief and the user message. Raises TemplateError if it can't be filled in."""
        return _filled(self._brief, material), _filled(self._material, material)


_LOOP = nodes.Name("loop", "load")


class _Includes(BaseLoader):
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts

    def load(
        self, environment: Environment, name: str, globals: MutableMapping[str, Any] | None = None
    ) -> Template:
        return _stoppable(environment, self._texts[name])


def _stoppable(jinja: Environment, text: str) -> Template:
    """Compile a template whose loops yield on every turn, so that `_filled` can check the time."""
    tree = jinja.parse(text)
    for loop in list(tree.find_all(nodes.For)):
        loop.body.insert(0, nodes.Output([nodes.TemplateData("")], lineno=loop.lineno))
    tree.set_environment(jinja)
    return jinja.from_string(tree)


def _filled(template: Template, material: Mapping[str, object]) -> str:
    pieces, size, deadline = [], 0, time.thread_time() + MOST_SECONDS
    try:
        for piece in template.generate(material):
            pieces.append(piece)
            size += len(piece)
            if size > MOST_CHARACTERS or time.thread_time() > deadline:
                raise TemplateRuntimeError("its loops go on for too long")
    except (TypeError, ValueError, AttributeError) as error:
        raise TemplateRuntimeError(str(error)) from error
    return "".join(pieces).strip()
