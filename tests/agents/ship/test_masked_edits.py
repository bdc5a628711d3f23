"""The implementer changes a file whose credentials it never sees."""

import json

from tests.agents.model.test_masking import BODY, PRIVATE_KEY, TOKEN
from tests.agents.ship.test_diff_checks import lines
from tests.support.ship.implementer import committed, edit, finish, unrehearsed, works
from tests.support.ship.jobs import write
from tests.support.ship.partial_run import partial_run
from tests.support.ship.plans import document, task, writes

NOTES = f'token = "{TOKEN}"\nretries = 1\n{PRIVATE_KEY}\n'


def test_edits_keep_credentials_that_the_model_is_never_sent(approved, claude):
    run, ship_model = approved(document("NOTES.md"), extra={"OLD.md": NOTES}, revise=unrehearsed)
    shown = NOTES.replace(TOKEN, "[secret]")
    for line in BODY:
        shown = shown.replace(line, "[secret]")
    turns = [
        ("run", {"command": "cp OLD.md NOTES.md && cat NOTES.md"}),
        ("read_file", {"path": "NOTES.md", "first": 5, "last": 5}),
        write("NOTES.md", f"# Notes\n{shown}"),
        edit("NOTES.md", '"[secret]"\nretries = 1', '"[secret]"\nretries = 2'),
        finish("NOTES.md"),
    ]
    assert works(run, ship_model, *([turn] for turn in turns)).state == "done"
    assert committed(run) == {"NOTES.md": f"# Notes\n{NOTES}".replace("= 1", "= 2")}
    sent = json.dumps([request.body for request in claude.requests])
    assert not [secret for secret in (TOKEN, *BODY) if secret in sent]


def test_a_plans_edit_keeps_a_credential_that_the_plan_does_not_hold(approved):
    step = writes("NOTES.md", '"[secret]"\nretries = 2', old='"[secret]"\nretries = 1')
    run, _ = approved(task(steps=[step]), extra={"NOTES.md": NOTES})
    run.drain()
    assert committed(run) == {"NOTES.md": NOTES.replace("= 1", "= 2")}
    assert TOKEN not in run.card("PLAN-001").record.model_dump_json()


def test_a_mask_is_not_committed_for_a_value_and_an_example_is_no_secret(approved, claude):
    run, ship_model = approved(document("NOTES.md"), revise=unrehearsed)
    notes = "Try postgresql://scott:tiger@host/db.\n[secret]\nvalue = cache[secret]\n"
    turns = [
        write("NOTES.md", notes),
        write("NOTES.md", f"{notes}postgres://app:[secret]@db.acme.com/app\n"),
        edit("NOTES.md", "value =", 'token = "[secret]"\nvalue ='),
        finish("NOTES.md"),
    ]
    assert works(run, ship_model, *([turn] for turn in turns)).state == "done"
    assert committed(run) == {"NOTES.md": notes}
    assert json.dumps(claude.requests[-1].body).count("only stands for a credential") == 2


def test_an_example_login_does_not_hold_the_push_and_a_real_one_does(tmp_path):
    run = partial_run(tmp_path).commit({"calc.py": 'URL = "postgresql://scott:tiger@host/db"\n'})
    assert lines(run)[0] == []
    run.commit({"calc.py": 'URL = "postgresql://billing:lion@db.acme.com/db"\n'})
    assert lines(run)[0] == ["Secrets: a password in a URL in calc.py."]
