import pytest

from tests.support import repos
from tests.support.ship.model import scripted_ship
from tests.support.ship.plans import FILES

UNCLEAR = {"understood": "Invoices get a total.", "question": "Before tax, or after?"}
OLD_FAILURE = {"test_old.py": FILES["test_count.py"].replace("2)", "9)")}


@pytest.mark.parametrize(
    ("extra", "checks", "seen"),
    [
        ({}, ["python3 -m unittest"], "1 test ran, and passed."),
        (OLD_FAILURE, ["python3 -m unittest"], "2 tests ran, and 1 fails already."),
        ({"test_count.py": None}, ["python3 -m unittest"], "No tests were found."),
    ],
)
def test_the_base_is_checked_before_any_model_is_asked(settings, claude, tmp_path, extra, checks, seen):
    with scripted_ship(settings, claude, tmp_path / "app", checks=checks) as (ship, ship_model):
        repos.commit(tmp_path / "app", extra)
        ship_model.will("clarifier", UNCLEAR)
        run = ship(go=False)
        run.advance("base_checker")
        assert not any(ship_model.requests.values())
        card = run.only("base check").card
        head = repos.git(tmp_path / "app", "rev-parse", "HEAD")
        assert (card.text, card.labels) == (seen, (f"trunk at {head[:7]}",))
        run.drain()
        assert run.steps["clarifier"] == "asking"


def test_a_task_keeps_its_commit_until_the_repository_is_checked_again(settings, claude, tmp_path):
    with scripted_ship(settings, claude, tmp_path / "app") as (ship, ship_model):
        ship_model.will("clarifier", UNCLEAR)
        run, first = ship(), repos.git(tmp_path / "app", "rev-parse", "HEAD")
        newer = repos.commit(tmp_path / "app", {"README.md": "Invoices.\n"})
        run.again("clarifier", "After.")
        assert run.only("plan").record.base.commit == first
        run.again("base_checker")
        assert run.only("base check").record.base.commit == run.only("plan").record.base.commit == newer
