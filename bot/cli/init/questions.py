"""Asks questions on the terminal. Ctrl-C raises KeyboardInterrupt, and Ctrl-D raises EOFError."""

import shutil
import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from prompt_toolkit import PromptSession, choice, print_formatted_text, prompt
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import FormattedText

from bot.text import printable

T = TypeVar("T")


def heading(words: str) -> None:
    print_formatted_text(FormattedText([("bold", f"\n{printable(words)}")]))


def tell(words: str) -> None:
    """Print each line, wrapped between words so that an address stays whole."""
    width = min(shutil.get_terminal_size().columns, 100)
    for line in words.splitlines():
        print(textwrap.fill(printable(line), width, break_long_words=False, break_on_hyphens=False))


def text(question: str, default: str = "", *, secret: bool = False) -> str:
    return prompt(f"{question}: ", default=default, is_password=secret).strip()


def valid_text(question: str, is_valid: Callable[[str], object], otherwise: str, default: str = "") -> str:
    while not is_valid(answer := text(question, default)):
        tell(otherwise)
    return answer


def confirm(question: str, default: bool = False) -> bool:
    answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
    hint = "[Y/n]" if default else "[y/N]"
    answer = valid_text(f"{question} {hint}", lambda typed: typed.lower() in answers, "Type y or n.")
    return answers[answer.lower()]


def one_of(question: str, options: Mapping[str, T]) -> T:
    """Offer a few options, of which the first is the default."""
    return options[choice(question, options=[(label, printable(label)) for label in options])]


def by_name(question: str, about: Mapping[str, str]) -> str | None:
    """Offer any number of names, narrowed by typing. Return None for an empty answer.

    Only a whole name is accepted, as part of one could match another than the one that was meant.
    """
    names = {_plain(name): name for name in about}
    session: PromptSession[str] = PromptSession(f"{question}: ", completer=_Matches(about))
    typed = ""
    while typed := session.prompt(default=typed, pre_run=session.default_buffer.start_completion).strip():
        if name := names.get(_plain(typed)):
            return name
        tell("Pick one from the list with Tab, or leave it empty.")
    return None


def several_by_name(noun: str, about: Mapping[str, str]) -> list[str]:
    """Ask for one name after another, until an empty answer."""
    left, chosen = dict(about), list[str]()
    while left and (name := by_name(f"Another {noun} (Enter if none)" if chosen else noun.title(), left)):
        chosen.append(name)
        del left[name]
    return chosen


def _plain(name: str) -> str:
    return printable(name).strip().lstrip("#@").casefold()


class _Matches(Completer):
    """Lists the names that hold what was typed, or whose descriptions do."""

    def __init__(self, about: Mapping[str, str]) -> None:
        self._about = about

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = _plain(document.text)
        for name in sorted(self._about, key=lambda name: (not _plain(name).startswith(typed), _plain(name))):
            if typed in f"{name} {self._about[name]}".casefold():
                about = printable(self._about[name])
                yield Completion(printable(name), -document.cursor_position, display_meta=about)
