import textwrap
import zlib

import pytest

from bot.transcripts import NotATranscript, Unreadable, pdf, read
from tests.support.transcripts import ANA, BO, said

LONG = (
    "We need a log that nobody can edit, and that the auditors of the Northern Region can read at any time."
)
MEETING = [(name, f"{LONG[:-1]} in week {week}.") for week in range(6) for name in (ANA, BO)]


def drawn(rows, top=700):
    return "".join(f"BT /F 10 Tf 72 {top - 14 * at} Td ({row}) Tj ET\n" for at, row in enumerate(rows))


def document(*pages, trailer=""):
    """A PDF with no index of its objects, which readers rebuild."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()]
    for page in pages:
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
        contents = f"/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
        packed = zlib.compress(page.encode())
        objects.append(f"<</Type/Page/Parent 2 0 R{contents}{font}>>".encode())
        objects.append(b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % one for one in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + f"trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def test_wrapped_rows_rejoin_across_pages_without_their_headers_and_numbers():
    rows = [row for name, text in MEETING for row in textwrap.wrap(f"{name}: {text}", 78)]
    pages = [
        drawn(["Acme: Confidential"], 760)
        + drawn(rows[at : at + 9])
        + drawn([f"Page {at // 9 + 1} of 3"], 30)
        for at in range(0, len(rows), 9)
    ]
    assert pdf.text_of(document(*pages)) == "\n".join(f"{name}: {text}" for name, text in MEETING)


def test_a_speaker_who_heads_every_page_is_no_header():
    turns = [(ANA, "Shall we go on?"), (BO, "Yes, I think so.")] * 2
    pages = [
        drawn([row for at, (name, text) in enumerate(turns) for row in (f"{name} {n}:0{at}", "", text)], 750)
        for n in range(3)
    ]
    assert said(document(*pages)) == turns * 3


KEYS = f"/O<{'11' * 32}>/U<{'22' * 32}>"
FAULTS = {
    "as a scan does": lambda: document("0 0 612 792 re f"),
    "needs a password": lambda: document("", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{KEYS}>>"),
    "damaged": lambda: b"%PDF-1.7\nAna: We need a log.",
    "over 1,000 pages": lambda: document(*[""] * 1001),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_pdf_that_gives_no_text_is_refused_with_its_cause(cause):
    with pytest.raises(Unreadable, match=cause):
        read(FAULTS[cause](), asked=True)


def test_a_pdf_of_something_else_is_left_alone():
    with pytest.raises(NotATranscript):
        read(document(drawn(["Invoice 12", "Total: 40.00", "Due: 5 March"])))


@pytest.mark.long
def test_a_small_pdf_that_unpacks_to_millions_of_rows_is_stopped():
    with pytest.raises(Unreadable, match="too much time or memory"):
        read(document("BT /F 10 Tf 72 700 Td (a) Tj ET\n" * 5_000_000))
