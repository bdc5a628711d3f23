import pytest

from bot.features.meetings.name_matching import suggestions

MEMBERS = {
    "ana": ("Ana Ruiz",),
    "sam": ("Sam Okafor", "sam"),
    "kim": ("Kim Lee (she/her)",),
    "jo": ("Jo Pellegrin",),
    "zoe": ("Zoë Müller",),
    "piet": ("Piet van der Berg",),
    "bo": ("Bo Lind", "Bo"),
    "other bo": ("Bo Chen",),
    "dev": ("Devi Rao", "nightowl"),
    "max": ("mhuber",),
}


@pytest.mark.parametrize(
    ("label", "member"),
    [
        ("Sam (Platform)", "sam"),
        ("Kim | Acme", "kim"),
        ("Kim - Acme", "kim"),
        ("Kim – Acme", "kim"),
        ("Acme | Kim Lee", "kim"),
        ("Ruiz, Ana", "ana"),
        ("Ruiz, Ana (Billing)", "ana"),
        ("Lind, Bo", "bo"),
        ("Ana", "ana"),
        ("Ana R.", "ana"),
        ("Ana Maria Ruiz", "ana"),
        ("ana.ruiz", "ana"),
        ("Ana Ruiz [they/them]", "ana"),
        ("Ana's iPhone", "ana"),
        ("Ana’s iPhone (2)", "ana"),
        ("jpellegrin", "jo"),
        ("Max Huber", "max"),
        ("nightowl", "dev"),
        ("ZOE MULLER", "zoe"),
        ("Piet Van Der Berg (P)", "piet"),
        ("Bo L", "bo"),
        ("Bo", None),
        ("Bo (Sales)", None),
        ("Sam Lee", None),
        ("Ruiz", None),
        ("Ruiz, Pedro", None),
        ("Anabel", None),
        ("Lou (Sam)", None),
        ("Speaker 1", None),
        ("iPhone", None),
        ("🙂", None),
    ],
)
def test_a_label_suggests_the_one_member_that_it_fits(label, member):
    assert suggestions([label], MEMBERS).get(label) == member


def test_namesakes_in_a_meeting_are_not_both_taken_for_the_one_member():
    labels = ["Sam (Platform)", "Sam (Sales)", "Ana's iPhone", "Ana Ruiz"]
    assert suggestions(labels, MEMBERS) == {"Ana's iPhone": "ana", "Ana Ruiz": "ana"}
