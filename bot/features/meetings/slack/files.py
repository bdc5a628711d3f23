"""The files that people upload to Slack, as a source of transcripts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from agents.records.transcript import Transcript
from bot import transcripts
from bot.features.meetings.slack import canvases
from bot.slack.api import Api, Payload, SlackRefusal
from bot.slack.directory import Member
from bot.transcripts import NotATranscript
from bot.transcripts.sources import Missing

HUDDLE_TRANSCRIPT = "application/vnd.slack-huddle-transcript"


class SlackFiles:
    """A `TranscriptSource` whose references are file ids. It caches, so make a new one for each event."""

    def __init__(
        self, api: Api, member: canvases.MemberOf = Member, describe: transcripts.Describe | None = None
    ) -> None:
        self._api, self._member, self._describe = api, member, describe
        self._info = cache(self._ask_for_info)

    def name(self, reference: str) -> str:
        file = self._info(reference)
        return "Huddle notes" if file.get("is_huddle_canvas") else str(file.get("name") or "")

    def in_huddle(self, reference: str) -> list[str]:
        """Return who was in the huddle, if the file is a huddle's notes."""
        return list(self._info(reference).get("huddle_participant_ids") or ())

    def read(self, reference: str, asked: bool) -> Transcript:
        file = self._info(reference)
        url = file.get("url_private_download") or file.get("url_private") or ""
        if file.get("mimetype", "").startswith(("image/", "audio/", "video/")):
            raise NotATranscript("It is a picture or a recording. Upload the transcript itself.")
        if file.get("mimetype") == HUDDLE_TRANSCRIPT:
            raise NotATranscript(
                "Slack keeps a huddle's transcript from apps. Copy it into a file, and upload that."
            )
        if file.get("mimetype") == canvases.MIMETYPE:
            with _missing_if_deleted():
                return canvases.read(self._api, file, asked, self._member)
        if not self._api.hosts(url):
            raise NotATranscript("It is kept outside Slack. Download it, and upload that copy.")
        with _missing_if_deleted():
            return transcripts.read(self._api.download(url, transcripts.MAX_BYTES), asked, self._describe)

    def _ask_for_info(self, reference: str) -> Payload:
        with _missing_if_deleted():
            file: Payload = self._api.call("files.info", file=reference)["file"]
        return file


@contextmanager
def _missing_if_deleted() -> Iterator[None]:
    try:
        yield
    except SlackRefusal as refusal:
        if refusal.code not in ("file_not_found", "file_deleted", "canvas_not_found"):
            raise
        raise Missing("Slack no longer has that file. Upload it again.") from None
