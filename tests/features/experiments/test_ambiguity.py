"""Model-written files that could be read in a way that makes a decision falsely ready."""

import pytest

from agents.experiments.scoring import scored
from agents.records import Ref
from agents.records.criteria import criteria_in
from bot.features.experiments import readers

BOTH = "accuracy >= 0.9; latency_ms <= 50"
FAST, SHARP, VAL = "latency_ms <= 50", "accuracy >= 0.9", "val_accuracy >= 0.9"
SEEDS = "run,seed,accuracy,latency_ms\na,1,0.95,20\na,2,0.7,20\n"
PERCENTILES = '{"latency_ms":{"p50":40,"p95":300}}'
CLASSES = "class,precision,f1\ncat,0.95,0.95\ndog,0.4,0.4\n"
TRIES = "Name,State,accuracy,latency_ms\n"


def scores(typed, *files):
    """A file is its text, or a webhook's name for the run and its text."""
    criteria, parts = criteria_in([typed]), []
    for number, file in enumerate(files):
        run, text = (None, file) if isinstance(file, str) else file
        reading = readers.read_text(text, [one.metric for one in criteria], run)
        parts.append((Ref(id=f"RES-{number}", hash=""), "file", reading.experiments))
    return scored(criteria, parts)


@pytest.mark.parametrize(
    "log",
    [
        ",loss,accuracy,val_accuracy\n0,0.5,0.8,0.85\n1,0.3,0.9,0.91\n2,0.1,0.99,0.82\n",
        '{"loss":{"0":0.5,"1":0.3,"2":0.1},"val_accuracy":{"0":0.85,"1":0.91,"2":0.82}}',
        '{"train_loss":[0.5,0.3,0.1],"val_acc":[0.85,0.91,0.82]}',
        '[{"train_acc":0.9,"val_acc":0.91,"lr":0.1},{"train_acc":1,"val_acc":0.82,"lr":0.01}]',
        "epoch,loss,val_accuracy\n0,1,0.8\n1,0.5,0.91\n0,0.4,0.85\n1,0.3,0.82\n",
        "epoch,val_accuracy\n0,0.8\n1,0.91\n0,0.85\n1,0.82\n",
        "run,epoch,val_accuracy\na,0,0.8\na,1,0.8\na,2,0.91\na,0,0.85\na,1,0.82\n",
        "run,epoch,val_accuracy\na,2,0.82\na,1,0.91\na,0,0.95\n",
        "step,loss,val_accuracy\n1,1,\n2,1,0.91\n3,1,\n4,1,0.82\n5,1,\n",
    ],
)
def test_a_history_stands_on_its_last_epoch(log):
    (score,) = scores(VAL, log)
    assert " 0.82 " in str(score)


@pytest.mark.parametrize(
    "case",
    [
        (BOTH, ("fp32", '{"model":"bert","accuracy":0.95}'), ("int4", '{"model":"bert","latency_ms":20}')),
        (BOTH, f"{TRIES}base,crashed,0.95,\nbase,finished,,20\n"),
        (BOTH, f"{TRIES}base,finished,0.95,\nbase,finished,,20\n"),
        (BOTH, '{"run":"a","run_id":"f3a","accuracy":0.95}', '{"run":"a","run_id":"9bc","latency_ms":20}'),
        (BOTH, '{"run":"a","fold":1,"accuracy":0.95}', '{"run":"a","fold":2,"latency_ms":20}'),
        (BOTH, "seed,accuracy\n1,0.95\n2,0.95\n", "seed,latency_ms\n1,20\n2,20\n"),
        (BOTH, SEEDS, "run,seed,accuracy\na,1,0.6\n"),
        (BOTH, "model,accuracy,latency_ms\nTarget,0.9,50\nsmall,0.8,70\n"),
        (FAST, "metric,mean,std\naccuracy,0.8,0.01\nlatency_ms,120,4\n"),
        (FAST, "Metric,Baseline,New,Delta,Target\naccuracy,0.8,0.85,0.05,0.9\nlatency_ms,120,130,10,50\n"),
        (FAST, '{"accuracy":{"mean":0.8,"std":0.01},"latency_ms":{"mean":120,"std":4}}'),
        ("latency_ms p95 <= 50", PERCENTILES),
        ("FPR@95%TPR <= 0.1", "run,FPR@95%TPR\na,0.45\n"),
    ],
)
def test_nothing_is_ready_on_figures_that_no_one_run_measured(case):
    found = scores(*case)
    assert any(one.figure for score in found for one in score.findings.values())
    assert not any(score.ready for score in found)


@pytest.mark.parametrize(
    ("cause", "case"),
    [
        ("p50/latency_ms or p95/latency_ms", (FAST, PERCENTILES)),
        ("mean/latency_ms or p50/latency_ms", (FAST, ",latency_ms\nmean,120\np50,40\n")),
        ("could be", (FAST, "run,percentile,latency_ms\na,99,300\na,50,40\n")),
        ("only min/latency_ms", (FAST, '{"latency_ms":{"min":4}}')),
        ("class/cat/f1 or class/dog/f1", ("f1 >= 0.9", CLASSES)),
        ("accuracy or test_accuracy", (SHARP, "accuracy,test_accuracy\n0.99,0.72\n")),
        (
            "test_accuracy or val_accuracy",
            (SHARP, "run,test_accuracy\na,0.81\n", "run,val_accuracy\na,0.93\n"),
        ),
        ("only config.early_stop", (SHARP, '{"run":"a","config":{"early_stop":{"accuracy":0.99}}}')),
        ("only params.accuracy", (SHARP, "run,params.accuracy\na,0.99\n")),
        ("where the log ends", ("val_loss <= 0.3", ",epoch,loss,val_loss\n0,0,0.5,0.25\n1,1,,\n2,2,,\n")),
        ("out of order", (VAL, "run,step,val_accuracy\na,10,0.8\na,30,0.8\na,20,0.95\n")),
        ("may be another run's", (BOTH, SEEDS, "run,accuracy\na,0.6\n")),
    ],
)
def test_what_could_be_read_two_ways_is_in_doubt_and_says_why(cause, case):
    found = scores(*case)
    assert not any(score.ready for score in found)
    assert any(cause in (one.doubt or "") for score in found for one in score.findings.values())


@pytest.mark.parametrize(
    "case",
    [
        ("precision@90%recall >= 0.8", "run,precision@90%recall\na,0.93\n"),
        (SHARP, "run,Accuracy (%)\na,93\n"),
        (SHARP, "run,accuracy %\nbest,93\n"),
        (SHARP, "metric,mean,std\naccuracy,0.95,0.01\nf1,0.9,0.02\n"),
        (BOTH, f"{TRIES}base,finished,0.95,20\nbase,crashed,0.4,20\n"),
        (BOTH, '{"run":"a","seed":1,"accuracy":0.95}', '{"run":"a","latency_ms":20}'),
        (BOTH, ("a", '{"model":"bert","accuracy":0.95}'), ("a", '{"latency_ms":20}')),
        ("p50 latency_ms <= 50", PERCENTILES),
        ("cat f1 >= 0.9", CLASSES),
        (VAL, "batch_size,loss,val_accuracy\n16,0.3,0.91\n32,0.4,0.8\n"),
    ],
)
def test_what_is_plain_is_ready(case):
    assert sum(score.ready for score in scores(*case)) == 1


def test_a_run_that_was_last_said_to_be_running_says_how_to_finish_it():
    (score,) = scores(SHARP, '{"run":"a","status":"running","accuracy":0.5}', '{"run":"a","accuracy":0.95}')
    assert not score.ready
    assert "until results give its status as finished" in str(score)
