"""Real git repositories for tests, and small projects that need no download."""

import os
import subprocess

from bot.integrations.git.mirror import Remote
from bot.integrations.git.repository import SandboxedRepository
from bot.sandbox.conventions.installation import Tree
from bot.settings import Config, Limits, SandboxConfig, Source
from tests.support.tools import need

PYTHON = {
    "pyproject.toml": '[project]\nname = "calc"\nversion = "1.0"\n',
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
}
GO = {
    "go.mod": "module example.com/calc\n\ngo 1.19\n",
    "calc.go": "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n",
    "calc_test.go": (
        'package calc\n\nimport "testing"\n\n'
        'func TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n'
    ),
}
NODE = {
    "package.json": '{"name": "calc", "version": "1.0.0", "scripts": {"test": "node --test"}}\n',
    "calc.js": "exports.add = (a, b) => a + b;\n",
    "calc.test.js": (
        'const assert = require("node:assert");\nconst test = require("node:test");\n'
        'const { add } = require("./calc");\n\ntest("add", () => assert.equal(add(1, 2), 3));\n'
    ),
}


def git(folder, *arguments):
    """As the repository's owner would run it."""
    person = {"NAME": "Owner", "EMAIL": "owner@example.com"}
    env = {f"GIT_{role}_{key}": person[key] for role in ("AUTHOR", "COMMITTER") for key in person}
    env |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    ran = subprocess.run(
        [need("git", "git"), *arguments], cwd=folder, env=env, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def commit(folder, files, message="Change some files"):
    """Each value is text, bytes, or None to delete. Returns the hash."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    git(folder, "add", "--all", "--force")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", message)
    return git(folder, "rev-parse", "HEAD")


def make_repo(folder, files, default_branch="trunk"):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch", default_branch)
    commit(folder, files, "Begin")
    return folder


def repository(path, home, limits=None, alive=lambda: True, sandbox=None, **source):
    """`source` takes `setup` and `checks`."""
    if not sandbox:
        need("bwrap", "bubblewrap")
    config = Config(limits=limits or Limits(), sandbox=sandbox or SandboxConfig(backend="bubblewrap"))
    return SandboxedRepository(home, Remote(str(path)), Source(path=path, **source), config, alive)


def tree(files):
    return Tree({path: str(hash(text)) for path, text in files.items()}, files.get)
