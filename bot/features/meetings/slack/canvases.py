"""Reads a canvas. One that Slack wrote of a huddle is notes, as apps can't read a huddle's transcript."""

import datetime as dt
import re
from collections.abc import Callable

from agents.records.transcript import Transcript
from bot import transcripts
from bot.slack.api import Api, Payload, SlackRefusal
from bot.slack.directory import Member
from bot.transcripts import MayBeAMeeting, NotATranscript

MIMETYPE = "application/vnd.slack-docs"
_OUT_OF_REACH = {
    "missing_scope": "It is a canvas, and the app needs the canvases:read scope. Add that and reinstall it.",
    "access_denied": "Slack does not let me open that canvas. Copy its text into a file, and upload that.",
}
_MENTION = re.compile(r"!\[\]\(@([UW]\w+)\)|<@([UW]\w+)(?:\|[^<>]{0,80})?>")

MemberOf = Callable[[str], Member]


def read(api: Api, file: Payload, asked: bool, member: MemberOf) -> Transcript:
    """Return a canvas's words. People may still be writing it, so it is never taken unasked."""
    of_huddle = file.get("is_huddle_canvas")
    if of_huddle and not asked:
        raise MayBeAMeeting
    transcript = transcripts.read(_markdown(api, file["id"], member).encode(), asked)
    if not asked:
        raise MayBeAMeeting
    if not of_huddle:
        return transcript
    # Its heading is only Slack's markup for a date and a channel.
    known = {"notes": True, "title": None, "date": _day_held(file, member) or transcript.date}
    return Transcript(**dict(transcript) | known)


def _markdown(api: Api, canvas: str, member: MemberOf) -> str:
    """Return a canvas's text, with names in place of mentions."""
    try:
        content: str = api.call("canvases.getContent", canvas_id=canvas)["content"]
    except SlackRefusal as refusal:
        if refusal.code in _OUT_OF_REACH:
            raise NotATranscript(_OUT_OF_REACH[refusal.code]) from None
        raise
    return _MENTION.sub(lambda found: next(iter(member(found[1] or found[2]).names), "someone"), content)


def _day_held(file: Payload, member: MemberOf) -> dt.date | None:
    start, people = file.get("huddle_date_start"), file.get("huddle_participant_ids")
    return dt.datetime.fromtimestamp(start, member(people[0]).zone).date() if start and people else None
