"""A Rust change whose test lies in the file that it mends, with the real Cargo."""

import pytest

from agents.ship.diff_checks import check_diff
from agents.ship.tester import tester
from tests.support.ship.partial_run import partial_run
from tests.support.tools import need

OLD = """pub fn half(n: i32) -> i32 { n / 2 }

#[cfg(test)]
mod tests {
    #[test]
    fn even() { assert_eq!(super::half(4), 2) }
}
"""
FILES = {"Cargo.toml": '[package]\nname = "calc"\nversion = "1.0.0"\n', "src/lib.rs": OLD}


@pytest.mark.long
@pytest.mark.parametrize(
    ("attribute", "n", "state", "found"),
    [
        ("", 3, "passed", "the base commit fails them"),
        ("", 4, "passed", "they do not fail on the base commit"),
        ("#[ignore]", 3, "not tested", "they do not fail on the base commit"),
    ],
)
def test_a_new_test_must_run_and_must_fail_on_the_old_code(tmp_path, attribute, n, state, found):
    need("cargo", "cargo")
    test = f"    #[test]{attribute}\n    fn rounds() {{ assert_eq!(super::half({n}), 2) }}\n}}\n"
    new = OLD.replace("n / 2", "(n + 1) / 2").removesuffix("}\n") + test
    run = partial_run(tmp_path, FILES, paths=["src/lib.rs"]).commit({"src/lib.rs": new})
    assert run.run(tester).state == state
    (check,) = (one for one in check_diff(run.branch, run.branch.diff()) if one.title == "New tests")
    assert found in check.line(200)
