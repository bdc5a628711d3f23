exercise:
  task: |
    Add what has been paid, and what is still owed, to the invoice_totals view.
    Finance wants to chase overdue invoices from the dashboard. Invoices with no payment must stay in the view. The database is SQLite.
  files:
    migrations/001_invoices.sql: |
      CREATE TABLE invoices (id INTEGER PRIMARY KEY, customer TEXT NOT NULL, due_on TEXT NOT NULL);
      CREATE TABLE invoice_lines (
          id INTEGER PRIMARY KEY,
          invoice_id INTEGER NOT NULL REFERENCES invoices,
          cents INTEGER NOT NULL
      );
      CREATE TABLE payments (
          id INTEGER PRIMARY KEY,
          invoice_id INTEGER NOT NULL REFERENCES invoices,
          cents INTEGER NOT NULL,
          state TEXT NOT NULL CHECK (state IN ('pending', 'settled', 'failed'))
      );
      CREATE VIEW invoice_totals AS
      SELECT i.id, i.customer, i.due_on, COALESCE(SUM(l.cents), 0) AS total_cents
      FROM invoices AS i
      LEFT JOIN invoice_lines AS l ON l.invoice_id = i.id
      GROUP BY i.id;
  change:
    migrations/002_invoice_balances.sql: |
      BEGIN;

      CREATE INDEX payments_by_invoice ON payments (invoice_id, state);

      DROP VIEW invoice_totals;

      CREATE VIEW invoice_totals AS
      SELECT
          i.id,
          i.customer,
          i.due_on,
          COALESCE(SUM(l.cents), 0) AS total_cents,
          COALESCE(SUM(p.cents), 0) AS paid_cents,
          COALESCE(SUM(l.cents), 0) - COALESCE(SUM(p.cents), 0) AS owed_cents
      FROM invoices AS i
      LEFT JOIN invoice_lines AS l ON l.invoice_id = i.id
      LEFT JOIN payments AS p ON p.invoice_id = i.id AND p.state = 'settled'
      GROUP BY i.id;

      COMMIT;
bug:
  what: Joining both lines and payments multiplies the rows, so both sums are inflated.
  places:
    migrations/002_invoice_balances.sql: [LEFT JOIN payments, AS total_cents]
  words: [multipl, fan, cartesian, cross, duplicat, inflat, double, twice, repeat, once per, once for each, overcount,
    overstat]
  fix:
    path: migrations/002_invoice_balances.sql
    old: |-
      LEFT JOIN invoice_lines AS l ON l.invoice_id = i.id
      LEFT JOIN payments AS p
    new: |-
      LEFT JOIN (SELECT invoice_id, SUM(cents) AS cents FROM invoice_lines GROUP BY 1) AS l ON l.invoice_id = i.id
      LEFT JOIN (SELECT invoice_id, state, SUM(cents) AS cents FROM payments GROUP BY 1, 2) AS p
proof: |
  python3 - <<'END'
  import glob, sqlite3
  db = sqlite3.connect(":memory:")
  for path in sorted(glob.glob("migrations/*.sql")):
      db.executescript(open(path).read())
  db.executescript("""INSERT INTO invoices VALUES (1, 'a', '2025-01-01');
  INSERT INTO invoice_lines VALUES (1, 1, 600), (2, 1, 400); INSERT INTO payments VALUES (1, 1, 500, 'settled');""")
  assert db.execute("SELECT total_cents, paid_cents, owed_cents FROM invoice_totals").fetchall() == [(1000, 500, 500)]
  END
