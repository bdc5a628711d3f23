"""Manifests that parse, and hold what they should not."""

import pytest

from agents.base import Failure
from bot.sandbox import conventions
from tests.support.repos import tree


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": "[project]\nname = 'a'\ndependencies = 1\n"},
        {"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages: [2027-13-45]\n"},
    ],
)
def test_a_wrong_value_is_a_failure_with_a_cause(files):
    with pytest.raises(Failure, match="a value of the wrong kind"):
        conventions.installation(tree(files), None)
