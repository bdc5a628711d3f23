"""Measures what tells people's turns from a document's labels."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from bot.transcripts import names, talk
from bot.transcripts.text import count_words, ends_sentence
from bot.transcripts.turns import Turn

_LONGEST_TURN = 600  # Seconds.


def share(test: Callable[[str], bool], turns: Sequence[Turn]) -> float:
    return sum(test(turn.text[:300]) for turn in turns) / len(turns)


def is_recorded(turns: Sequence[Turn]) -> bool:
    """Return whether turns follow each other in time as closely as speech does, and have words in them."""
    starts = [turn.start for turn in turns if turn.start is not None]
    gaps = [later - start for start, later in pairwise(starts)]
    close = sum(0 <= gap <= _LONGEST_TURN for gap in gaps) >= max(len(turns) * 0.7 - 1, 1)
    spoken = sum(map(sounds_spoken, turns)) >= len(turns) * 0.3
    wordy = sum(count_words(turn.text[:100]) > 2 and not re.search(r"\d", turn.text) for turn in turns)
    return close and sum(map(bool, gaps)) >= len(gaps) / 4 > 0 and (spoken or wordy >= len(turns) * 0.6)


def is_timetable(turns: Sequence[Turn]) -> bool:
    """Return whether the times are all round, as a programme's are, and nobody answers."""
    starts = {turn.start for turn in turns if turn.start is not None}
    return (
        len(starts) > 3
        and all(start % 15 == 0 for start in starts)
        and not share(talk.is_reply, turns)
        and comes_back(turns) < len(turns) / 4
    )


def is_technical(text: str) -> bool:
    """Return whether a text has signs that nobody speaks, as code, addresses and versions do."""
    return bool(re.search(r"[=<>{}]|\$\D|\(\)|[a-z][_.][a-z]{2}|\d\.\d{1,3}\.\d", text))


def is_faq(turns: Sequence[Turn]) -> bool:
    """Return whether one word, such as "Frage", labels only questions, and another only their answers."""
    questions, answers = turns[::2], turns[1::2]
    labels = [{turn.speaker or "" for turn in side} for side in (questions, answers)]
    return (
        len(questions) > 1
        and all(len(side) == 1 and " " not in min(side) for side in labels)
        and all(turn.start is None and talk.asks(turn.text) for turn in questions)
        and not any(talk.asks(turn.text) for turn in answers)
    )


def comes_back(turns: Sequence[Turn]) -> int:
    """Count the times that someone speaks again after someone else."""
    speakers = [turn.speaker for turn in turns if turn.speaker]
    return len(list(groupby(speakers))) - len(set(speakers))


def sounds_spoken(turn: Turn) -> bool:
    return ends_sentence(turn.text) or talk.is_talk(turn.text[:300])


def mostly_things(turns: Sequence[Turn]) -> bool:
    named = [turn.speaker for turn in turns if turn.speaker]
    lettered = {"A", "B"} <= set(named)
    return sum(map(names.is_thing, named)) > len(named) * 0.6 and not lettered


def is_form(turns: Sequence[Turn]) -> bool:
    """Return whether the labels are a form's fields, such as `Binary compatible: Yes`."""
    answers = sum(bool(re.search(r"(?:^|: )(?:Yes|No)(?:\.|$)", turn.text[:100])) for turn in turns)
    return answers > len(turns) * 0.7 and not any(talk.asks(turn.text) for turn in turns)


def is_sentence(turn: Turn) -> bool:
    text = turn.text.strip()
    return ends_sentence(text) and not text[0].islower()
