"""Rust's tests, which lie in the file that they test."""

import pytest

from agents.code.diffs import FileDiff
from agents.code.test_parsing import cases, with_tests_of
from agents.code.weakening import adds_tests, lost_tests, parse_tests

CHECK = "assert_eq!(first(\"}\"), '}');"
SOURCE = f"""pub fn first<'a>(text: &'a str) -> char {{
    text.chars().next().unwrap_or('{{')
}}

#[cfg(test)]
mod tests {{
    use super::*;

    #[test]
    fn takes_one() {{
        let _ = r#"say "}}" "#;
        {CHECK}
    }}

    // #[test]
    fn shared() {{}}

    #[tokio::test]
    #[should_panic]
    async fn refuses() {{ first(""); }}
}}
"""


def parsed(after):
    return parse_tests([FileDiff("src/lib.rs", SOURCE, after, "+changed")])


def test_tests_are_named_by_their_modules():
    found = cases("src/lib.rs", SOURCE).values()
    assert [(one.name, one.line, one.asserts) for one in found] == [
        ("tests::takes_one", 10, True),
        ("tests::refuses", 20, True),
    ]


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("next()", "last()", []),
        ("takes_one", "takes_first", []),
        ("    #[test]\n    fn takes", "    fn takes", ["deleted"]),
        ("fn takes", '#[ignore = "slow"]\n    fn takes', ["skipped"]),
        ("#[cfg(test)]", "#[cfg(any())]", ["skipped", "skipped"]),
        (CHECK, "assert!(true);", ["no assertions left"]),
    ],
)
def test_a_test_in_a_source_file_can_be_lost(old, new, lost):
    assert [loss.how for loss in lost_tests(parsed(SOURCE.replace(old, new)))] == lost


def test_only_a_change_to_its_tests_adds_tests_and_they_can_be_put_on_the_old_code():
    fixed = SOURCE.replace("next()", "last()")
    tested = fixed.replace(CHECK, f"{CHECK} assert_eq!(first(\"ab\"), 'b');")
    assert (adds_tests(parsed(fixed)), adds_tests(parsed(tested))) == (False, True)
    assert with_tests_of(tested, SOURCE).split() == tested.replace("last()", "next()").split()
