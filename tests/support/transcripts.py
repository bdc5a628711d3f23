"""One made-up meeting, written the way each tool writes it."""

import io
import json
import zipfile

import docx

from bot.transcripts import MayBeAMeeting, NotATranscript, read

ANA, BO = "Ana Ruiz", "Bo Lind"
MEETING = [
    (ANA, "We need an audit log that nobody can edit."),
    (BO, "Yes, I’ll draft the P&L schema by Friday."),
    (ANA, "How long do we keep it?"),
    (BO, "We keep it for 90 days."),
]
GUID = "11111111-2222-3333-4444-555555555555"


def said(source, asked=False):
    data = source.encode() if isinstance(source, str) else source
    return [(line.speaker, line.text) for line in read(data, asked).lines]


def verdict(source):
    try:
        said(source)
    except MayBeAMeeting:
        return "offered"
    except NotATranscript:
        return "left alone"
    return "taken"


def word_file(paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def archive(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in parts.items():
            packed.writestr(name, content)
    return file.getvalue()


def _entries(template, meeting):
    """Each turn lasts three seconds, and one starts every ten."""
    for n, (name, text) in enumerate(meeting, 1):
        h, m, s = n // 360, n // 6 % 60, n % 6 * 10
        times = {"at": f"{h:02}:{m:02}:{s:02}", "to": f"{h:02}:{m:02}:{s + 3:02}"}
        short = f"{h}:{m:02}:{s:02}" if h else f"{m}:{s:02}"
        unpadded = f"{h}:{m}:{s}.0 --> {h}:{m}:{s + 3}.0"
        yield template.format(n=n, name=name, text=text, guid=GUID, short=short, unpadded=unpadded, **times)


def _text(template, head="", foot=""):
    return lambda meeting: head + "".join(_entries(template, meeting)) + foot


def _whisper(meeting):
    segments = [
        {"start": n * 10.0, "end": n * 10.0 + 3, "text": f" {text}", "speaker": name}
        for n, (name, text) in enumerate(meeting, 1)
    ]
    whole = "".join(segment["text"] for segment in segments)
    return json.dumps({"text": whole, "segments": segments, "language": "en"})


def _fireflies(meeting):
    sentences = [
        {"sentence": text, "startTime": start, "speaker_name": name, "speaker_id": 0}
        for (name, text), start in zip(meeting, _entries("{short}", meeting), strict=True)
    ]
    return json.dumps(sentences, indent=1, ensure_ascii=False)


LAYOUTS = {
    "zoom vtt": _text("{n}\n{at}.000 --> {to}.000\n{name}: {text}\n\n", "WEBVTT\n\n"),
    "zoom captions": _text("[{name}] {at}\n{text}\n\n"),
    "zoom cloud chat": _text("{at}\t{name}:\t{text}\n"),
    "zoom saved chat": _text("{at}\t From {name} : {text}\n"),
    "zoom later chat": _text("{at} From {name} to Everyone:\n\t{text}\n"),
    "old teams vtt": _text("{unpadded}\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"),
    "new teams vtt": _text("{guid}/{n}-0\n{at}.000 --> {to}.000\n<v {name}>{text}</v>\n\n", "WEBVTT\n\n"),
    "old teams text": _text("{unpadded}\n{name}\n{text}\n"),
    "new teams text": _text(
        "{name}   {short}\n{text}\n \n",
        "Weekly sync-20260105_100000-Meeting Recording\nJanuary 5, 2026, 10:00AM\n31m 8s\n\n"
        "Ana Ruiz started transcription\n\n",
        "Ana Ruiz stopped transcription\n",
    ),
    "meet": _text(
        "{name}: {text}\n",
        "Sync: billing – 2026/01/05 10:00 CET – Transcript\nAttendees\n"
        "Ana Ruiz, Ana Ruiz's Presentation, Bo Lind, Acme Notetaker\nTranscript\n",
        "Meeting ended after 00:06:10 👋\n"
        "This editable transcript was computer generated and might contain errors.\n",
    ),
    "gemini": _text(
        "**{name}:** {text}  \n",
        "# 📝 Notes\nJan 5, 2026\n## Weekly sync\n### Summary\nThe team chose Kafka.\n### Details\n"
        "* **Queue choice**: Kafka won ([00:00:00](#00:00:00)).\n### Suggested next steps\n"
        "- [ ] \\[Bo\\] Install Kafka.\n\n00:00:00\n",
        "### Transcription ended after 00:06:10\n",
    ),
    "meet chat": _text("{at}.000,{to}.000\n{name}: {text}\n\n"),
    "meet captions": _text("{at}.000 --> {to}.000\n({name})\n{text}\n\n", "WEBVTT\n\n"),
    "otter": _text("{name}  {short}  \n{text}\n\n", foot="Transcribed by https://otter.ai\n"),
    "webex": _text('{n} "{name}" (1234567890)\n{at}.000 --> {to}.000\n{text}\n\n', "WEBVTT\n\n"),
    "fireflies json": _fireflies,
    "fireflies csv": _text(
        '"{text}",{at},{to},"{name}",0\n', "sentence,startTime,endTime,speaker_name,speaker_id\n"
    ),
    "whisper srt": _text("{n}\n{at},000 --> {to},000\n[{name}]: {text}\n\n"),
    "whisper json": _whisper,
    "plain": _text("{name}: {text}\n"),
    "plain with times": _text("**{name}** {short} {text}\n\n"),
}
