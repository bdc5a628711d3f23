import ast
import re
import shutil
import sys
import tarfile
import zipfile
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.install.package import PACKAGES, PROJECT, ROOT, build, tracked

STRAYS = (".env", "countersign.toml", "board meeting.vtt", "home/bot.db", "bot/.env", "bot/__pycache__/a.pyc")
NEEDED = {
    "bot/local/page/index.html",
    "bot/local/sample/invoices/.gitignore.sample",
    "bot/sandbox/etc/passwd",
    "migrations/env.py",
    "prompts/requirements/minutes.cases.yaml",
    "prompts/requirements/minutes.md",
}


def test_the_wheel_made_from_the_sdist_holds_the_tracked_files_and_nothing_of_a_users(tmp_path):
    checkout = tmp_path / "checkout"
    for name in (*tracked(*PACKAGES, "pyproject.toml", "README.md", ".gitignore"), *STRAYS):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).touch() if name in STRAYS else shutil.copy(ROOT / name, checkout / name)
    with tarfile.open(build("sdist", checkout, tmp_path / "sdist")) as sdist:
        assert {name.partition("/")[2] for name in sdist.getnames()} & set(STRAYS) == set()
        sdist.extractall(tmp_path / "unpacked", filter="data")
    (unpacked,) = (tmp_path / "unpacked").iterdir()
    with zipfile.ZipFile(build("wheel", unpacked, tmp_path / "wheel")) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == tracked(*PACKAGES) >= NEEDED


def test_every_library_that_is_imported_is_a_declared_dependency():
    sources = "\n".join((ROOT / name).read_text() for name in tracked(*PACKAGES) if name.endswith(".py"))
    statements = re.findall(r"(?m)^ *(import [\w., ]+$|from \w[\w.]* import )", sources)
    imported = {
        name.partition(".")[0]
        for node in ast.parse("\n".join(re.sub(r"import $", "import _", one) for one in statements)).body
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [one.name for one in node.names])
    }
    libraries = imported - set(PACKAGES) - sys.stdlib_module_names
    required = (*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["bedrock"])
    declared = {canonicalize_name(Requirement(one).name) for one in required}
    owners = packages_distributions()
    assert {"dbos", "docx"} <= libraries
    assert {
        one for one in libraries if not declared & set(map(canonicalize_name, owners.get(one, ())))
    } == set()
