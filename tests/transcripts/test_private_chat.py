"""Zoom's private messages are left out, whatever the language of the Zoom that saved them."""

import pytest

from bot.transcripts import NotATranscript, read

SAID = [
    ("Ana Ruiz", "We should ship on Friday."),
    ("Bo Lind", "Yes, I agree with that."),
    ("Ana Ruiz", "Good, I will do it."),
]


@pytest.mark.parametrize(
    ("head", "everyone", "remark"),
    [
        ("10:00:0{} Von {} an {}: ", "Alle", "(Direktnachricht)"),
        ("10:00:0{}\t De {} para {} : ", "Todos", " (Mensaje directo)"),
        ("2026-03-04 10:00:0{} De {} à {}:\n\t", "Tout le monde", ""),
    ],
)
def test_a_private_message_is_left_out(head, everyone, remark):
    rows = [head.format(n * 2, who, everyone) + text for n, (who, text) in enumerate(SAID)]
    rows.insert(1, head.format(1, "Bo Lind", f"Ana Ruiz{remark}") + "I am leaving the company.")
    assert [(line.speaker, line.text) for line in read("\n".join(rows).encode()).lines] == SAID


def test_a_log_with_such_heads_is_still_left_alone():
    rows = [f"10:00:0{n} INFO worker-{n} in pool-1: job {n} exited with status 0" for n in range(8)]
    with pytest.raises(NotATranscript):
        read("\n".join(rows).encode())
