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


def answer(team, name, value):
    team.edit(name, questions=tuple(one.set_to(value) for one in team.card(name).record.questions))


def test_a_doubtful_row_counts_only_while_a_person_says_that_it_is_a_run(team):
    team.opens()
    team.attaches(DOUBTFUL)
    assert team.ready == []
    assert "Is blend one run?" in team.shows() and "Is blend one run?" in team.shows("RES-001")
    answer(team, "RES-001", "yes")
    assert len(team.ready) == 1 and "Go ahead with blend" in team.shows()
    assert "Not ready" not in team.shows("RES-001")
    answer(team, "RES-001", "no")
    assert team.ready == [] and "Is blend" not in team.shows()


def test_approving_the_results_is_no_answer(team):
    team.opens()
    team.attaches(DOUBTFUL)
    team.decide("RES-001", "approved")
    assert team.ready == []
    answer(team, "RES-001", "yes")
    team.decide("RES-001", "approved")
    assert len(team.ready) == 1


def test_parts_that_differ_in_a_setting_are_one_run_only_if_a_person_says_so(team):
    team.opens()
    team.attaches("run,device,accuracy\na,gpu,0.95\n")
    team.attaches("run,device,labelled_examples\na,cpu,300\n")
    assert team.ready == [] and "differ in device" in team.shows("RES-002")
    answer(team, "RES-002", "no")
    assert team.ready == [] and "differ in device" not in team.shows()
    answer(team, "RES-002", "yes")
    assert len(team.ready) == 1


def test_a_configuration_that_only_one_file_names_is_asked_about(team):
    team.opens()
    team.attaches("model,accuracy\nbert,0.95\n")
    team.attaches("model,quantization,labelled_examples\nbert,int8,300\n")
    assert team.ready == [] and "differ in quantization" in team.shows("RES-002")
    answer(team, "RES-002", "yes")
    assert len(team.ready) == 1


def test_an_average_that_the_first_release_stored_does_not_count_until_it_is_attached_again(team):
    team.opens()
    team.attaches(DOUBTFUL)
    with team.engine.change(team.run_of("RES-001").id) as run:
        body = run.records["RES-001"].body
        rows = [{"name": one["name"], "figures": one["figures"]} for one in body["experiments"]]
        old = {"experiments": rows, "questions": [], "warnings": []}
        run.records["RES-001"].body = {k: v for k, v in body.items() if k != "screened"} | old
    team.attaches(f"{HEADER}weak,0.5,10\n")
    assert team.ready == [] and "attach the file again" in team.shows()
    team.attaches(DOUBTFUL)
    answer(team, "RES-003", "yes")
    assert len(team.ready) == 1


def test_a_run_that_is_exactly_on_the_thresholds_can_be_confirmed(team):
    team.opens()
    team.attaches(f"{HEADER}old,0.5,10\nnew,0.9,200\n")
    assert team.ready == []
    answer(team, "RES-001", "yes")
    assert len(team.ready) == 1


def test_the_question_is_answered_in_slack(slack, start):
    start()
    opens(slack)
    card = attaches(slack, DOUBTFUL).says("Is blend one run?")
    assert posted(slack, "Ready to decide") == []
    assert attaches(slack, f"{HEADER}weak,0.5,10\n").says("weak").buttons == ["Approve", "Reject"]
    slack.ana.click(card, "Edit")
    assert slack.ana.submit({"Is blend one run?": "Yes"}) == {}
    assert "blend" in post(slack, "Ready to decide").words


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
def test_a_credential_in_results_is_not_kept_and_the_card_says_to_rotate_it(team, secret, text):
    team.opens()
    team.attaches(text)
    assert secret.lower().encode()[:12] not in stored(team.engine.database).lower()
    assert "Rotate" in team.shows("RES-001") and "0.93" in team.shows("RES-001")


def test_nor_is_one_in_a_files_name_a_webhooks_run_or_a_refusal(team):
    team.opens()
    decisions = runs.undecided(team.engine, "C1")
    found = runs.matched('{"accuracy": 0.93}', f"{TOKEN}.json", decisions, run=TOKEN)
    runs.attach(team.engine, RunRow(channel="C1", started_by="ana"), found)
    team.settle()
    assert TOKEN.encode() not in stored(team.engine.database)
    for text in (f"run,accuracy\na,0.5\nb,0.5\nc,0,{TOKEN}\n", f"run,{TOKEN}\na,1\n"):
        with pytest.raises(Refused, match=r"\[secret]"):
            team.attaches(text)
