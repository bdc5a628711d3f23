import re


def reads(run, ship_model, calls):
    ship_model.will("reviewer", calls)
    run.drain()
    assert run.steps["reviewer round 1"] == "done"


def test_it_lists_reads_and_searches_the_repository(approved):
    run, ship_model = approved(
        extra={"-odd dir/it's.txt": "one\r\ntwo\fpage\r\n-three\r\n", "long.txt": "line\n" * 9000}
    )
    calls = [
        ("list_files", {"folder": "-odd dir"}),
        ("read_file", {"path": "-odd dir/it's.txt", "first": 2, "last": 99}),
        ("search", {"pattern": "def (count|nothing)"}),
        ("search", {"pattern": "-three", "path": "-odd dir/it's.txt"}),
        ("search", {"pattern": "'; echo quoted; '$(echo quoted)"}),
        ("search", {"pattern": "line"}),
        ("read_file", {"path": "long.txt"}),
    ]
    reads(run, ship_model, calls)
    listed, lines, found, dashed, quoted, many, long = (
        result.text for result in ship_model.results("reviewer")
    )
    assert listed == "-odd dir/it's.txt"
    assert lines == "2\ttwo\fpage\n3\t-three"
    assert found == "invoice.py:1:def count(prices):"
    assert dashed.strip() == "-odd dir/it's.txt:3:-three"
    assert quoted == "Nothing matches."
    assert many.endswith("long.txt:60:line\n[There is more. Narrow the pattern or the path.]")
    last, following = re.search(r"(\d+)\tline\n\[It has 9000 lines. Read on from line (\d+)", long).groups()
    assert int(following) == int(last) + 1


def test_a_bad_path_or_pattern_is_explained_and_the_work_goes_on(approved):
    run, ship_model = approved()
    calls = [
        ("read_file", {"path": "missing.py"}),
        ("read_file", {"path": "invoice.py", "first": 40}),
        ("list_files", {"folder": "../"}),
        ("search", {"pattern": "x", "path": "/"}),
        ("search", {"pattern": "a\0b"}),
        ("search", {"pattern": "count("}),
        ("list_files", {"folder": "missing"}),
    ]
    reads(run, ship_model, calls)
    *refused, pattern, folder = ship_model.results("reviewer")
    assert all(result.is_error for result in refused)
    assert "Unmatched (" in pattern.text
    assert "No such file" in folder.text
