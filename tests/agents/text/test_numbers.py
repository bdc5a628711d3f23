import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.text.numbers import unsaid


@pytest.mark.parametrize(
    ("statement", "speech"),
    [
        ("25 seats", "twenty five seats"),
        ("twenty-five seats", "25 seats"),
        ("$9.90", "nine ninety"),
        ("$9.90", "nine dollars ninety"),
        ("1,500 users", "fifteen hundred users"),
        ("2 million rows", "two, uh, million rows"),
        ("99.9% uptime", "ninety nine point nine percent"),
        ("10,000 rows", "10k rows"),
        ("Close PR 353", "3, 5, 3"),
        ("Return 404", "four oh four"),
        ("One of the first screens", "that screen"),
    ],
)
def test_a_number_counts_as_said_in_words_or_digits(statement, speech):
    assert unsaid(statement, speech) == []


@pytest.mark.parametrize(
    ("statement", "speech", "guessed"),
    [
        ("50 seats", "fifteen seats", ["50"]),
        ("5 seats", "twenty five seats", ["5"]),
        ("120 seconds", "two minutes", ["120"]),
        ("15 million", "about fifteen", ["15 million"]),
        ("99.99% for 3 years", "99.9 for three years", ["99.99"]),
        ("Retry three times", "retry a few times", ["three"]),
    ],
)
def test_a_number_that_was_misheard_completed_or_worked_out_does_not(statement, speech, guessed):
    assert unsaid(statement, speech) == guessed


NUMBER_WORDS = "one twenty five hundred million point oh and 1,000 3.5 k first , - ."


@given(st.lists(st.sampled_from(NUMBER_WORDS.split())))
def test_no_run_of_number_words_is_foreign_to_itself(words):
    assert unsaid(" ".join(words), " ".join(words)) == []
