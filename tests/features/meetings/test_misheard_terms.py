import pytest

from bot.features.meetings.misheard_terms import corrections, replaced


def found(heard, meant):
    return list(corrections(f"Move the {heard} soon.", f"Move the {meant} soon."))


@pytest.mark.parametrize(
    "pair",
    [
        ("cue", "Queue"),
        ("cue", "queue"),
        ("cash", "cache"),
        ("sequel", "SQL"),
        ("post grass", "Postgres"),
        ("cube control", "kubectl"),
        ("Cooper Netties", "Kubernetes"),
        ("graph on a", "Grafana"),
        ("dev net", "DevNet"),
        ("Tony", "Toni"),
        ("read is", "Redis"),
    ],
)
def test_a_term_that_sounds_or_is_spelt_alike_was_misheard(pair):
    assert found(*pair) == [pair]


@pytest.mark.parametrize(
    "pair",
    [
        ("30 seconds", "60 seconds"),
        ("fifteen", "fifty"),
        ("v2", "v3"),
        ("Tuesday", "Thursday"),
        ("June", "July"),
        ("import", "export"),
        ("increase", "decrease"),
        ("last", "least"),
        ("can", "can't"),
        ("safe", "unsafe"),
        ("export", "exports"),
        ("HTTP", "HTTPS"),
        ("Redis", "Postgres"),
        ("queue", "Queue"),
        ("there", "their"),
    ],
)
def test_a_change_of_figure_or_meaning_is_no_mishearing(pair):
    assert found(*pair) == []


def test_a_term_is_found_among_other_changes():
    assert list(corrections("Drain that cue daily.", "Drain every Queue hourly.")) == [("cue", "Queue")]


def test_neighbouring_terms_are_told_apart():
    assert found("read is cash", "Redis cache") == [("read is", "Redis"), ("cash", "cache")]


def test_a_term_is_replaced_only_where_it_is_a_word():
    assert (
        replaced("Cue the rescue, then the cue's log.", "cue", "Queue")
        == "Queue the rescue, then the Queue's log."
    )
