"""The samples are model-written, in the shapes that the tools save."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.experiments.scoring import scored
from agents.records import Ref
from agents.records.criteria import criteria_in
from bot.features.experiments import readers

CRITERIA = criteria_in(["accuracy >= 0.9", "labelled_examples >= 200"])
PLAIN = "run,accuracy,labelled_examples\na,0.93,1240\nb,0.81,300\n"
ROWS = [
    {"run": "a", "accuracy": 0.93, "labelled_examples": 1240},
    {"run": "b", "accuracy": 0.81, "labelled_examples": 300},
]
COLUMNS, VALUES = list(ROWS[0]), [list(row.values()) for row in ROWS]


def scores(sample, criteria=CRITERIA):
    text = sample if isinstance(sample, str | bytes) else json.dumps(sample)
    reading = readers.read(text if isinstance(text, bytes) else text.encode(), [c.metric for c in criteria])
    return scored(criteria, [(Ref(id="RES-001", hash=""), "file", reading.experiments)])


def figures(sample, criteria=CRITERIA):
    return {
        score.label: [one.figure and one.figure.split()[-1] for one in score.findings.values()]
        for score in scores(sample, criteria)
    }


def mlflow(row):
    return {
        "info": {
            "run_id": f"9f{row['run']}",
            "experiment_id": "1",
            "run_name": row["run"],
            "status": "FINISHED",
        },
        "data": {
            "metrics": [{"key": "accuracy", "value": row["accuracy"], "step": 3, "timestamp": 1}],
            "params": [{"key": "labelled_examples", "value": str(row["labelled_examples"])}],
        },
    }


TWO_RUNS = {
    "plain": PLAIN,
    "BOM": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "decimal commas": "run;accuracy;labelled_examples\na;0,93;1.240\nb;0,81;300\n",
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "thousands": PLAIN.replace("1240", '"1,240"'),
    "titles": "Accuracy of the sweep,,\nExported,2026-03-04,\n,,\n" + PLAIN + ",,\nMax,0.93,1240\n",
    "pandas index": ",run,accuracy,labelled_examples\n0,a,0.93,1240\n1,b,0.81,300\n",
    "named index": PLAIN.removeprefix("run"),
    "on its side": "metric,a,b\naccuracy,0.93,0.81\nlabelled_examples,1240,300\n",
    "long": "run,metric,value\na,accuracy,0.93\nb,accuracy,0.81\na,labelled_examples,1240\n"
    "b,labelled_examples,300\n",
    "MLflow CSV": "run_id,experiment_id,status,metrics.accuracy,params.labelled_examples,"
    "tags.mlflow.runName\n9fa,1,FINISHED,0.93,1240,a\n9fb,1,FINISHED,0.81,300,b\n",
    "W&B CSV": '"Name","State","eval/accuracy","labelled_examples"\n"a","finished","0.93","1240"\n'
    '"b","finished","0.81","300"\n',
    "W&B chart": "Step,a - accuracy,a - accuracy__MAX,b - accuracy,a - labelled_examples,"
    "b - labelled_examples\n1,0.5,0.5,0.81,1240,300\n2,0.93,0.99,,,\n",
    "pasted": f"```json\n// The sweep\n{json.dumps(ROWS)}\n```",
    "records": ROWS,
    "lines": "\n".join(map(json.dumps, ROWS)),
    "split": {"columns": COLUMNS, "index": [0, 1], "data": VALUES},
    "index": dict(enumerate(ROWS)),
    "columns": {c: dict(enumerate(row[c] for row in ROWS)) for c in COLUMNS},
    "columns by name": {c: {row["run"]: row[c] for row in ROWS} for c in COLUMNS[1:]},
    "index by name": {row["run"]: {c: row[c] for c in COLUMNS[1:]} for row in ROWS},
    "table": {
        "schema": {"fields": [{"name": "run"}]},
        "data": [{"index": n, **r} for n, r in enumerate(ROWS)],
    },
    "lists": {c: [row[c] for row in ROWS] for c in COLUMNS},
    "MLflow JSON": {"runs": list(map(mlflow, ROWS)), "next_page_token": "x"},
    "W&B JSON": [
        {"name": name, "summary": {"eval/accuracy": a}, "config": {"labelled_examples": {"value": n}}}
        for name, a, n in VALUES
    ],
}


@pytest.mark.parametrize("shape", TWO_RUNS)
def test_every_tools_table_gives_the_same_figures(shape):
    assert figures(TWO_RUNS[shape]) == {"a": ["0.93", "1,240"], "b": ["0.81", "300"]}


ONE_RUN = {
    "flat": {"val_accuracy": 0.93, "labelled_examples": 240},
    "nested": {"train": {"accuracy": 0.99}, "val": {"accuracy": 0.93}, "data": {"labelled_examples": 240}},
    "pairs": "val_accuracy,0.93\nlabelled_examples,240\n",
    "splits": "split,accuracy,labelled_examples\ntrain,0.99,\nval,0.93,240\n",
    "Keras": "epoch,accuracy,val_accuracy,labelled_examples\n0,0.9,0.97,240\n1,0.99,0.93,240\n",
    "history": {"loss": [2, 1], "val_accuracy": [0.97, 0.93], "labelled_examples": [240, 240]},
    "Lightning": "epoch,step,train_loss,val_acc,labelled_examples\n0,49,,0.97,240\n0,49,0.4,,\n1,99,,0.93,\n"
    "1,99,0.3,,\n",
}


@pytest.mark.parametrize("shape", ONE_RUN)
def test_one_runs_file_gives_its_last_figures(shape):
    criteria = criteria_in(["val_accuracy >= 0.9", "labelled_examples >= 200"])
    assert figures(ONE_RUN[shape], criteria) == {"file": ["0.93", "240"]}


@pytest.mark.parametrize(
    "report",
    [
        {"0": {"f1-score": 0.5}, "accuracy": 0.93, "macro avg": {"f1-score": 0.8}},
        ",precision,f1-score\n0,0.4,0.5\naccuracy,0.93,0.93\nmacro avg,0.7,0.8\n",
        ",0,accuracy,macro avg\nprecision,0.4,0.93,0.7\nf1-score,0.5,0.93,0.8\n",
        "     precision    recall  f1-score   support\n\n  0   0.40   0.60   0.50   9\n\n"
        "   accuracy      0.93   20\n  macro avg   0.70   0.90   0.80   20\n",
    ],
)
def test_the_classes_of_a_report_are_one_experiment(report):
    criteria = criteria_in(["accuracy > 0.9", "macro avg f1 > 0.7", "f1 > 0.1"])
    assert figures(report, criteria) == {"file": ["0.93", "0.8", None]}


@pytest.mark.parametrize(
    "sample",
    [
        "accuracy,labelled_examples\n0.95,\n,900\n",
        ",accuracy,labelled_examples\nmin,0.5,9\n75%,0.91,700\nmax,0.95,900\na,0.5,900\n",
        "model,lr,accuracy,labelled_examples\nbert,1,0.95,\nbert,2,,900\n",
        "Run ID,Name,accuracy,labelled_examples\nx1,a,0.95,\nx2,a,,900\n",
        "run,seed,accuracy,labelled_examples\na,1,0.95,\na,2,,900\n",
        "Name,State,accuracy,labelled_examples\na,crashed,0.95,900\nb,running,0.95,900\n",
        "run,epoch,accuracy,labelled_examples\na,1,0.95,900\na,2,NaN,900\n",
    ],
)
def test_nothing_is_ready_on_the_best_of_several_or_on_a_broken_run(sample):
    assert not any(score.ready for score in scores(sample))


@pytest.mark.parametrize(
    ("sample", "doubt"),
    [
        ('run,labelled_examples\na,"1,234"\n', "could be 1.234 or 1234"),
        ("run;labelled_examples\na;1.234\n", "could be 1.234 or 1234"),
        ("run,accuracy\na,0.93 ± 0.01\n", "is not a number"),
        ("run,accuracy,accuracy\na,0.93,0.5\n", "two columns have this name"),
    ],
)
def test_a_value_that_could_be_two_things_is_named(sample, doubt):
    (score,) = scores(sample)
    assert score.met == 0
    assert doubt in " ".join(one.doubt or "" for one in score.findings.values())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "empty"),
        (b"PK\3\4", "workbook"),
        (b"\x89PNG\0\0\0\1", "binary"),
        (b"<!DOCTYPE html>", "web page"),
        (b'{"accuracy": 0.9,\n', "not valid JSON.*line 2"),
        (b"[[0.9, 200]]", "no column names"),
        (b"[" * 100_000, "nested too deeply"),
        (b"run,accuracy\na,0.5\nb,0,93\n", "Line 3 has 3 cells"),
        (b"Just some words.\n", "no figures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(data, cause):
    with pytest.raises(readers.Unreadable, match=cause):
        readers.read(data)


WORDS = st.sampled_from(
    [
        "",
        "0",
        "run",
        "accuracy",
        "data",
        "columns",
        "index",
        "value",
        "key",
        "step",
        "macro avg",
        "1e999",
        "val",
    ]
)
JSON = st.recursive(
    WORDS | st.floats() | st.none(),
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=12,
)


@given(JSON | st.lists(st.lists(WORDS).map(",".join)).map("\n".join))
def test_no_shape_of_file_is_an_internal_error(sample):
    with suppress(readers.Unreadable):
        scores(sample)
