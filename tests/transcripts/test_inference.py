"""No reader knows any of these layouts. Each is tried with several meetings, headers and footers."""

import pytest

from bot.transcripts import read
from tests.support.transcripts import verdict

MEETINGS = {
    "english": [
        ("Cy Oduya", "Welcome to the billing review."),
        ("Ana Ruiz", "One thing: the export has to finish in a minute."),
        ("Bo Lind", "Can we meet at 10:30 - or is that too early?"),
        ("Ana Ruiz", "Yes."),
        ("Room 403", "We can't hear you (the line is bad)."),
        ("Bo Lind", "I'll draft the schema by Friday."),
        ("Ana Ruiz", "Bo Lind has the last word."),
    ],
    "polish": [
        ("Łucja", "Strona zwrotów ładuje się zbyt długo."),
        ("Paweł", "Sprawdzę to do piątku."),
        ("Łucja", "Kto powie o tym obsłudze?"),
        ("Paweł", "Wyślę im wiadomość jeszcze dziś."),
    ],
    "japanese": [
        ("森川", "返金ページが遅いので直しましょう。"),
        ("高瀬", "木曜日までに調べます。"),
        ("森川", "サポートには誰が伝えますか？"),
        ("高瀬", "私が今日連絡します。"),
    ],
    "unpunctuated": [
        ("Speaker 1", "So we need an audit log"),
        ("Speaker 2", "Yeah"),
        ("Speaker 1", "Who takes the schema"),
        ("Speaker 2", "I can do it by friday"),
        ("Speaker 1", "Yeah"),
    ],
}
# fmt: off
TIMED = [
    "[{hms}] {name}: {text}", "({ms}) {name}: {text}", "{name} [{hms}]: {text}",
    "{name} ({ms}):\n{text}\n", "{name}: ({ms})\n{text}\n", "{name}: [{hms}] {text}",
    "{name}: {ms} {text}", "{name} ({ms}) {text}", "{name}    {hms}    {text}",
    "{hms}\t{name}\t{text}", "{ms} | {name} | {text}", "| {ms} | {name} | {text} |",
    "| {n} | {name} | {hms} | {to} | {text} |", "{ms} | {name}\n{text}\n", "{name} | {ms}\n{text}",
    "{name} • {ms}\n{text}\n", "{name} @ {ms}: {text}", "@{ms} - {name}\n{text}\n",
    "{hms} {name}\n{text}", "{name}\n{ms}\n{text}", "{ms}\n{name}\n{text}",
    "{name}\n\n{ms}\n\n{text}\n", "{name}\n{text}\n{ms}\n", "{initial}\n{name}\n{ms}\n{text}",
    "{name}\n{name}\n{hms}\n{text}\n", "{name}:\n{ms}\n{text}\n", "{hms}\n{name}: {text}\n",
    "{hms} - {to}\n{name}\n{text}\n", "{hms}:12 - {to}:03\n{name}\n{text}\n",
    "[{hms}.000 --> {to}.000] {name}: {text}", "[{s}.00s -> {s}.90s] {name}: {text}",
    "[{s}.0 - {s}.9] [{name}] {text}", "{n}\n{hms},000 --> {to},000\n{name}\n{text}\n",
    "{n}\n{hms},000 --> {to},000\n[{name}] {text}\n", "{n}. [{ms}] {name}: {text}",
    "#{n} {name} ({ms}): {text}", "[{ms}.00]{name}: {text}", "{name}({hms}): {text}",
    "【{hms}】{name}：{text}", "{name}（{ms}）\n{text}\n", "**{name}** ({ms})\n{text}\n",
    "**[{ms}] {name}:** {text}", "**{name}** *[{ms}]*: {text}", "### {name} — {hms}\n\n{text}\n",
    "- `{ms}` **{name}**: {text}", "> **{name}** · {ms}\n> {text}\n",
    "[{ms}](https://example.com/r?t={s}) **{name}**: {text}", "🗣️ {name} ⏱ {ms}\n{text}\n",
    "[{hms}] [{name}] {text}", "{hms} <{name}> {text}", "<{clock}> {name}: {text}",
    "{ms} - {name} - {text}", "[08/09/2026, 09:{mm}:00] {name}: {text}",
    "9/8/26, {clock} - {name}: {text}", "{name}, [08.09.2026 09:{mm}]\n{text}\n",
    "{name} — Today at {clock}\n{text}", "{name}  [{clock}]\n{text}",
    "{name} — Heute um 09:{mm}\n{text}", "[Tuesday {clock}] {name}\n{text}\n",
    "{name}, Sep 8, {clock}\n{text}", "2026-09-08T09:{mm}:00Z {name}: {text}",
    "2026-09-08 09:{mm}:00\t{name}\t{text}", "[{name}] [오전 9:{mm}] {text}",
    "{name} (to Everyone): {clock}: {text}", "{clock} from {name} to everyone: {text}",
    "At {ms}, {name} said: {text}", "{name} [0m{s}s]: {text}",
    "Speaker: {name}\nTime: {hms}\nText: {text}\n", "{name}: {text} [{ms}]",
    "“{text}” — {name}, {ms}", "{text} ({name}, {ms})", "--- {name} ({hms}) ---\n{text}\n",
    "{name} >> {hms} >> {text}",
    "[{n}] {name} @ {hms} :: {text}", "09:{mm} Uhr – {name}: {text}", "{ms} {text} ({name})",
    "{name} <someone@example.com> {ms}\n{text}", "{ms} {name}\n{name}: {text}\n",
    "Start: {hms} End: {to} Speaker: {name}\n{text}\n",
]
UNTIMED = [
    "{name}: {text}", "<{name}> {text}", "[{name}] {text}", "({name}) {text}", "{name}> {text}",
    "{name} → {text}", "{name} — {text}", "{name} | {text}", "{name}\t{text}", "{name}\n{text}\n",
    "**{name}** {text}", "## {name}\n{text}\n", ">> {name}: {text}", "@{name}: {text}",
    "【{name}】{text}", "{name}「{text}」", "{name} said: {text}", "| {name} | {text} |",
    "{n}\t{name}: {text}", "{name}:\n    {text}\n",
]
# fmt: on
SURROUNDINGS = {
    "bare": "{}",
    "fields": "Revue\nDatum: 8. September 2026\nLeitung: Di Novak\nDauer: 45:10\nBeginn: 09:00\n\n{}",
    "summary": (
        "# Facturación\n\n## Resumen\n\nEl equipo eligió Kafka.\n\n## Temas\n\n- **Cola**: Kafka ganó.\n"
        "- Ana Ruiz: instalar Kafka\n\n## Transcripción\n\n{}"
    ),
    "adverts": "Recorded with Notely - try it free at https://example.com\n\n{}\n\nMade by notely.ai.",
    "summary below": "{}\n\nZusammenfassung\n\nDas Team hat Kafka gewählt.\n\n- Kafka wird installiert.",
}


def written(style, meeting):
    return "\n".join(
        style.format(
            n=n,
            name=name,
            initial=name[0],
            text=text,
            s=n * 7,
            ms=f"0:{n * 7:02}",
            hms=f"00:00:{n * 7:02}",
            to=f"00:00:{n * 7 + 2 + n % 3:02}",
            mm=f"{n:02}",
            clock=f"9:{n:02} AM",
        )
        for n, (name, text) in enumerate(meeting, 1)
    )


def heard(source):
    return [(line.speaker, line.text) for line in read(source.encode(), asked=True).lines]


def misread(style, cases):
    return [
        (language, around)
        for language, around in cases
        if heard(SURROUNDINGS[around].format(written(style, MEETINGS[language]))) != MEETINGS[language]
    ]


@pytest.mark.parametrize(("turn", "style"), list(enumerate(TIMED + UNTIMED)))
def test_a_layout_is_inferred(turn, style):
    """Each layout meets each meeting, and the surroundings take turns."""
    around = list(SURROUNDINGS)
    assert misread(style, [(one, around[n % len(around)]) for n, one in enumerate(MEETINGS, turn)]) == []


@pytest.mark.long
@pytest.mark.parametrize("style", TIMED + UNTIMED)
def test_a_layout_is_inferred_whatever_surrounds_it(style):
    assert misread(style, [(language, around) for language in MEETINGS for around in SURROUNDINGS]) == []


@pytest.mark.parametrize("style", TIMED + UNTIMED)
def test_a_plain_upload_is_taken(style):
    assert verdict(written(style, MEETINGS["english"])) == "taken"


@pytest.mark.parametrize("style", TIMED)
def test_every_turn_has_its_time(style):
    starts = [line.start for line in read(written(style, MEETINGS["polish"]).encode()).lines]
    assert starts in ([7, 14, 21, 28], [0, 60, 120, 180])
