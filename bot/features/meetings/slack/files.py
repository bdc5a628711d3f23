"""The files that people upload to Slack, as a source of transcripts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from agents.records.transcript import Transcript
from bot import transcripts
from bot.slack.api import Api, Payload, SlackRefusal
from bot.transcripts import NotATranscript
from bot.transcripts.sources import Missing

CANVAS = "application/vnd.slack-docs"


class SlackFiles:
    """A `TranscriptSource` whose references are file ids. It caches, so make a new one for each event."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._info = cache(self._ask_for_info)

    def name(self, reference: str) -> str:
        return str(self._info(reference).get("name") or "")

    def read(self, reference: str, asked: bool) -> Transcript:
        file = self._info(reference)
        url = file.get("url_private_download") or file.get("url_private") or ""
        if file.get("mimetype", "").startswith(("image/", "audio/", "video/")):
            raise NotATranscript("It is a picture or a recording. Upload the transcript itself.")
        if file.get("mimetype") == CANVAS:
            raise NotATranscript(
                "It is a canvas, and I read only files. If it holds what people said, save that as a .txt "
                "file and upload it. Slack does not let apps read a huddle's transcript."
            )
        if not self._api.hosts(url):
            raise NotATranscript("It is kept outside Slack. Download it, and upload that copy.")
        with _missing_if_deleted():
            return transcripts.read(self._api.download(url, transcripts.MAX_BYTES), asked)

    def _ask_for_info(self, reference: str) -> Payload:
        with _missing_if_deleted():
            file: Payload = self._api.call("files.info", file=reference)["file"]
        return file


@contextmanager
def _missing_if_deleted() -> Iterator[None]:
    try:
        yield
    except SlackRefusal as refusal:
        if refusal.code not in ("file_not_found", "file_deleted"):
            raise
        raise Missing("Slack no longer has that file. Upload it again.") from None
