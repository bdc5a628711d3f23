"""A small git repository for the demo to ship into, with the fault that the sample meeting complains of."""

import shutil
from importlib import resources
from pathlib import Path

from git import Actor, Repo

CHANGE = "/ship Keep accented characters in customer names intact when the export is opened in a spreadsheet"
SUFFIX = ".sample"
"""Ends every sample file's name, so that no tool takes the sample's code for ours."""


def create(folder: Path) -> None:
    """Create the repository. One that already exists is kept, with the branches shipped to it."""
    if folder.exists():
        return
    # It is built in another folder, so that an interruption leaves no partial repository.
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    with resources.as_file(resources.files("bot.local") / "sample" / "invoices") as sample:
        files = {
            file.relative_to(sample).with_suffix(""): file.read_bytes() for file in sample.rglob(f"*{SUFFIX}")
        }
    for path, data in files.items():
        (draft / path).parent.mkdir(parents=True, exist_ok=True)
        (draft / path).write_bytes(data)
    with Repo.init(draft, initial_branch="main", template="", allow_unsafe_options=True) as repository:
        author = Actor("Countersign", "countersign@localhost")
        repository.index.add([str(path) for path in files])
        repository.index.commit("Export invoices as CSV", author=author, committer=author, skip_hooks=True)
    draft.rename(folder)
