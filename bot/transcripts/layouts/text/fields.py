"""Recognises notes whose labels are topics or a form's fields, and not speakers, in any language."""

from collections import Counter

from bot.transcripts import markup, names
from bot.transcripts.layouts.text.habits import Habits


def are_all(habits: Habits) -> bool:
    """Return whether the labels name things. Then few of the entries answer anybody."""
    if habits.timed or sum(map(habits.answers, habits.heads.values())) >= len(habits.heads) / 3:
        return False
    return _are_topics(habits) or _are_a_form(habits)


def _are_topics(habits: Habits) -> bool:
    """Return whether no label comes back, and some are plainly no names."""
    things = sum(map(names.is_thing, habits.speakers))
    return len(habits.speakers) == len(habits.heads) and things >= len(habits.heads) / 5


def _are_a_form(habits: Habits) -> bool:
    """Return whether most blocks of rows have the same labels in the same order, below their first row."""
    blocks: list[list[str]] = []
    for row in habits.rows:
        if row.apart or not blocks:
            blocks.append([])
        elif label := names.split_label(markup.plain(row.text[:200])):
            blocks[-1].append(label[0])
    forms = Counter(tuple(block) for block in blocks if len(set(block)) == len(block) > 1)
    labels, count = max(forms.items(), key=lambda form: form[1], default=((), 0))
    filled_in = sum(habits.speakers[label.casefold()] for label in labels)
    # People are named in other places too: among those who came, or by each other.
    text = " ".join(row.text for row in habits.rows)
    people = any(names.is_numbered(label) or text.count(label) > count + 1 for label in labels[:8])
    return (
        count > 1
        and not people
        and len(labels) < 8
        and len(habits.heads) / 2 <= filled_in <= count * len(labels) + 1
    )
