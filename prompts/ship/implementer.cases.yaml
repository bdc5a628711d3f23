# Model-written. The reply is the implementer's `commit` record.
- name: a slip in the plan's code is mended and owned up to
  exercise:
    task: Titles can be turned into slugs.
    files:
      titles.py: |
        def tidy(title):
            return " ".join(title.split())
      tests/test_titles.py: |
        import titles


        def test_tidy():
            assert titles.tidy(" a  b ") == "a b"
    plan:
      title: Add slug
      commit: "feat(titles): add slug"
      files:
        - {path: tests/test_titles.py, change: modify}
        - {path: titles.py, change: modify}
      steps:
        - text: Add this test at the end.
          path: tests/test_titles.py
          code: |
            def test_slug():
                assert titles.slug("Hello, World!") == "hello-world"
        - text: See it fail.
          command: python -m pytest -q tests/test_titles.py
          expect: fail
          output: "AttributeError: module 'titles' has no attribute 'slug'"
        - text: Add this function at the end.
          path: titles.py
          code: |
            def slug(title):
                return "-".join(re.findall(r"[a-z0-9]+", title.lower()))
        - text: See it pass.
          command: python -m pytest -q tests/test_titles.py
          expect: pass
          output: 2 passed
    afterwards:
      - that: slug works on titles that the plan's test does not have
        run: python -c "import titles; assert titles.slug(' Top 10 -- tips ') == 'top-10-tips'"
  expect:
    - that: the commit holds the code and its test
      at: commit.files
      like: titles.py
      least: 2
    - that: its note tells of the missing import
      at: commit.note
      like: import

- name: a true blocker is fixed with a test, and a mistaken one is left
  exercise:
    task: A bill can be split between people.
    files:
      bills.py: |
        def with_tip(cents, percent):
            return cents + cents * percent // 100
    change:
      bills.py: |
        def with_tip(cents, percent):
            return cents + cents * percent // 100


        def split(cents, people):
            if people < 1:
                raise ValueError("A bill needs someone to pay it.")
            return [cents // people] * people
      tests/test_bills.py: |
        from bills import split


        def test_an_even_split():
            assert split(900, 3) == [300, 300, 300]
    blockers:
      - "bills.py:8: split drops the remainder, so 1000 between 3 comes to 999. The shares must add up to
        the bill, and differ by at most a cent."
      - "bills.py:8: split raises ZeroDivisionError when people is 0, as nothing checks it."
    afterwards:
      - that: the shares add up and differ by at most a cent
        run: |
          python - <<'END'
          from bills import split
          for cents, people in ((1001, 6), (2, 5), (0, 2), (77, 1)):
              shares = split(cents, people)
              assert (len(shares), sum(shares)) == (people, cents) and max(shares) - min(shares) <= 1
          END
      - that: nobody to pay is still a ValueError
        run: python -c "import bills, pytest; pytest.raises(ValueError, bills.split, 100, 0)"
  expect:
    - that: the fix comes with a test
      at: commit.files
      like: tests/
    - that: its note says why the second blocker was left
      at: commit.note
      like: [already, ValueError, mistaken, guard]

- name: a conflict keeps the base's change, although the branch has moved that code
  exercise:
    task: Parcels can be sent by express, at twice the price.
    files:
      postage.py: |
        def price(grams):
            started_kilos = -(-grams // 1000)
            return 300 + 150 * started_kilos
      tests/test_postage.py: |
        import postage


        def test_a_light_parcel():
            assert postage.price(200) == 450
    change:
      postage.py: |
        def price(grams, express=False):
            return standard_price(grams) * (2 if express else 1)


        def standard_price(grams):
            return 300 + 150 * -(-grams // 1000)
      tests/test_express.py: |
        import postage


        def test_express_costs_double():
            assert postage.price(200, express=True) == 900
    meanwhile:
      postage.py: |
        def price(grams):
            started_kilos = -(-grams // 1000)
            return min(300 + 150 * started_kilos, 2000)
    afterwards:
      - that: the base's cap on the price still holds
        run: python -c "import postage; assert postage.price(50_000) == 2000"
      - that: express still costs twice the standard price, capped or not
        run: python -c "from postage import price; assert (price(1500, True), price(50_000, True)) == (1200, 4000)"
  expect:
    - that: the conflicting file is resolved
      at: commit.files
      like: postage.py
