"""Real installs, which need a package index, used from a folder whose own files have our names."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from urllib.request import Request, urlopen

import pytest
from websockets.sync.client import connect

from tests.install.package import PACKAGES, ROOT, build, tracked
from tests.support.command import environment
from tests.support.meeting import MIGRATION, vtt

pytestmark = pytest.mark.long

DECOY = "raise SystemExit('This belongs to the user.')"


@pytest.fixture(scope="module", params=["a wheel, with the constraints", "a git URL, with none"])
def installed(request, tmp_path_factory):
    """The command. From git, it is that of the last commit."""
    folder = tmp_path_factory.mktemp("installed")
    if "wheel" in request.param:
        source = [build("wheel", ROOT, folder / "dist"), "--constraint", ROOT / "constraints.txt"]
    else:
        source = [f"git+{ROOT.as_uri()}"]
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python"]
    for command in (
        [sys.executable, "-m", "venv", "--without-pip", folder / "venv"],
        [*pip, "install", "--quiet", "--no-compile", *source],
        [*pip, "check"],
    ):
        subprocess.run(command, cwd=folder, env=variables, check=True)
    return folder / "venv/bin/countersign"


@pytest.fixture
def folder(tmp_path):
    packages = (f"{package}/__init__.py" for package in PACKAGES)
    for name in (*packages, *tracked("prompts", "migrations", "bot/local/page"), "alembic.ini"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(DECOY)
    (tmp_path / "sync.vtt").write_bytes(vtt())
    return tmp_path


@pytest.fixture
def key(claude):
    return {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url}


def process(installed, folder, **variables):
    command = [installed, "process", "sync.vtt", "--json"]
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment(folder, **variables)))


@contextmanager
def demo(installed, folder, **variables):
    options = {
        "cwd": folder,
        "env": environment(folder, **variables),
        "stdout": subprocess.PIPE,
        "text": True,
    }
    with subprocess.Popen([installed, "demo", "--port", "0"], **options) as running:
        try:
            said = running.stdout.readline()
            assert said, "The demo did not start."
            yield said.split()[1].rstrip("/")
        finally:
            running.terminate()
    assert running.returncode == 0


def test_process_drafts_with_no_key(installed, folder):
    result = process(installed, folder)
    assert (result["mode"], result["failures"]) == ("offline", [])
    assert {"requirement", "decision", "action"} <= {item["kind"] for item in result["items"]}


def test_process_sends_the_packaged_prompts(installed, folder, key, claude):
    result = process(installed, folder, **key)
    assert (result["mode"], result["failures"]) == ("model", [])
    assert MIGRATION in {item["text"] for item in result["items"]}
    (asked,) = [request for request in claude.requests if request.title == "MinutesReply"]
    assert (ROOT / "prompts/requirements/minutes.md").read_text()[:60] in asked.system
    assert not any(DECOY in request.system + request.user for request in claude.requests)


def test_the_demo_serves_its_page_and_drafts_the_sample_meeting(installed, folder):
    with demo(installed, folder) as url:
        page = ROOT / "bot/local/page"
        assert urlopen(url).read() == (page / "index.html").read_bytes()
        for file in page.iterdir():
            assert urlopen(f"{url}/static/{file.name}").read() == file.read_bytes()
        with connect(f"{url.replace('http', 'ws', 1)}/live", origin=url, proxy=None) as live:
            while not (scene := json.loads(live.recv(120)))["connected"]:
                pass
            (product,) = [channel["id"] for channel in scene["channels"] if channel["name"] == "product"]
            body, headers = (
                json.dumps({"channel": product}),
                {"Content-Type": "application/json", "Origin": url},
            )
            urlopen(Request(f"{url}/as/{scene['me']}/sample", body.encode(), headers)).close()
            while "REQ-001" not in (shown := live.recv(120)):
                pass
    assert "Approve" in shown


def test_the_demo_makes_its_sample_repository(installed, folder, key):
    with demo(installed, folder, **key):
        made = subprocess.check_output(["git", "ls-files"], cwd=folder / "home/demo/invoices", text=True)
    sample = "bot/local/sample/invoices/"
    assert {f"{sample}{name}.sample" for name in made.split()} == tracked(sample)
