"""Listeners go through `Service`, in the ways that an import contract can't see."""

import ast
from pathlib import Path

import bot
from bot.app import SLACK_FEATURES
from bot.slack import run_actions, trials

CHECKS = {"may_approve", "is_member", "is_guest", "channels_of", "readable_in"}
CHANGES = {"bot.engine.amend", "bot.engine.control", "bot.engine.decide"}
ROOT = Path(bot.__file__).parent


def bypasses(source):
    """Its uses of the permission checks of `Members`, and for Slack code, its imports that change runs."""
    imported, checks = set(), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            imported |= {node.module, *(f"{node.module}.{one.name}" for one in node.names)}
        elif isinstance(node, ast.Attribute) and node.attr in CHECKS:
            checks |= {node.attr} if ast.unparse(node.value).endswith("members") else set()
    is_slack_code = any(name.startswith("bot.slack") for name in imported)
    return checks | (imported & CHANGES if is_slack_code else set())


def test_no_listener_checks_permission_or_changes_a_run_by_itself():
    found = {path.relative_to(ROOT).as_posix(): bypasses(path.read_text()) for path in ROOT.rglob("*.py")}
    # The front end answers the engine, which has no viewer.
    assert [path for path in found if found[path]] == ["slack/frontend.py"]


def test_a_listener_that_did_would_be_noticed():
    source = (
        "from bot.engine import control\nfrom bot.slack import blocks\nservices.members.may_approve(u, c)"
    )
    assert bypasses(source) == {"bot.engine.control", "may_approve"}


def test_no_feature_takes_over_anothers_button_or_form():
    buttons = [*run_actions.BUTTONS, *(id for feature in SLACK_FEATURES for id in feature.buttons)]
    forms = [*run_actions.FORMS, *trials.FORMS, *(id for feature in SLACK_FEATURES for id in feature.forms)]
    assert (len(set(buttons)), len(set(forms))) == (len(buttons), len(forms))
