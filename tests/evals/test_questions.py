import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from evals import questions
from evals.__main__ import app
from evals.messages_api import MessagesApi
from evals.messages_api.answers import Calls
from evals.questions import cases

DATA = Path(questions.__file__).with_name("data")
URGENT = Calls(("answer", {"lists": [{"kind": "requirement", "priority": "P0"}]}))
DONE = Calls(("propose", {"done": ["ACT-005"]}))


def test_the_projects_own_questions_load():
    assert len(cases.load(DATA)[1]) == 40


@pytest.mark.long
def test_replies_are_scored_and_written_out(tmp_path, model_folder):
    asked = [
        {"asks": "what is urgent?", "lists": ["REQ-001", "REQ-004"]},
        {"asks": "and how many?", "follows": True, "count": 3},
        {"asks": "what is urgent for me?", "in": "DM", "by": "Priya Nair", "lists": ["REQ-001", "REQ-004"]},
        {"asks": "tick it off", "proposes": {"kind": "done", "records": ["ACT-005"]}},
        {"asks": "tick it off?", "in": "Payments sync", "unknown": True},
    ]
    shutil.copy(DATA / "project.yaml", tmp_path)
    (tmp_path / "questions.yaml").write_text(yaml.dump([{"by": "Sam Okafor"} | one for one in asked]))
    with MessagesApi(lambda request: DONE if "tick it off" in request.user else URGENT) as api:
        arguments = ["questions", str(tmp_path), "--live", "--answers", str(tmp_path / "answers.md")]
        env = {"ANTHROPIC_API_KEY": "dummy-key", "ANTHROPIC_BASE_URL": api.url}
        words = CliRunner().invoke(app, arguments, env=env, catch_exceptions=False).output
    assert "2 of 5 right\nModel calls: median 1, most 1" in words
    assert "wrong count: 2, not 3" in words
    assert "wrong list: REQ-001 REQ-004 REQ-007, not REQ-001 REQ-004" in words
    assert "proposes a change" in words
    assert "Card details never touch our servers." in (tmp_path / "answers.md").read_text()
