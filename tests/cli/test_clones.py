"""A command that is given a clone uses the settings of the repository that it is a clone of."""

import pytest

from bot.cli.folder_project import with_project
from bot.settings import Config
from tests.support.repos import git, make_repo


@pytest.mark.parametrize(
    ("origin", "checks"),
    [
        ("git@localhost:Acme/API.git", ("make test",)),
        ("https://localhost/acme/api/", ("make test",)),
        ("https://localhost/not-acme/api", None),
    ],
)
def test_a_clone_has_its_origins_settings_and_stays_a_local_repository(settings, tmp_path, origin, checks):
    folder = make_repo(tmp_path / "clone", {"a.txt": "a\n"})
    git(folder, "remote", "add", "origin", origin)
    project = {"channels": ["C1"], "repositories": {"api": {"github": "acme/api", "checks": ["make test"]}}}
    configured = settings.model_copy(update={"config": Config.model_validate({"projects": {"a": project}})})
    source = with_project(configured, "terminal", folder).project("terminal").repositories["clone"]
    assert (source.checks, source.path, source.hosted_as) == (checks, folder, None)
