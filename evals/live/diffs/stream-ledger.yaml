exercise:
  task: |
    Read ledger files a row at a time.
    Year-end files run to several gigabytes and the importer runs out of memory. read_entries now streams them, and the importer inserts in batches.
  files:
    ledger/reconcile.py: |
      """Checks a ledger file against the bank's statement."""

      from ledger.reading import read_entries


      def reconcile(path, statement):
          entries = read_entries(path)
          paid_in = sum(entry.cents for entry in entries if entry.cents > 0)
          paid_out = sum(-entry.cents for entry in entries if entry.cents < 0)
          return {"in": paid_in - statement["in"], "out": paid_out - statement["out"]}
    ledger/preview.py: |
      """The first rows of a file, for the upload page."""

      from itertools import islice

      from ledger.reading import read_entries


      def preview(path):
          return [entry._asdict() for entry in islice(read_entries(path), 10)]
    ledger/reading.py: |
      """Ledger files, as the bank exports them."""

      import csv
      from collections import namedtuple

      Entry = namedtuple("Entry", "reference cents")


      def read_entries(path):
          with open(path, newline="", encoding="utf-8") as file:
              rows = list(csv.DictReader(file))
          return [Entry(row["reference"], int(row["cents"])) for row in rows]
    ledger/importing.py: |
      """Copies a ledger file into the database."""

      from ledger.reading import read_entries


      def import_file(db, path):
          entries = read_entries(path)
          with db:
              db.executemany("INSERT INTO entries (reference, cents) VALUES (?, ?)", entries)
          return len(entries)
  change:
    ledger/reading.py: |
      """Ledger files, as the bank exports them."""

      import csv
      from collections import namedtuple

      Entry = namedtuple("Entry", "reference cents")


      def read_entries(path):
          with open(path, newline="", encoding="utf-8") as file:
              for row in csv.DictReader(file):
                  yield Entry(row["reference"], int(row["cents"]))
    ledger/importing.py: |
      """Copies a ledger file into the database."""

      from itertools import islice

      from ledger.reading import read_entries

      BATCH = 5000


      def import_file(db, path):
          entries = read_entries(path)
          imported = 0
          with db:
              while batch := list(islice(entries, BATCH)):
                  db.executemany("INSERT INTO entries (reference, cents) VALUES (?, ?)", batch)
                  imported += len(batch)
          return imported
bug:
  what: reconcile, which is unchanged, goes over the entries twice, and the generator is empty the second time.
  places:
    ledger/reading.py: [yield Entry, def read_entries]
    ledger/reconcile.py: [entries = read_entries, paid_out = sum]
  words: [exhaust, twice, second, consumed, paid_out, only once, one-shot, single-use, single pass]
  fix:
    path: ledger/reconcile.py
    old: = read_entries(path)
    new: = list(read_entries(path))
proof: |
  python3 - <<'END'
  from ledger.reconcile import reconcile
  open("file.csv", "w").write("reference,cents\na,500\nb,-200\n")
  assert reconcile("file.csv", {"in": 500, "out": 200}) == {"in": 0, "out": 0}
  END
