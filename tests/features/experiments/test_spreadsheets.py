"""Model-written spreadsheets. In each sample, ` / ` ends a line and ` // ` leaves an empty one."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.experiments.scoring import doubts
from bot.features.experiments import readers
from tests.features.experiments.test_ambiguity import scores

CASES = Path(__file__).with_name("cases")
BOTH = "accuracy >= 0.9; latency_ms < 50"
FAST = "latency_ms < 50"
HEAD = "Model,Accuracy,Latency (ms)"
TWO = f"{HEAD} / small,0.88,20 / large,0.96,70"
THREE = f"{HEAD} / small,0.871,21.5 / base,0.923,52.25 / large,0.962,70.1"
QUANTISED = "Model,Quantization,Accuracy,Latency (ms)"


def read(criteria, *samples):
    return scores(criteria, *(one.replace(" // ", "\n,,\n").replace(" / ", "\n") for one in samples))


def ready(criteria, *samples):
    return [score.label for score in read(criteria, *samples) if score.ready]


@pytest.mark.parametrize(
    "case", json.loads((CASES / "expected.json").read_text()), ids=lambda c: c["files"][0]
)
def test_the_reported_files(case):
    texts = [readers.text_of((CASES / name).read_bytes()) for name in case["files"]]
    assert bool(ready("; ".join(case["criteria"]), *texts)) == case["ready"]


SUMMARIES = {
    "no name": (BOTH, f"{TWO} / ,0.92,45"),
    "no name, and no arithmetic": (BOTH, f"{TWO} / ,0.95,33"),
    "no name, among the runs": (BOTH, f"{HEAD} / small,0.88,20 / ,0.95,33 / large,0.96,70"),
    "a dash": (BOTH, f"{TWO} / -,0.95,33"),
    "mean in German": (BOTH, f"{TWO} / Mittelwert,0.92,45"),
    "best in French": (BOTH, f"{TWO} / Meilleur,0.96,20"),
    "a phrase": (BOTH, f"{TWO} // Best of each column,0.96,20"),
    "rounded": (BOTH, f"{THREE} / Overall,0.92,47.95"),
    "rounded to whole numbers": (BOTH, f"{THREE} / Overall,0.919,48"),
    "unrounded": (BOTH, f"{THREE} / Moyenne,0.918666666666667,47.95"),
    "of digits that are not shown": (BOTH, f"{THREE} / Overall,0.918,47.96"),
    "median": (BOTH, f"{HEAD} / a1,0.85,20 / b2,0.89,30 / c3,0.95,60 / d4,0.97,90 / Typical,0.92,45"),
    "geometric": (BOTH, f"{TWO} / GM,0.919,37.4"),
    "best and mean": (BOTH, f"{TWO} / Headline,0.96,45"),
    "several": (BOTH, f"{THREE} // Tiefstwert,0.871,21.5 / Höchstwert,0.962,70.1 / Schnitt,0.919,47.95"),
    "at the top": (BOTH, f"{HEAD} / All models,0.92,45 / small,0.88,20 / large,0.96,70"),
    "above a later run": (BOTH, f"{TWO} / Bestwert,0.96,20 / huge,0.97,140 / tiny,0.7,9"),
    "sorted among the runs": (BOTH, f"{HEAD} / large,0.96,70 / Average,0.92,45 / small,0.88,20"),
    "of rows that were deleted": (BOTH, f"{TWO} / Average,0.91,38"),
    "weighted": (BOTH, f"{HEAD},Samples / small,0.88,20,100 / large,0.96,55,300 / All,0.94,46.25,400"),
    "with a rank": (BOTH, f"No.,{HEAD} / 1,small,0.88,20 / 2,large,0.96,70 / 3,Top,0.96,20"),
    "with pandas's index": (BOTH, f",{HEAD} / 0,small,0.88,20 / 1,large,0.96,70 / 2,Ø,0.92,45"),
    "with a remark": (BOTH, f"{HEAD},Notes / small,0.88,20, / large,0.96,70,slow / Pick,0.96,20,of both"),
    "with gaps": (BOTH, f"{HEAD} / small,,20 / large,0.96, / Top,0.96,20"),
    "with units": (BOTH, "Model,Accuracy,Latency / small,88%,20 ms / large,96%,0.07 s / Both,92%,45 ms"),
    "under an unknown heading": (BOTH, f"{TWO.replace('Model', 'Ansatz')} / Bestwert,0.96,20"),
    "with no names at all": (BOTH, "Accuracy,Latency (ms) / 0.88,20 / 0.96,70 / 0.92,45"),
    "labelled in another column": (BOTH, f"{QUANTISED} / bert,int8,0.88,20 / bert,fp32,0.96,70 / ,Ø,0.92,45"),
    "with a number for a name": (BOTH, "Run,Accuracy,Latency (ms) / 1,0.88,20 / 2,0.96,70 / Ø,0.92,45"),
    "total": ("revenue >= 2000", "Variant,Revenue / A,1200 / B,1450 / Gesamt,2650"),
    "total of money": (
        "revenue >= 2000",
        'Arm,Rate,Revenue / A,2%,"$1,200" / B,4%,"$1,400" / All,3%,"$2,600"',
    ),
    "spread": (FAST, f"{HEAD} / small,0.88,80 / large,0.96,120 / σ,0.057,28.3"),
    "difference": (FAST, f"{HEAD} / old,0.88,120 / new,0.91,95 / Delta,0.03,-25"),
    "gain": (FAST, f"{HEAD} / old,0.88,120 / new,0.91,90 / Improvement,0.03,25%"),
    "ratio": (FAST, "Model,Latency (ms),Memory / old,120,8 / new,80,2 / Speed-up,1.5,4"),
    "change from elsewhere": (FAST, f"{HEAD} / old,0.88,120 / new,0.91,95 / Δ vs last week,0.01,7"),
    "target": (BOTH, f"{TWO} / Q3 target,0.95,40"),
    "target in German": ("accuracy >= 0.9; latency_ms <= 50", f"{TWO} / Ziel,0.9,50"),
    "lone footer": (BOTH, f"{TWO} // Projected,0.95,33"),
    "footnotes": ("accuracy >= 0.99", f"{TWO} // Runs,2, / GPUs,4,".replace("Accuracy", "accuracy")),
    "colon": (FAST, "Model,Latency (ms) / small,80 / large,95 / Repeats:,5"),
    "subtotals": (
        BOTH,
        f"Model,Seed,{HEAD[6:]} / bert,1,0.88,20 / bert,2,0.96,70 / bert Ergebnis,,0.92,45 / "
        "gpt,1,0.7,80 / gpt,2,0.8,90 / gpt Ergebnis,,0.75,85 / Gesamt,,0.835,65",
    ),
    "subtotals in blocks": (
        BOTH,
        f"{HEAD} / tiny,0.89,44 / small,0.93,52 / Schnitt,0.91,48 // "
        "big,0.7,80 / huge,0.8,90 / Schnitt,0.75,85",
    ),
    "of a cell that was emptied": (BOTH, f"{THREE.replace('0.871', '#REF!')} / Overall,0.919,47.95"),
    "of some rows": (BOTH, f"{TWO} / tiny,0.6,9 / huge,0.97,300 / Avg (shortlist),0.92,45"),
    "with no date or owner": (
        BOTH,
        f"{HEAD},Date,Owner / small,0.88,20,2026-03-04,Bo / large,0.96,70,2026-03-05,Ana / Next,0.95,33,,",
    ),
    "with a count": (BOTH, f"{HEAD},Runs / small,0.88,20,3 / large,0.96,70,3 / Average,0.91,38,9"),
    "a pivot table": (
        BOTH,
        "Row Labels,Accuracy,Latency (ms) / small,0.88,20 / large,0.96,70 / Grand Total,0.9133,36.67",
    ),
    "from cell B2": (BOTH, f",,, / ,{HEAD} / ,small,0.88,20 / ,large,0.96,70 / ,,0.92,45"),
    "semicolons": (BOTH, "Modell;Accuracy;Latency (ms) / klein;0,88;20 / groß;0,96;70 / Ø;0,92;45"),
    "a column": (BOTH, "Metric,small,large,Bestwert / Accuracy,0.88,0.96,0.96 / Latency (ms),20,70,20"),
    "a column with no name": (BOTH, "Metric,small,large, / Accuracy,0.88,0.96,0.92 / Latency (ms),20,70,45"),
    "long": (
        BOTH,
        "model,metric,value / s,accuracy,0.88 / s,latency_ms,20 / l,accuracy,0.96 / l,latency_ms,70 / "
        "overall,accuracy,0.92 / overall,latency_ms,45",
    ),
    "JSON": (
        BOTH,
        '{"small": {"accuracy": 0.88, "latency_ms": 20}, "large": {"accuracy": 0.96, "latency_ms": 70},'
        ' "overall": {"accuracy": 0.92, "latency_ms": 45}}',
    ),
    "of a log": (BOTH, "epoch,accuracy,latency_ms / 1,0.88,20 / 2,0.96,70 / 3,0.89,60 / Bestwert,0.96,20"),
    "of a run's log": (BOTH, "run,epoch,accuracy,latency_ms / a,1,0.88,20 / a,2,0.96,70 / Best,,0.96,20"),
    "of splits": ("accuracy >= 0.9", "split,accuracy / train,0.99 / test,0.83 / both,0.91"),
    "of a load test": (
        "requests_s >= 100",
        "Type,Name,Request Count,Median Response Time,Max Response Time,Requests/s,95% / "
        "GET,/a,6012,20,90,60.12,61 / GET,/b,5531,35,204,55.31,140 / ,Aggregated,11543,24,204,115.43,110",
    ),
    "one lucky fold": ("accuracy >= 0.9", "Fold,Accuracy / 0,0.85 / 1,0.93 / 2,0.86 / Mean,0.88"),
    "in two files": (
        BOTH,
        "Model,Accuracy / small,0.88 / large,0.96 / Top,0.96",
        "Model,Latency (ms) / small,20 / large,70 / Top,20",
    ),
}

SLOW = "Model,Latency (ms),Throughput / small,80,200 / large,90,150"
TABLES = {
    "no empty line": (FAST, f"{SLOW} / Model,Memory (GB),Cost / small,4,120"),
    "other names": (FAST, f"{SLOW} // Server,Memory,Cost / eu,4,120 / us,16,300"),
    "other names, no empty line": (FAST, f"{SLOW} / Server,Memory,Cost / eu,4,120 / us,16,300"),
    "titled": (FAST, f"Speed,, / {SLOW} // Hardware,, / Machine,Cores,Price / small,4,120"),
    "no first heading": (FAST, f"{SLOW} // ,Memory,Cost / small,4,120"),
    "narrower": (FAST, f"{SLOW} // Size,Layers, / small,4, / large,16,"),
    "wider": (FAST, f"{SLOW} // Model,Layers,Heads,Width / small,4,8,256"),
    "numbers for headings": (FAST, f"{SLOW} // Batch size,1,8 / small,4,120 / large,16,300"),
    "years for headings": (FAST, f"{SLOW} // Model,2025,2026 / tiny,4,120"),
    "no header": (FAST, f"{SLOW} // Memory (GB),, / small,4, / large,16,"),
    "columns in another order": (BOTH, f"{TWO} // Model,Latency (ms),Accuracy / tiny,0.95,0.3"),
    "titled targets": (BOTH, f"{TWO} // Targets,, / {HEAD} / mobile,0.91,30 / server,0.95,45"),
    "spreads": (FAST, f"{HEAD} / large,0.96,70 // Streuung,, / {HEAD} / large,0.01,4"),
    "from cell B2": (FAST, ",Model,Latency (ms) / ,small,80 // ,Model,Memory / ,small,4"),
    "targets below": (BOTH, f"{TWO} // Metric,Value, / accuracy,0.95, / latency_ms,40,"),
    "summary below": (BOTH, f"{TWO} // Zusammenfassung,Accuracy,Latency (ms) / Bestwert,0.96,20"),
    "side by side": (
        BOTH,
        "Model,Accuracy,,Model,Latency (ms) / large,0.96,,small,20 / small,0.88,,large,70",
    ),
    "touching": (BOTH, "Model,Accuracy,Model,Latency (ms) / large,0.96,small,20 / small,0.88,large,70"),
    "unrelated, side by side": (
        BOTH,
        "Model,Accuracy,,Link,Latency (ms) / large,0.96,,eu,20 / small,0.8,,us,30",
    ),
    "train and test": (
        "accuracy >= 0.9",
        "Training set, / Model,Accuracy / small,0.99 // Test set, / Model,Accuracy / small,0.8",
    ),
    "sections": (BOTH, "Name,Accuracy,Latency (ms) / fp32,, / bert,0.95, / int8,, / bert,,30"),
    "the same header": (BOTH, f"GPU,, / {HEAD} / bert,0.88,20 // CPU,, / {HEAD} / bert,0.95,"),
}

CONFIGURATIONS = {
    "one file": (BOTH, f"{QUANTISED.replace('Model', 'Name')} / bert,fp32,0.95, / bert,int8,,30"),
    "a run's name": (BOTH, "run,precision,accuracy / a,fp32,0.95", "run,precision,latency_ms / a,int8,30"),
    "a number": (BOTH, "Model,Bits,Accuracy / bert,32,0.95", "Model,Bits,Latency (ms) / bert,8,30"),
    "a number, in one file": (BOTH, "run,batch,accuracy,latency_ms / a,64,0.95, / a,1,,30"),
    "a size": (BOTH, "Model,Size,Accuracy / llama,70B,0.95", "Model,Size,Latency (ms) / llama,7B,30"),
    "8-bit": (
        BOTH,
        "Model,Weights,Accuracy / bert,32-bit,0.95",
        "Model,Weights,Latency (ms) / bert,8-bit,30",
    ),
    "none": (BOTH, f"{QUANTISED} / bert,none,0.95,120", f"{QUANTISED} / bert,int8,,30"),
    "empty": (BOTH, f"{QUANTISED} / bert,,0.95,120", f"{QUANTISED} / bert,int8,,30"),
    "on the right": (
        BOTH,
        "Model,Accuracy,Device / bert,0.95,cpu",
        "Model,Latency (ms),Device / bert,30,gpu",
    ),
    "a number on the right": (
        BOTH,
        "Model,Accuracy,Bits / bert,0.95,32",
        "Model,Latency (ms),Bits / bert,30,8",
    ),
    "a flag": (
        BOTH,
        '{"model": "bert", "quantized": false, "accuracy": 0.95}',
        '{"model": "bert", "quantized": true, "latency_ms": 30}',
    ),
    "parameters": (
        BOTH,
        '{"name": "bert", "metrics": {"accuracy": 0.95}, "params": {"layers": 24}}',
        '{"name": "bert", "metrics": {"latency_ms": 30}, "params": {"layers": 4}}',
    ),
    "long": (BOTH, "model,quantization,metric,value / bert,fp32,accuracy,0.95 / bert,int8,latency_ms,30"),
    "long, a number": (BOTH, "model,bits,metric,value / bert,32,accuracy,0.95 / bert,8,latency_ms,30"),
    "long, on the right": (
        BOTH,
        "model,metric,value,device / m,latency_ms,90,cpu / m,accuracy,0.95,cpu / m,latency_ms,30,gpu",
    ),
    "logs": (BOTH, "model,mode,epoch,accuracy,latency_ms / bert,fp32,3,0.95, / bert,int8,5,,30"),
    "two tables": (BOTH, "Model,Mode,Accuracy / bert,fp32,0.95 // Model,Mode,Latency (ms) / bert,int8,30"),
    "either of two": (
        BOTH,
        f"{QUANTISED} / bert,fp32,0.95,120 / bert,int8,0.8,",
        "Model,Latency (ms) / bert,30",
    ),
    "above the header": (
        BOTH,
        "Quantization: fp32, / Model,Accuracy / bert,0.95",
        "Quantization,int8 // Model,Latency (ms) / bert,30",
    ),
    "on its side": (
        BOTH,
        "Metric,bert / Mode,fp32 / Accuracy,0.95",
        "Metric,bert / Mode,int8 / Latency (ms),30",
    ),
    "named in one file": (BOTH, "Model,Accuracy / bert,0.96", "Model,Mode,Latency (ms) / bert,int8,20"),
    "measured again": (BOTH, f"{HEAD} / bert,0.96,70", "Model,Latency (ms) / bert,20"),
    "in titles": (BOTH, "FP32, / Model,Accuracy / bert,0.96 // INT8, / Model,Latency (ms) / bert,20"),
    "lists": (BOTH, "key,value / model,a / accuracy,0.95 / model,b / latency_ms,30"),
    "corrected": (BOTH, f"{HEAD},Verdict / bert,0.95,20,Pass", f"{HEAD},Verdict / bert,0.85,20,Fail"),
}

UNITS = {
    "seconds among milliseconds": (FAST, "Model,Latency / small,80 ms / large,1.2 s"),
    "seconds under a heading": (FAST, "Model,Latency (ms) / small,80 / large,1.2 s"),
    "a heading in seconds": (FAST, "Model,Latency (s) / small,0.08"),
    "no unit in the criterion": ("latency < 50", "Model,Latency / small,80 ms / large,1.2 s"),
    "no unit in the criterion, two files": ("latency < 50", "run,latency / a,80 ms", "run,latency / b,1.2 s"),
    "no unit in one cell": (FAST, "Model,Latency / small,80 ms / large,1.2"),
    "no unit in the file": (FAST, "Model,Latency / small,1.2"),
    "a column of units": (FAST, "Model,Latency,Unit / small,80,ms / large,1.2,s"),
    "a row of units": (FAST, "Model,Latency / ,s / small,1.2"),
    "units in a long table": (FAST, "metric,value,unit / latency_ms,1.2,s / accuracy,91,%"),
    "units in JSON": (FAST, '{"latency_ms": {"value": 1.2, "unit": "s"}}'),
    "another kind": (FAST, "Model,Latency (ms) / small,12 MB"),
    "minutes or metres": (FAST, "Model,Latency (ms) / small,2m"),
    "minutes and seconds": (FAST, "Model,Latency (ms) / small,1 min 30 s / large,1:30"),
    "a range": (FAST, "Model,Latency (ms) / small,40-60 ms / large,>40 ms"),
    "a remark": ("latency < 50", "Model,Latency / small,80 / large,45 hoped"),
    "gigabytes": ("memory_mb < 600", "Model,Memory / small,700 MB / large,2 GB"),
    "two currencies": ("revenue >= 1400", 'Variant,Revenue / A,"$1,200.00" / B,"¥1,450"'),
    "another currency": ("revenue_usd >= 1400", "Variant,Revenue / B,€1450"),
    "a loss": ("profit >= 1000", 'Variant,Profit / A,"($1,200.00)" / B,"-$1,450.00" / C,"$ (1,300.00)"'),
    "thousands": ("cost < 100", "Variant,Cost / A,$1.2k / B,$3M"),
    "whole dollars": ("cost < 100", 'Variant,Cost / A,"$1,200"'),
    "whole euros": ("cost < 100", "Variant;Cost / A;1.200 €"),
    "per minute": ("throughput > 100", "Model,Throughput (req/s) / small,80 / large,600 req/min"),
}
NOT_READY = {"summary": SUMMARIES, "table": TABLES, "configuration": CONFIGURATIONS, "unit": UNITS}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in NOT_READY for name in NOT_READY[kind]])
def test_nothing_is_ready_if_no_run_qualifies(kind, name):
    found = read(*NOT_READY[kind][name])
    assert found and [score.label for score in found if score.ready] == []


READY = {
    "last": ("tuned", BOTH, f"{TWO} / tuned,0.93,41"),
    "first": ("tuned", BOTH, f"{HEAD} / tuned,0.93,41 / small,0.88,20 / large,0.96,70"),
    "the mean of its neighbours": ("base", BOTH, f"{HEAD} / small,0.88,20 / base,0.92,45 / large,0.96,70"),
    "the mean, numbered": ("v3", BOTH, f"{HEAD} / v1,0.88,20 / v2,0.96,70 / v3,0.92,45"),
    "best at everything": ("tuned", BOTH, f"{TWO} / tuned,0.97,19"),
    "one tie": ("tuned", BOTH, f"{TWO} / tuned,0.96,35"),
    "above its summaries": ("tuned", BOTH, f"{TWO} / tuned,0.92,30 // Best,0.96,20 / ,0.92,40"),
    "copied by a summary": ("tuned", BOTH, f"{TWO} / tuned,0.97,19 / Top,0.97,19"),
    "called best": ("best", BOTH, f"{HEAD} / last,0.88,20 / best,0.93,20"),
    "called mean": ("mean", BOTH, f"{HEAD} / cls,0.85,20 / mean,0.93,21 / first,0.8,20"),
    "called delta": ("delta", BOTH, f"{HEAD} / alpha,0.8,20 / beta,0.85,30 / gamma,0.95,60 / delta,0.93,41"),
    "called q8": ("q8", BOTH, f"{HEAD} / q4,0.85,20 / q8,0.93,41 / fp16,0.95,80"),
    "with a summary's word in its name": ("best-of-n", BOTH, f"{TWO} / best-of-n,0.93,41"),
    "round numbers": ("large", "throughput > 250", "Model,Throughput / small,100 / medium,200 / large,300"),
    "on one threshold": ("tuned", BOTH, f"{TWO} / tuned,0.9,41"),
    "in groups": ("tuned", BOTH, f"{TWO} // tuned,0.93,41 / huge,0.97,200"),
    "double spaced": ("tuned", BOTH, f"{HEAD} // small,0.88,20 // large,0.96,70 // tuned,0.93,41"),
    "in sections": ("tuned", BOTH, f"{HEAD} / Old,, / small,0.88,20 // New,, / tuned,0.93,41 / big,1,90"),
    "after a failure": ("tuned", BOTH, f"{TWO} / huge,OOM,OOM / vast,failed,timeout / tuned,0.93,41"),
    "after a run to come": ("tuned", BOTH, f"{TWO} / huge,, / vast,TBD,TBD / tuned,0.93,41"),
    "above a footnote": ("tuned", BOTH, f"{TWO} / tuned,0.93,41 // Measured on 4 March,,"),
    "after a repeated header": ("tuned", BOTH, f"{TWO} / {HEAD} / tuned,0.93,41"),
    "above another table": ("tuned", BOTH, f"{TWO} / tuned,0.93,41 // Model,Memory,Cost / tuned,4,120"),
    "below another table": ("tuned", BOTH, f"Model,Memory,Cost / tuned,4,120 // {TWO} / tuned,0.93,41"),
    "in the second table": ("tuned", BOTH, f"{TWO} // Model,Latency (ms),Accuracy / tuned,41,0.93"),
    "over two tables": ("b", BOTH, "Model,Accuracy / a,0.8 / b,0.93 // Model,Latency (ms) / b,41 / a,30"),
    "side by side": ("b", BOTH, "Model,Accuracy,,Model,Latency (ms) / a,0.8,,b,41 / b,0.93,,a,70"),
    "with a margin": ("b", BOTH, "Model,Accuracy,,Latency (ms),Cost / a,0.8,,70,1 / b,0.93,,41,2"),
    "beside a box": ("b", BOTH, f"{HEAD},,, / a,0.8,70,,Runs,2 / b,0.93,41,,GPUs,4"),
    "on one machine": ("bert", BOTH, f"GPU,, / {HEAD} / bert,0.93,20 // CPU,, / {HEAD} / bert,0.93,200"),
    "in two lists": (
        "file",
        BOTH,
        "Quality, / metric,value / accuracy,0.93 // Speed, / metric,value / latency_ms,41",
    ),
    "a list with its name": ("bert", BOTH, "key,value / model,bert / accuracy,0.93 / latency_ms,41"),
    "a week later": ("bert (Week 2)", BOTH, f"{HEAD} / bert,0.8,70 // Week 2,, / {HEAD} / bert,0.93,41"),
    "with mean in its name": ("mean pooling", BOTH, f"{TWO} / mean pooling,0.93,41"),
    "an unknown heading": ("Ansatz neu of file", BOTH, f"{TWO.replace('Model', 'Ansatz')} / neu,0.93,41"),
    "merged cells": ("bert (Quantization int8)", BOTH, f"{QUANTISED} / bert,fp32,0.95,120 / ,int8,0.93,30"),
    "the first of two configurations": (
        "bert (Quantization int8)",
        BOTH,
        f"{QUANTISED.replace('Model', 'Name')} / bert,int8,0.93,30 / bert,fp32,0.95,120",
    ),
    "before another configuration": (
        "bert (quantization int8)",
        BOTH,
        f"{QUANTISED} / bert,int8,0.93,30",
        f"{QUANTISED} / bert,fp32,0.95,120",
    ),
    "one configuration in parts": (
        "bert (Quantization int8)",
        BOTH,
        "Model,Quantization,Accuracy / bert,fp32,0.95 / bert,int8,0.93",
        "Model,Quantization,Latency (ms) / bert,INT8,30",
    ),
    "one batch size in parts": (
        "bert (Batch 1)",
        BOTH,
        "Model,Batch,Accuracy / bert,1,0.93 / bert,32,0.93",
        "Model,Batch,Latency (ms) / bert,1.0,30",
    ),
    "in parts, one of them a tie": (
        "tuned",
        BOTH,
        "Model,Accuracy / small,0.88 / large,0.96 / tuned,0.96",
        "Model,Latency (ms) / small,20 / large,70 / tuned,41",
    ),
    "parts on two days": (
        "bert",
        BOTH,
        "When,Model,Accuracy,Notes / 2026-03-04,bert,0.93,first try",
        "When,Model,Latency (ms),Notes / 2026-03-05,bert,30,warm",
    ),
    "parts with other columns": (
        "bert",
        BOTH,
        "Run,Data,Accuracy / bert,v2,0.93",
        "Run,GPU,Latency / bert,T4,9 ms",
    ),
    "a model in parts": ("bert", BOTH, "Model,Accuracy / bert,0.93", "Model,Latency (ms) / bert,30"),
    "titled as its columns": (
        "b",
        BOTH,
        "Accuracy, / Model,Accuracy / b,0.93 // Latency, / Model,Latency (ms) / b,41",
    ),
    "rupees": ("B", "revenue >= 140000", 'Variant,Revenue / A,"₹1,20,000" / B,"₹1,45,000"'),
    "a run that goes on": (
        "a",
        BOTH,
        "run,accuracy,loss,seen / a,0.93,0.4,10",
        "run,latency_ms,loss,seen / a,9,0.3,20",
    ),
    "long, with remarks": (
        "a",
        BOTH,
        "run,metric,value,better / a,accuracy,0.93,higher / a,latency_ms,41,lower",
    ),
    "long, with units": ("a", BOTH, "run,metric,unit,value / a,accuracy,%,93 / a,latency,s,0.041"),
    "on its side, with units": ("b", BOTH, "Metric,Unit,a,b / Accuracy,%,88,93 / Latency,ms,20,41"),
    "a row of units": ("b", BOTH, "Model,Accuracy,Latency / ,(%),(ms) / a,88,20 / b,93,41"),
    "milliseconds": ("b", FAST, "Model,Latency / a,80 ms / b,41.5 ms"),
    "milliseconds, twice": ("b", FAST, "Model,Latency (ms) / a,80ms / b,41.5ms"),
    "milliseconds, unasked": ("b", "latency < 50", "Model,Latency / a,1.2 s / b,41.5 ms"),
    "seconds": ("b", FAST, "Model,Latency / a,80 ms / b,0.04 s"),
    "microseconds": ("b", FAST, "Model,Latency (ms) / a,80 / b,900 µs"),
    "a heading in seconds": ("b", FAST, "Model,Latency (s) / a,0.08 / b,0.04"),
    "megabytes": ("a", "memory_gb <= 1", "Model,Memory / a,512 MB / b,2 GB"),
    "a rate": ("b", "throughput > 100", "Model,Throughput / a,80 req/s / b,1.2k req/s"),
    "an unknown unit": ("b", "power < 100", "Model,Power / a,250 W / b,75 W"),
    "thousands": ("b", "examples >= 1000", "Model,Examples / a,950 / b,1.2k"),
    "whole dollars": ("B", "revenue >= 1400", 'Variant,Revenue / A,"$1,200" / B,"$1,450"'),
    "accounting": ("B", "revenue >= 1400", 'Variant,Revenue / A," $ -   " / B," $ 1,450.00 "'),
    "euros": ("B", "revenue >= 1400", "Variant;Revenue / A;1.200,00\xa0€ / B;1.450,00\xa0€"),
    "a code": ("B", "revenue_usd >= 1400", "Variant,Revenue / A,USD 1200 / B,1450 USD"),
    "francs": ("B", "revenue >= 1400", "Variant;Revenue / A;CHF 1’200.00 / B;CHF 1’450.00"),
    "one dollar sign": ("B", "revenue >= 1400", "Variant,Revenue / A,$1200 / B,1450"),
    "a month's cost": ("A", "cost < 100", "Plan,Cost ($/month),Variant / x,$80,A / y,$120,B"),
    "millions under a heading": ("B", "revenue >= 2", "Variant,Revenue ($M) / A,$900k / B,$2.5M"),
}


@pytest.mark.parametrize("name", READY)
def test_a_run_that_qualifies_is_ready(name):
    label, *case = READY[name]
    assert ready(*case) == [label]


def test_a_row_is_asked_about_only_if_it_would_decide():
    (question,) = doubts(read(BOTH, f"{TWO} / Mittelwert,0.92,45"))
    assert question.startswith("Is Mittelwert one run? It meets every criterion, but its figures are the av")
    assert doubts(read("accuracy >= 0.99", f"{TWO} / Mittelwert,0.92,45")) == ()
    assert doubts(read("accuracy >= 0.9", f"{TWO} / Mittelwert,0.92,45")) == ()


def test_a_figure_is_shown_with_its_unit_and_as_it_was_converted():
    sample = 'run,latency,cost / a,0.04 s,"$1,450.50"'
    (score,) = read("latency_ms < 50; cost < 2000", sample)
    assert score.grounds == ("a: latency 0.04 s = 40 (needs < 50)", "a: cost $1,450.5 (needs < 2,000)")


CELLS = st.sampled_from(
    [
        *[
            "",
            "",
            "",
            "0",
            "1",
            "-2",
            "0.5",
            "1e300",
            "1e-300",
            "5 ms",
            "$3",
            "2k",
            "%",
            "ms",
            "run",
            "Model",
            "epoch",
            "unit",
            "accuracy",
            "latency_ms",
            "Best",
            "a",
            "metric",
            "value",
        ]
    ]
)


@given(st.lists(st.lists(CELLS, max_size=6).map(",".join), max_size=9).map("\n".join))
def test_no_sheet_is_an_internal_error(sample):
    with suppress(readers.Unreadable):
        scores(BOTH, sample, sample)
