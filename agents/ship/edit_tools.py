"""Tools with which a model changes a checkout and runs commands in it."""

from contextlib import suppress
from functools import partial
from itertools import product
from typing import Never

from pydantic import BaseModel

from agents.interfaces.repository import BadPath, Checkout, CommandResult, NoSuchFile
from agents.repositories.masked_file import MaskedFile, require_no_copied_mask
from agents.repositories.material import abridged
from agents.repositories.read_tools import bad_path_as_misuse
from agents.ship.working_copy import WorkingCopy
from agents.tools import Misuse, Tool, tool

OUTPUT_SHOWN = 12_000


class WriteFile(BaseModel):
    """Create a file, with its folders, or replace all of one."""

    path: str
    text: str


class EditFile(BaseModel):
    """Replace a passage that occurs once in a file. With `old` empty, append to the file or create it."""

    path: str
    old: str
    new: str


class DeleteFile(BaseModel):
    """Delete a file."""

    path: str


class Run(BaseModel):
    """Run a command at the root. Nothing outlives it. Output over 12,000 characters loses its middle."""

    command: str


def trial_tools(checkout: WorkingCopy) -> list[Tool[Never]]:
    """Return the least with which a change can be tried. Every turn pays for each tool's description."""
    return [tool("edit_file", EditFile, partial(_edit, checkout)), tool("run", Run, partial(_run, checkout))]


def edit_tools(checkout: WorkingCopy) -> list[Tool[Never]]:
    return [
        tool("write_file", WriteFile, partial(_write, checkout)),
        tool("delete_file", DeleteFile, partial(_delete, checkout)),
        *trial_tools(checkout),
    ]


def report(ran: CommandResult, room: int = OUTPUT_SHOWN) -> str:
    """Return what a model is told of a command that it ran."""
    ending = f"It was stopped, as {ran.stopped}." if ran.stopped else f"Exit code {ran.code}."
    return f"{ending}\n{abridged(ran.output, room)}".strip()


def _write(checkout: Checkout, call: WriteFile) -> str:
    try:
        replaced = checkout.read(call.path)
    except BadPath:
        replaced = ""
    with bad_path_as_misuse():
        text = MaskedFile(replaced).rewritten(_with_endings_of(replaced, call.text))
        require_no_copied_mask(replaced, text)
        checkout.write(call.path, text)
    return f"Wrote {call.path}."


def edit(checkout: Checkout, path: str, old: str, new: str) -> None:
    """Replace a file's one passage `old`. With none, append to the file or create it. Raises Misuse."""
    with bad_path_as_misuse():
        text = checkout.read(path) if old else _text_so_far(checkout, path)
        new = _with_endings_of(text, new)
        edited = _replaced(text, old, new, path) if old else _appended(text, new)
        require_no_copied_mask(text, edited)
        checkout.write(path, edited)


def _text_so_far(checkout: Checkout, path: str) -> str:
    """Return a file's text, or nothing if it is new. A file that can't be read is not taken for a new one."""
    with suppress(NoSuchFile):
        return checkout.read(path)
    return ""


def _appended(text: str, new: str) -> str:
    return "".join(
        part if part.endswith("\n") else part + _with_endings_of(text, "\n") for part in (text, new) if part
    )


def _replaced(text: str, old: str, new: str, path: str) -> str:
    file = MaskedFile(text)
    # The model is shown the file masked, and knows the real text of what it has written itself.
    tries = product((file.shown, text), (_with_endings_of(text, old), old))
    if not (found := next(((seen, old) for seen, old in tries if old in seen), None)):
        raise Misuse(f"`old` is not in {path}. Read the file again, and copy the passage exactly.")
    seen, old = found
    if seen.find(old) != seen.rfind(old):
        raise Misuse(f"`old` is in {path} more than once. Quote more of the lines around it.")
    return file.edited(old, new) if seen == file.shown else text.replace(old, new)


def _edit(checkout: Checkout, call: EditFile) -> str:
    edit(checkout, call.path, call.old, call.new)
    return f"Edited {call.path}."


def _delete(checkout: Checkout, call: DeleteFile) -> str:
    with bad_path_as_misuse():
        checkout.delete(call.path)
    return f"Deleted {call.path}."


def _run(checkout: WorkingCopy, call: Run) -> str:
    if not call.command.strip() or "\0" in call.command:
        raise Misuse("The command is empty, or holds a NUL character.")
    note = checkout.try_to_install()
    return f"{note}\n{report(checkout.run(call.command))}".lstrip()


def _with_endings_of(file: str, text: str) -> str:
    """Give a text the line endings of a file.

    A model is not shown line endings, and must not make a diff of every line by changing them.
    """
    if 2 * file.count("\r\n") > file.count("\n"):
        return text.replace("\r\n", "\n").replace("\n", "\r\n")
    return text
