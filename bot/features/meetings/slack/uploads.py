"""Reads an uploaded transcript and starts its run."""

import datetime as dt
import re
from functools import partial
from pathlib import PurePath

from agents.base import Failure, Unavailable
from agents.records.meeting import describe
from agents.records.transcript import Transcript
from bot import transcripts
from bot.engine.run import Refused
from bot.events.handlers import Handler
from bot.events.requests import Upload, deletion_key
from bot.features.meetings.deleted_files import forget_runs_of
from bot.features.meetings.layout_call import describe_layout
from bot.features.meetings.slack import offers
from bot.features.meetings.slack.files import SlackFiles
from bot.queries.same_meeting import content_of
from bot.service import AlreadySubmitted, Delivery
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal
from bot.slack.failure_notices import Request, reason_for, report_delay
from bot.slack.services import SlackServices
from bot.slack.shortcuts import ShortcutUse
from bot.slack.uploads import shared_in
from bot.transcripts.layout import Layout
from bot.transcripts.sources import Missing

CAPTIONS = {".vtt", ".srt", ".sbv"}
DOCUMENTS = {".txt", ".docx", ".md"}
EXPORTS = {*DOCUMENTS, ".pdf", ".json", ".jsonl", ".csv", ".tsv", ".rtf", ".doc", ".xml"}
# A name such as "meeting room policy" is only about meetings.
_NAMED_AS_MEETING = re.compile(r"(?i)transcript|minutes|meeting[\W\d_]*(?:notes|with|$)")


def on_shortcut(services: SlackServices, use: ShortcutUse) -> str | None:
    """Store an event for each of the message's files, or return what to tell the user if it has none."""
    services.service(use.user, use.channel).require_presence()
    if not use.message.get("files"):
        return "That message has no file. To try pasted text, use /countersign run."
    if use.message.get("user") == use.bot:
        raise Refused("I wrote that file, so it is not a transcript.")
    for upload in shared_in(use.channel, use.message):
        services.inbox.store(f"asked {use.trigger} {upload.file}", offers.asked_for(upload, use.user))
    return None


def on_file(services: SlackServices, key: str, upload: Upload) -> None:
    source = SlackFiles(services.api, services.members.users.get, partial(_layout, services, upload))
    name = ""
    try:
        name = source.name(upload.file)
        transcript = source.read(upload.file, asked=bool(upload.asked_by))
    except SlackRefusal as refusal:
        if refusal.code != "missing_scope":
            raise
        _reply(services, key, upload, b.notice("I can't open files: the app needs the files:read scope."))
    except Missing as why:
        if upload.asked_by:
            _reply(services, key, upload, b.notice(str(why)))
    except transcripts.Unreadable as why:
        if not upload.asked_by and _may_be_a_meeting(name, why):
            offers.offer(services, upload, name, source.in_huddle(upload.file))
        elif upload.asked_by or _meant_as_transcript(name, why):
            _reply(services, key, upload, b.notice(f"I can't read {name}. {why}"))
    else:
        _start(services, key, upload, name, transcript)


def _layout(services: SlackServices, upload: Upload, sample: str, file_hash: str) -> Layout | None:
    """Ask the model for a file's layout, unless the meeting must wait for someone who may spend on it."""
    if not services.service(upload.asked_by or upload.by, upload.channel).may_approve():
        return None
    try:
        return describe_layout(services.engine, sample, file_hash)
    except Unavailable:
        raise
    except Failure as failure:
        # Read as prose, it would lose its speakers for good.
        raise transcripts.Unreadable(f"I need Claude to find its layout. {failure}") from failure


def _start(services: SlackServices, key: str, upload: Upload, name: str, transcript: Transcript) -> None:
    content = content_of(transcript)
    uploaded = dt.datetime.fromtimestamp(float(upload.ts), services.members.users.get(upload.by).zone).date()
    if services.inbox.has(deletion_key(upload.file)):
        return
    service = services.service(upload.asked_by or upload.by, upload.channel)
    delivery = Delivery(
        origin=key, content=content, thread=upload.thread, file=upload.file, uploader=upload.by
    )
    try:
        service.submit_meeting(describe(transcript, name, upload.comment, uploaded), transcript, delivery)
    except AlreadySubmitted as refusal:
        _reply(services, key, upload, _duplicate_notice(services.link_to(refusal.earlier)))
    # Its deletion may have been dealt with just before the run existed.
    if services.inbox.has(deletion_key(upload.file)):
        forget_runs_of(services.engine, upload.file)


def _reply(services: SlackServices, key: str, upload: Upload, message: b.Message) -> None:
    services.reply(key, upload.channel, upload.thread, message)


def _duplicate_notice(url: str | None) -> b.Message:
    text = "I have read this transcript before"
    if url is None:
        return b.notice(f"{text}, but its thread is gone. Use /countersign forget, then upload it again.")
    link = b.paragraph(b.words(f"{text}: "), b.link(url, "open its thread"), b.words("."))
    return b.Message(f"{text}.", [b.rich(link)])


def _may_be_a_meeting(name: str, why: transcripts.Unreadable) -> bool:
    """Return whether a file that was not taken may still be a meeting, by what is in it or by its name."""
    path = PurePath(name)
    named = path.suffix.lower() in EXPORTS and _NAMED_AS_MEETING.search(path.stem)
    return isinstance(why, transcripts.MayBeAMeeting) or bool(named and not _meant_as_transcript(name, why))


def _meant_as_transcript(name: str, why: transcripts.Unreadable) -> bool:
    """Return whether an unreadable file deserves a refusal. Any other file is ignored."""
    suffix = PurePath(name).suffix.lower()
    return suffix in CAPTIONS or (suffix in DOCUMENTS and not isinstance(why, transcripts.NotATranscript))


def _on_delay(services: SlackServices, upload: Upload, cause: Unavailable) -> None:
    if upload.asked_by:
        report_delay(services, Request(upload.asked_by, upload.channel, "read that file"), cause)


def _on_give_up(services: SlackServices, key: str, upload: Upload, error: Exception) -> None:
    _reply(
        services, key, upload, b.notice(f"I couldn't read this file. {reason_for(error)} Upload it again.")
    )


HANDLER = Handler(Upload, on_file, on_delay=_on_delay, on_give_up=_on_give_up)
