"""Import contracts can't see an assignment, so this reads the source."""

import ast
from pathlib import Path

import pytest

import bot

SOURCE = Path(bot.__file__).parent
MAY_ASSIGN = ("engine", "store", "local")
ROWS = ("RunRow", "StepRow", "RecordRow")
OTHER_STATES = ("turn",)
"""Names of rows that have a state of a feature's own."""


def assignments(source):
    """Return the lines that set the state of a run, a step or a record."""
    lines = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and node.attr == "state" and isinstance(node.ctx, ast.Store):
            lines += [node.lineno] * (ast.unparse(node.value) not in OTHER_STATES)
        elif isinstance(node, ast.Call) and any(keyword.arg == "state" for keyword in node.keywords):
            called = ast.unparse(node.func)
            updates = called.endswith(".values") and any(f"update({row})" in called for row in ROWS)
            lines += [node.lineno] * (called in ROWS or updates)
    return lines


@pytest.mark.parametrize(
    "source",
    [
        'step.state = "done"',
        'run.row.state, x = "active", 1',
        'RunRow(state="active")',
        'update(StepRow).values(state="done")',
    ],
)
def test_each_way_of_assigning_is_found(source):
    assert assignments(source) == [1]


def test_no_other_layer_assigns_a_state():
    files = [file for file in SOURCE.rglob("*.py") if file.relative_to(SOURCE).parts[0] not in MAY_ASSIGN]
    assert {str(file): lines for file in files if (lines := assignments(file.read_text()))} == {}
