"""Folders of past meetings, with model-written words."""

import datetime as dt

from tests.support.meeting import SPEECH, vtt


def speech(number):
    """Return the usual meeting, with an ending that no other has."""
    return [*SPEECH, ("Bo Lind", f"That was sync number {number}.")]


def folder_of(parent, count=1):
    """Write weekly meetings from 1 March 2024 on, named so that the last comes first."""
    folder = parent / "past"
    folder.mkdir(exist_ok=True)
    for n in range(count):
        day = dt.date(2024, 3, 1) + dt.timedelta(weeks=n)
        (folder / f"{999 - n} Export sync {day}.vtt").write_bytes(vtt(speech(n)))
    return folder
