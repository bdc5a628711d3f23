from hypothesis import given
from hypothesis import strategies as st

from bot.transcripts import read
from tests.support.transcripts import ANA, BO, LAYOUTS, said


def zoom(*cues):
    return "WEBVTT\n\n" + "\n\n".join(
        f"00:{start:02}.000 --> 00:{end:02}.000\n{text}" for start, end, text in cues
    )


def test_a_sentence_split_between_cues_is_one_line_that_spans_them():
    source = zoom((1, 3, "Ana: The export has to finish"), (3, 5, "Ana: within a minute."))
    [line] = read(source.encode()).lines
    assert (line.text, line.start, line.end) == ("The export has to finish within a minute.", 1, 5)


def test_a_sentence_is_rejoined_across_an_interjection():
    source = LAYOUTS["meet"]([(ANA, "We need a log and…"), (BO, "Yes."), (ANA, "nobody may edit it.")])
    assert said(source) == [(ANA, "We need a log and… nobody may edit it."), (BO, "Yes.")]


def test_a_long_pause_ends_a_line():
    assert len(said(zoom((1, 3, "Ana: we could"), (20, 22, "Ana: next topic")))) == 2


def test_an_answer_is_not_moved_above_its_question():
    source = zoom((1, 3, "Ana: I wonder"), (3, 6, "Bo: Shall we drop the old export?"), (6, 7, "Ana: yes."))
    assert [speaker for speaker, _ in said(source)] == ["Ana", "Bo", "Ana"]


def test_a_turn_is_cut_at_sentences_and_not_at_abbreviations():
    sentences = ["We asked Dr. Lind about v2.1, e.g. the export.", "She wants it in 1.5 seconds."]
    assert said(LAYOUTS["otter"]([(ANA, " ".join(sentences))])) == [(ANA, text) for text in sentences]


def test_speech_with_no_stops_is_cut_at_thirty_seconds():
    lines = read(zoom(*((n, n + 2, "Ana: and so on") for n in range(0, 56, 2))).encode()).lines
    assert [(line.start, line.end) for line in lines] == [(0, 30), (30, 56)]


WORDS = [
    "we",
    "need",
    "details",
    "Friday,",
    "log.",
    "why?",
    "90",
    "Zoë",
    "日本語",
    "it’s",
    "so…",
    "R&D",
    "Okay.",
]
TURNS = st.tuples(
    st.sampled_from([ANA, BO, "Łukasz"]),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=150).map(" ".join),
)


def words_by_speaker(lines):
    words = {}
    for speaker, text in lines:
        words.setdefault(speaker, []).extend(text.split())
    return words


@given(st.lists(TURNS, min_size=2, max_size=8))
def test_each_speaker_keeps_exactly_their_words_in_short_numbered_lines(meeting):
    for layout, write in LAYOUTS.items():
        lines = read(write(meeting).encode(), asked=True).lines
        heard = words_by_speaker((line.speaker, line.text) for line in lines)
        assert heard == words_by_speaker(meeting), layout
        assert [line.n for line in lines] == list(range(1, len(lines) + 1))
        assert all(0 < len(line.text) <= 400 for line in lines)


def test_a_twelve_hour_clock_passes_one():
    text = f"[12:59:50] {ANA}: Shall we go on?\n[1:00:00] {BO}: Yes, I think so.\n[1:00:10] {ANA}: Good."
    assert [line.start for line in read(text.encode()).lines] == [0, 10, 20]
