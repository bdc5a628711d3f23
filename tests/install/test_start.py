import subprocess
import sys

import pytest

from tests.install.package import ROOT
from tests.support.command import environment
from tests.support.meeting import vtt

# fmt: off
HEAVY = {
    "alembic", "anthropic", "apscheduler", "dbos", "docx", "fastapi", "fastembed", "genai_prices", "git",
    "github", "httpx2", "huggingface_hub", "jinja2", "jira", "lxml", "numpy", "onnxruntime",
    "prometheus_client", "psycopg", "requests", "slack_bolt", "slack_sdk", "sqlalchemy", "starlette",
    "uvicorn", "websockets",
}
# fmt: on


@pytest.mark.parametrize(("arguments", "says"), [(["--help"], "Usage"), (["read", "sync.vtt"], "Ana Ruiz")])
def test_help_and_read_load_no_heavy_library(tmp_path, arguments, says):
    (tmp_path / "sync.vtt").write_bytes(vtt())
    command = [sys.executable, "-X", "importtime", "-c", "from bot.cli import main; main()", *arguments]
    variables = environment(tmp_path, PYTHONPATH=str(ROOT))
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert says in done.stdout
    assert loaded & {"typer", *HEAVY} == {"typer"}
