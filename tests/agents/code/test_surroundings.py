"""What a reviewer is shown around a change."""

from difflib import unified_diff

import pytest

from agents.code.diffs import FileDiff
from agents.code.listing import SURROUNDINGS_ROOM, listing, listing_with_surroundings


def changed(before, old, new, path="a.py"):
    after = before.replace(old, new)
    rows = unified_diff(before.splitlines(True), after.splitlines(True), path, path)
    return FileDiff(path, before, after, "".join(rows))


def shown(*arguments):
    (file,) = listing_with_surroundings([changed(*arguments)])
    return file.diff


def repeated(text, times):
    return "".join(text.replace("N", str(n)) for n in range(times))


STEPS = repeated("        step(N)\n", 8)
OTHERS = repeated("    def other_N(self):\n        return N\n\n", 40)
LATERS = repeated("    def later_N(self):\n        return N\n\n", 9)
PYTHON = f"""import json
import os
from shop.rates import (
    tax,
    unused,
)

FEE = 3
OTHER = 4


class Cart:
    def rounded(self, n):
        return round(n, 2)

{OTHERS}    @cached
    def total(
        self,
    ):
{STEPS}        price = 1
{STEPS}        return price

{LATERS}"""


def test_a_change_comes_with_its_method_its_class_and_what_it_uses():
    text = shown(PYTHON, "price = 1", "price = self.rounded(tax(FEE)) or os.sep")
    wanted = ("class Cart:", "@cached", "def total(", "return price", "round(n, 2)", "FEE = 3", "import os")
    assert [one for one in (*wanted, "from shop.rates", "    tax,") if one not in text] == []
    assert [one for one in ("other_", "later_", "OTHER", "json", "unused") if one in text] == []


def test_each_line_is_shown_once_in_order_under_its_own_number():
    file = changed(PYTHON, "        price = 1\n", "")
    rows = [row.split("\t") for row in listing_with_surroundings([file])[0].diff.split("\n") if row != "..."]
    numbered = [(int(number), text[1:]) for number, text in rows if number]
    assert numbered == sorted(set(numbered))
    assert all(file.after.split("\n")[number - 1] == text for number, text in numbered)
    assert rows[rows.index(["", "-        price = 1"]) - 1][1].strip() == "step(7)"
    assert "    @cached" in dict(numbered).values()


@pytest.mark.parametrize(
    ("opening", "each", "closing"),
    [
        ('describe("cart", () => {\n', '  it("case_N", () => {\nBODY  });\n\n', "});\n"),
        ("package cart\n\n", "func Test_case_N(t *testing.T) {\nBODY}\n\n", ""),
        ("mod tests {\n", "    #[test]\n    fn case_N() {\nBODY    }\n\n", "}\n"),
        ("public class Cart\n{\n", "    void case_N()\n    {\nBODY    }\n\n", "}\n"),
    ],
)
def test_a_test_is_shown_whole_and_alone_in_other_languages(opening, each, closing):
    body = "".join(f"        step(N, {n});\n" for n in range(12))
    text = shown(opening + repeated(each.replace("BODY", body), 9) + closing, "step(4, 6)", "leap()")
    assert "case_4" in text and "step(4, 11)" in text
    assert "step(3," not in text and "step(5," not in text


def test_of_a_very_long_function_the_first_line_and_the_nearest_are_shown():
    text = shown("def run():\n" + repeated("    step(N)\n", 300), "step(150)", "leap()")
    assert text.startswith("1\t def run():\n...\n137\t     step(135)\n")
    assert text.endswith("step(165)\n...")


def test_a_key_that_is_only_partly_in_view_is_masked():
    key = repeated("    MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKjN\n", 90)
    marker = "    -----{} PRIVATE KEY-----\n"
    before = f'def run():\n    """\n{marker.format("BEGIN")}{key}{marker.format("END")}    """\n'
    text = shown(before + repeated("    step(N)\n", 9), "step(6)", "leap()")
    assert "[secret]" in text and "MIIEvQ" not in text


def test_surroundings_stop_when_their_room_is_used_and_no_change_is_lost():
    before = "def run():\n" + repeated(f"    step(N, '{'x' * 60}')\n", 70)
    diff = [changed(before, "step(35,", "leap(", f"f{n}.py") for n in range(60)]
    plain, wide = listing(diff), listing_with_surroundings(diff)
    assert "def run" in wide[0].diff and wide[-1] == plain[-1]
    assert all(file.seen and "leap(" in file.diff for file in wide)
    assert sum(len(a.diff) - len(b.diff) for a, b in zip(wide, plain, strict=True)) <= SURROUNDINGS_ROOM
