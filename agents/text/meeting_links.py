"""Tells which Zoom or Google Meet meeting an id, a code or a join link names."""

import re
from typing import Literal, NamedTuple

_ZOOM = re.compile(
    r"(?:(?:https?://)?(?:[\w-]+\.)*zoom\.(?:us|com)/(?:[jsw]|wc(?:/join)?|meeting)/)?(\d{9,11})(?:[/?#].*)?"
)
_MEET = re.compile(r"(?:(?:https?://)?meet\.google\.com/)?([a-z]{3})-([a-z]{4})-([a-z]{3})(?:[/?#].*)?")


class Room(NamedTuple):
    """Where a meeting is held. Every meeting of a recurring series has the same one."""

    service: Literal["Zoom", "Google Meet"]
    id: str
    """Zoom's meeting id in digits alone, or Meet's code, such as abc-defg-hij."""

    def __str__(self) -> str:
        return f"{self.service} meeting {self.id}"


def room_in(pasted: str) -> Room | None:
    """Return the room that this id, code or join link names. A recording's link names none."""
    text = "".join(pasted.lower().split())
    if zoom := _ZOOM.fullmatch(re.sub(r"(?<=\d)-(?=\d)", "", text)):
        return Room("Zoom", zoom[1])
    if meet := _MEET.fullmatch(text):
        return Room("Google Meet", "-".join(meet.groups()))
    return None
