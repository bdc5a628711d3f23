import pytest

from agents.experiments.judging import judge
from agents.records.criteria import BadCriterion, criteria_in
from agents.records.experiments import Experiment


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("accuracy>=0.9", "accuracy ≥ 0.9"),
        ("- `val/f1` ≥ 90 %", "val/f1 ≥ 90%"),
        ("labelled examples at least 1,200.", "labelled examples ≥ 1,200"),
        ("at least 200 labelled_examples", "labelled_examples ≥ 200"),
        ("2. Latency (ms) is no more than 12,5", "Latency (ms) ≤ 12.5"),
        ("loss < 1e-3; errors == 0 and recall@5 > .8", "loss < 0.001|errors = 0|recall@5 > 0.8"),
        ("turnover under -3", "turnover < -3"),
    ],
)
def test_criteria_are_read_as_people_type_them(typed, read):
    assert "|".join(map(str, criteria_in([typed, ""]))) == read
    assert criteria_in(read.split("|")) == criteria_in([typed])


@pytest.mark.parametrize(
    "line",
    ["accuracy is good", "latency <= 200ms", "rows >= 1.000", "a != 1", "loss not above 3", "0.8 < f1 < 0.9"],
)
def test_a_bad_line_is_named(line):
    with pytest.raises(BadCriterion) as refusal:
        criteria_in(["f1 > 0.5", line])
    assert line in str(refusal.value)


@pytest.mark.parametrize(
    ("criterion", "figures", "expected"),
    [
        ("accuracy >= 0.9", {"metrics.accuracy": "0.9"}, True),
        ("accuracy > 0.9", {"eval/accuracy": "0.9"}, False),
        ("accuracy >= 0.9", {"val_acc": "91%"}, True),
        ("accuracy >= 90%", {"Accuracy": "0.91"}, True),
        ("accuracy >= 90%", {"accuracy": "89"}, False),
        ("accuracy >= 0.9", {"accuracy": "0.8999999"}, "accuracy 0.8999999"),
        ("accuracy >= 0.9", {"top5_accuracy": "0.99"}, "missing"),
        ("accuracy >= 0.9", {"accuracy": "91"}, "only one may be a percentage"),
        ("accuracy <= 90", {"accuracy": "0.95"}, "only one may be a percentage"),
        ("misses <= 5%", {"misses": "0.8"}, "only one may be a percentage"),
        ("loss <= 0.5", {"loss": "3.2"}, False),
        (
            "accuracy >= 0.9",
            {"train/accuracy": "1", "val/accuracy": "0.92"},
            "train/accuracy or val/accuracy",
        ),
        ("accuracy >= 0.9", {"accuracy": "1", "val_accuracy": "0.8"}, "accuracy or val_accuracy"),
        ("accuracy >= 0.9", {"train_accuracy": "1"}, "only train_accuracy"),
        ("train_accuracy >= 0.9", {"accuracy": "1", "val_accuracy": "0.8"}, True),
        ("validation accuracy >= 0.9", {"train/accuracy": "1", "val/accuracy": "0.8"}, False),
        ("labelled_examples >= 200", {"params.labeledExamples": "200"}, True),
        ("latency < 50", {"Latency (ms)": "49"}, True),
    ],
)
def test_a_figure_meets_a_criterion_only_if_it_can_be_read_one_way(criterion, figures, expected):
    finding = judge(*criteria_in([criterion]), Experiment(figures=figures))
    if isinstance(expected, bool):
        assert (finding.met, finding.doubt) == (expected, None)
    else:
        assert not finding.met
        assert expected in (finding.doubt or str(finding))
