"""A prompt is a Jinja template in two parts: the brief, a line `<!-- material -->`, and the material."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from importlib import resources
from typing import Self

from jinja2 import FunctionLoader, StrictUndefined, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

DIVIDER = re.compile(r"^[ \t]*<!-- material -->[ \t\r]*$", re.MULTILINE)

Read = Callable[[str], str]
"""Gives the text at a path such as `review/reviewer.md`."""

_last_loaded: dict[tuple[str, str], "Prompt"] = {}


def packaged(path: str) -> str:
    return resources.files("prompts").joinpath(path).read_text("utf-8-sig")


class Prompt:
    includes: dict[str, str]
    """The text of each file that it includes, by path."""
    variables: frozenset[str]
    hash: str
    """Changes with the source, or with any file that it includes."""

    @classmethod
    def load(cls, group: str, name: str, read: Read = packaged) -> Self:
        """Compiling takes longer than the rest of a step, so it is done again only if a text has changed."""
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
            loader=FunctionLoader(self.includes.get),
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
        self._brief, self._material = map(jinja.from_string, parts)
        self.variables = frozenset().union(*map(meta.find_undeclared_variables, trees))
        self.hash = hashlib.sha256(json.dumps([source, *self.includes.values()]).encode()).hexdigest()

    def render(self, material: Mapping[str, object]) -> tuple[str, str]:
        """The system brief and the user message."""
        return self._brief.render(material).strip(), self._material.render(material).strip()
