"""What the Fix these card shows of failed checks and comments."""

from agents.records.task import Feedback

ERROR = "E   KeyError: 'currency'"


def failed(name):
    passing = [f"tests/test_{n}.py {'.' * 60} [{n}%]" for n in range(30)]
    after = [f"src/module_{n}.py      120      3    97%" for n in range(8)]
    return "\n".join([f'Check "{name}": failure', *passing, f"{ERROR} in {name}", *after, *after])


def feedback(**points):
    seen = tuple(name.replace("_", ":") for name in points)
    return Feedback(url="https://github.com/acme/api/pull/1", points=tuple(points.values()), seen=seen)


def test_each_failed_check_shows_its_error_and_the_rest_can_be_read():
    names = [f"job{n}" for n in range(6)]
    for some in (names[:1], names):
        record = feedback(**{f"check_{name}": failed(name) for name in some}, comment_1="bo: Rename it.")
        card = record.card()
        assert card.points == (*(f'Check "{name}": failure' for name in some), "bo: Rename it.")
        assert all(f"{ERROR} in {name}" in card.code for name in some) and len(card.code) <= 2500
        assert all(failed(name) in record.document() for name in some)


def test_only_what_was_cut_short_gets_a_document():
    assert feedback(check_1=f'Check "a": failure\n{ERROR}', comment_1="bo: One.\nTwo.").document() is None
    assert "The end." in feedback(comment_1=f"bo: {'Words. ' * 100}The end.").document()
