"""A person's answers about doubtful rows, and credentials in results."""

import pytest

from bot.engine.run import Refused
from bot.features.experiments import runs
from bot.store.tables import RunRow
from tests.features.experiments.experiments import GOOD, HEADER
from tests.features.experiments.test_in_slack import attaches, opens, post, posted
from tests.support.databases import stored

DOUBTFUL = f"{HEADER}sharp,0.96,100\nbroad,0.88,400\nblend,0.92,250\n"
TOKEN = "ghp_" + "aB3x" * 9


def answer(lab, name, value):
    lab.edits(name, questions=tuple(one.set_to(value) for one in lab.card(name).record.questions))


def test_a_doubtful_row_counts_only_while_a_person_says_that_it_is_a_run(lab):
    lab.opens()
    lab.attaches(DOUBTFUL)
    assert lab.ready == []
    assert "Is blend one run?" in lab.shows() and "Is blend one run?" in lab.shows("RES-001")
    answer(lab, "RES-001", "yes")
    assert len(lab.ready) == 1 and "Go ahead with blend" in lab.shows()
    assert "Not ready" not in lab.shows("RES-001")
    answer(lab, "RES-001", "no")
    assert lab.ready == [] and "Is blend" not in lab.shows()


def test_approving_the_results_is_no_answer(lab):
    lab.opens()
    lab.attaches(DOUBTFUL)
    lab.decides("RES-001", "approved")
    assert lab.ready == []
    answer(lab, "RES-001", "yes")
    lab.decides("RES-001", "approved")
    assert len(lab.ready) == 1


def test_parts_that_differ_in_a_setting_are_one_run_only_if_a_person_says_so(lab):
    lab.opens()
    lab.attaches("run,device,accuracy\na,gpu,0.95\n")
    lab.attaches("run,device,labelled_examples\na,cpu,300\n")
    assert lab.ready == [] and "differ in device" in lab.shows("RES-002")
    answer(lab, "RES-002", "no")
    assert lab.ready == [] and "differ in device" not in lab.shows()
    answer(lab, "RES-002", "yes")
    assert len(lab.ready) == 1


def test_a_configuration_that_only_one_file_names_is_asked_about(lab):
    lab.opens()
    lab.attaches("model,accuracy\nbert,0.95\n")
    lab.attaches("model,quantization,labelled_examples\nbert,int8,300\n")
    assert lab.ready == [] and "differ in quantization" in lab.shows("RES-002")
    answer(lab, "RES-002", "yes")
    assert len(lab.ready) == 1


def test_an_average_that_the_first_release_stored_does_not_count_until_it_is_attached_again(lab):
    lab.opens()
    lab.attaches(DOUBTFUL)
    with lab.engine.change(lab.run_of("RES-001").id) as run:
        body = run.records["RES-001"].body
        rows = [{"name": one["name"], "figures": one["figures"]} for one in body["experiments"]]
        old = {"experiments": rows, "questions": [], "warnings": []}
        run.records["RES-001"].body = {k: v for k, v in body.items() if k != "screened"} | old
    lab.attaches(f"{HEADER}weak,0.5,10\n")
    assert lab.ready == [] and "attach the file again" in lab.shows()
    lab.attaches(DOUBTFUL)
    answer(lab, "RES-003", "yes")
    assert len(lab.ready) == 1


def test_a_run_that_is_exactly_on_the_thresholds_can_be_confirmed(lab):
    lab.opens()
    lab.attaches(f"{HEADER}old,0.5,10\nnew,0.9,200\n")
    assert lab.ready == []
    answer(lab, "RES-001", "yes")
    assert len(lab.ready) == 1


def test_the_question_is_answered_in_slack(office, start):
    start()
    opens(office)
    card = attaches(office, DOUBTFUL).says("Is blend one run?")
    assert posted(office, "Ready to decide") == []
    assert attaches(office, f"{HEADER}weak,0.5,10\n").says("weak").buttons == ["Approve", "Reject"]
    office.ana.click(card, "Edit")
    assert office.ana.submit({"Is blend one run?": "Yes"}) == {}
    assert "blend" in post(office, "Ready to decide").words


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        (TOKEN, f"{HEADER}{TOKEN},0.93,240\n"),
        (TOKEN, f"run,accuracy,{TOKEN}\na,0.93,240\n"),
        (TOKEN, f"run,status,accuracy,notes\na,{TOKEN},0.93,1 {TOKEN}\n"),
        (TOKEN, f"{GOOD}\n{TOKEN},,\n{GOOD}"),
        (TOKEN, f"Key,{TOKEN},\n{GOOD}"),
        ("s3cr3tpw", '{"run": "a", "db": "postgres://me:s3cr3tpw@db/x", "accuracy": 0.93}'),
        ("9f8e7d6c5b4a39281706", '{"config": {"api_key": "9f8e7d6c5b4a39281706"}, "accuracy": 0.93}'),
    ],
)
def test_a_credential_in_results_is_not_kept_and_the_card_says_to_rotate_it(lab, secret, text):
    lab.opens()
    lab.attaches(text)
    assert secret.lower().encode()[:12] not in stored(lab.engine.database).lower()
    assert "Rotate" in lab.shows("RES-001") and "0.93" in lab.shows("RES-001")


def test_nor_is_one_in_a_files_name_a_webhooks_run_or_a_refusal(lab):
    lab.opens()
    decisions = runs.undecided(lab.engine, "C1")
    found = runs.matched('{"accuracy": 0.93}', f"{TOKEN}.json", decisions, run=TOKEN)
    runs.attach(lab.engine, RunRow(channel="C1", started_by="ana"), found)
    lab.settle()
    assert TOKEN.encode() not in stored(lab.engine.database)
    for text in (f"run,accuracy\na,0.5\nb,0.5\nc,0,{TOKEN}\n", f"run,{TOKEN}\na,1\n"):
        with pytest.raises(Refused, match=r"\[secret]"):
            lab.attaches(text)
