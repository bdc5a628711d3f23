"""What must hold when any bytes at all are read as a transcript, for the fuzzer and the property tests."""

import math
import re

from agents.records.transcript import Transcript
from bot.transcripts import Unreadable, read

UNSHOWABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")

# fmt: off
FRAGMENTS = [
    "\n", "\n\n", "\r", "\t", "   ", ": ", "：", "**", "# ", "- ", "> ", "```", "---", '"', "(", ")",
    "[", "]", "。", "？！」", "…", "\0", "\x1b[0m", "\u202e", "\x9b", "\u2028", "İ", "ſ", "٣", "²", "0:00",
    "23:59:59", "-1:-1", "0:99:99.999", " --> ", "00:09.000 --> 00:01.000\n", "WEBVTT", "NOTE ",
    "<v Ana>", "<v >", "</v>", "&amp;", "&#10;", "&#x202e;", "&#xd800;", "\\u202e", "\\ud800", "\\n",
    "null", "1e999", "Summary\n", "Transcript\n", "Attendees\n", "Notes by Gemini\n",
    "Date: 31 Feb 2026\n", "Title: ", "Unknown", " to Everyone", "(Direct Message)",
    " started transcription\n", 'Replying to "', "Reacted to ",
]
# fmt: on


def check_invariants(data, asked):
    try:
        transcript = read(data, asked)
    except Unreadable as refusal:
        assert 0 < len(str(refusal)) < 200 and not UNSHOWABLE.search(str(refusal))
        return
    assert transcript.lines
    assert transcript.title is None or is_one_line(transcript.title, 200), transcript.title
    for n, line in enumerate(transcript.lines, 1):
        assert line.n == n
        assert is_one_line(line.text, 400), line
        assert line.speaker is None or is_one_line(line.speaker, 200), line
        times = [time for time in (line.start, line.end) if time is not None]
        assert all(0 <= time < math.inf for time in times) and times == sorted(times), line
    assert Transcript.model_validate_json(transcript.model_dump_json()) == transcript


def is_one_line(text, limit):
    return 0 < len(text) <= limit and text == text.strip() and not UNSHOWABLE.search(text)
