"""A quick, seeded taste of what `fuzz.py` does for minutes."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.support.transcripts import LAYOUTS, MEETING, archive
from tests.transcripts.invariants import FRAGMENTS, check_invariants

SCRAP = st.sampled_from(FRAGMENTS) | st.text(max_size=3)
WORDS = st.lists(SCRAP | st.sampled_from(["Ana", "we ", "a" * 399]), max_size=5).map("".join)
DAMAGE = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 60), SCRAP.map(str.encode) | st.binary(max_size=2)), max_size=5
)
VALUE = st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.lists(st.none(), max_size=1)


def damaged(data, damage):
    for place, length, fragment in damage:
        at = int(place * len(data))
        data = data[:at] + fragment + data[at + length :]
    return data


@given(DAMAGE, st.booleans())
def test_a_damaged_file_is_read_or_refused_in_one_line(damage, asked):
    for write in LAYOUTS.values():
        check_invariants(damaged(write(MEETING).encode(), damage), asked)


@given(WORDS, WORDS)
def test_any_name_and_any_words_make_lines_that_can_be_shown(name, words):
    for write in LAYOUTS.values():
        check_invariants(write([*MEETING, (name, words), (name, words)]).encode(), asked=True)


@given(st.fixed_dictionaries(dict.fromkeys(("start", "end", "text", "speaker", "offsets"), VALUE)), VALUE)
def test_a_segment_may_hold_any_json(segment, title):
    document = json.loads(LAYOUTS["whisper json"](MEETING)) | {"title": title, "date": title}
    document["segments"].append(segment)
    check_invariants(json.dumps(document).encode(), asked=True)


@given(DAMAGE)
def test_a_docx_may_be_damaged_inside_or_out(damage):
    rows = "".join(
        f"<w:p><w:r><w:t>{name}:</w:t><w:tab/><w:t>{text}</w:t></w:r></w:p>" for name, text in MEETING
    )
    xml = f'<w:document xmlns:w="urn:w"><w:body>{rows}</w:body></w:document>'.encode()
    check_invariants(archive({"word/document.xml": damaged(xml, damage)}), asked=True)
    check_invariants(damaged(archive({"word/document.xml": xml}), damage), asked=True)
