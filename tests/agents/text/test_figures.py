import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.text.figures import Source, unsaid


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


CALL = Source("So the next net is up. We put it on Postgres, and it gets 30 seconds.", ["speaker 7"])


@pytest.mark.parametrize(
    "name",
    ["DevNet 8", "EIP-7688", "v2", "v2.1.4", "Q3", "IPv6", "S3", "speaker 7", "Postgres 16", "devnet-8"],
)
@pytest.mark.parametrize("statement", ["{} is next.", "Move to {} within 30 seconds."])
def test_digits_in_a_name_are_no_figure(name, statement):
    assert CALL.unsaid(statement.format(name)) == []


@pytest.mark.parametrize(
    "statement",
    [
        "It gets 60 seconds.",
        "60 seconds is the limit.",
        "Allow 60 retries.",
        "It is slow. Allow 60 retries.",
        "Keep P95 60 ms or less.",
        "Give the API 60 seconds.",
        "Keep it sub-60 seconds.",
        "Keep the CPU 60% idle.",
        "Give Ana 60GB.",
        "The budget is USD 60.",
        "EUR60 is the budget.",
        "DevNet 8 gets 60 nodes.",
        "It gets 30-60 seconds.",
    ],
)
def test_a_figure_is_caught_wherever_it_stands(statement):
    assert CALL.unsaid(statement) == ["60"]


def test_a_number_with_its_thousands_set_apart_is_a_figure_after_any_name():
    assert CALL.unsaid("Pay Acme 1,500 to run DevNet 8 as in RFC 9110.") == ["1,500"]


def test_an_amount_that_was_said_is_no_warning():
    assert unsaid("The budget is USD 500.", "We have five hundred dollars.") == []


def test_a_day_of_a_month_is_a_figure():
    assert CALL.unsaid("Launch on March 15.") == ["15"]


@pytest.mark.parametrize(
    ("elsewhere", "found"), [("We have 60 users.", ["60 seconds"]), ("Make that 60 or so seconds.", [])]
)
def test_a_number_that_was_said_of_something_else_does_not_overrule_the_quote(elsewhere, found):
    quote = "It gets 30 seconds."
    assert Source(f"{quote} {elsewhere}").unsaid("Allow 60 seconds.", quote) == found


def test_a_written_source_that_numbers_a_name_otherwise_does_not_support_it():
    assert unsaid("Use Postgres 16 on S3.", "Use Postgres 15.") == ["16"]


NUMBER_WORDS = "one twenty five hundred million point oh and 1,000 3.5 k first , - ."


@given(st.lists(st.sampled_from(NUMBER_WORDS.split())))
def test_no_run_of_number_words_is_foreign_to_itself(words):
    assert unsaid(" ".join(words), " ".join(words)) == []
