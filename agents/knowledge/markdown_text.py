"""Converts plain text to Markdown in which nothing is live, and back again without loss."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

# An underscore inside a word marks nothing up, and file names are full of them.
_MARKUP = r"[\\`*\[\]<>&|~$#@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=//|[a-z+][\w+-]*:)|(?<=www)\."
_UNSEEN = r"[^\S ]|(?<!\S) | (?!\S)|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
_SPECIAL = re.compile(f"({_UNSEEN})|{_MARKUP}", re.IGNORECASE)
_LISTS = ("bullet_list", "ordered_list")


def line(text: str) -> str:
    escaped = _SPECIAL.sub(lambda found: f"&#{ord(found[1])};" if found[1] else f"\\{found[0]}", text)
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)


def paragraphs(text: str) -> str:
    # Of the ways to break a line, only this one outlasts rewrapping and the trimming of spaces.
    return "\n\n".join(
        "<br>".join(map(line, re.split(r"(?<=\S)\n(?=\S)", paragraph)))
        for paragraph in re.split(r"(?<=\S)\n\n(?=\S)", text)
    )


def bullets(points: Sequence[str]) -> str:
    return "\n".join(f"- {line(point)}".rstrip() for point in points)


@dataclass
class Section:
    level: int
    """The heading's level, or 0 for whatever comes before the first heading."""
    heading: str
    start: int = 0
    """Its first line, counted from 0."""
    end: int = 0
    """The line after its last, once a reader has settled which subsections are part of it."""
    blocks: list[Node] = field(default_factory=list)

    @property
    def text(self) -> str:
        return _joined(self.blocks, "\n\n")

    @property
    def points(self) -> tuple[str, ...]:
        """Its list items. A paragraph among them counts as one."""
        items = (item for one in self.blocks for item in (one.children if one.type in _LISTS else [one]))
        return tuple(map(_plain, items))

    def reads(self, source: str) -> bool:
        """Return whether it holds just this, with no escape in it."""
        return [" ".join(part.content.split()) for one in self.blocks for part in one.children] == [source]


def sections(markdown: str) -> list[Section]:
    # Left apart, an entity still has its number, even where Markdown would show no such character.
    tokens = MarkdownIt("commonmark").disable("text_join").parse(markdown)
    found = [Section(0, "")]
    for block in Node(tokens).children:
        if block.type == "heading":
            found.append(Section(int(block.tag[1]), _plain(block), block.map[0] if block.map else 0))
        elif not (block.type == "hr" or (block.type == "html_block" and not _plain(block))):
            found[-1].blocks.append(block)
    return found


def _joined(nodes: Sequence[Node], between: str) -> str:
    return between.join(map(_plain, nodes))


def _plain(node: Node) -> str:
    """Return what a reader sees.

    Emphasis that a person added is dropped; code and a link's address are kept.
    """
    match node.type:
        case "text_special" if number := re.fullmatch(r"&#(\d{1,3});", node.markup):
            return chr(int(number[1]))
        case "text" | "text_special":
            return node.content
        case "html_inline" | "html_block":
            return re.sub(r"(?i)<br ?/?>", "\n", re.sub(r"(?s)<!--.*?-->", "", node.content).strip())
        case "fence" | "code_block":
            return node.content.strip()
        case "code_inline":
            return f"`{node.content}`"
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "link" if node.markup != "autolink":
            return f"{_joined(node.children, '')} ({node.attrs['href']})"
        case "bullet_list" | "ordered_list":
            return "\n".join(_marked(node))
    return _joined(node.children, "\n" if node.type in ("list_item", "blockquote") else "")


def _marked(items: Node) -> Iterator[str]:
    for number, item in enumerate(items.children, 1):
        yield f"{'-' if items.type == 'bullet_list' else f'{number}.'} {_plain(item)}"
