exercise:
  task: |
    Page the order history.
    Large accounts time out when loading all their orders. list_orders now returns one page, newest first, and a cursor that the client passes back as `after` to get the next. The cursor is null on the last page.
  files:
    shop/schema.sql: |
      CREATE TABLE orders (
          id INTEGER PRIMARY KEY,
          account_id INTEGER NOT NULL,
          total_cents INTEGER NOT NULL
      );
      CREATE INDEX orders_by_account ON orders (account_id, id);
    shop/orders.py: |
      """An account's order history."""


      def as_json(row):
          return {"id": row[0], "total_cents": row[1]}


      def list_orders(db, account_id):
          rows = db.execute(
              "SELECT id, total_cents FROM orders WHERE account_id = ? ORDER BY id DESC", (account_id,)
          ).fetchall()
          return {"orders": [as_json(row) for row in rows]}
  change:
    shop/orders.py: |
      """An account's order history."""

      DEFAULT_SIZE = 50
      LARGEST_SIZE = 200


      def as_json(row):
          return {"id": row[0], "total_cents": row[1]}


      def list_orders(db, account_id, after=None, size=DEFAULT_SIZE):
          size = max(1, min(size, LARGEST_SIZE))
          conditions, values = ["account_id = ?"], [account_id]
          if after is not None:
              conditions.append("id < ?")
              values.append(after)
          rows = db.execute(
              f"SELECT id, total_cents FROM orders WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT ?",
              (*values, size + 1),
          ).fetchall()
          has_more = len(rows) > size
          return {
              "orders": [as_json(row) for row in rows[:size]],
              "cursor": rows[-1][0] if has_more else None,
          }
bug:
  what: The cursor is the id of the extra row, so one order is skipped between pages.
  places:
    shop/orders.py: ['"cursor": rows', 'conditions.append("id < ?")']
  words: [skip, never, miss, lost, lose, drop, omit, extra row, off-by-one, off by one, size - 1, size-1]
  fix:
    path: shop/orders.py
    old: rows[-1][0]
    new: rows[size - 1][0]
proof: |
  python3 - <<'END'
  import sqlite3
  from shop.orders import list_orders
  db = sqlite3.connect(":memory:")
  db.executescript(open("shop/schema.sql").read())
  db.executemany("INSERT INTO orders VALUES (?, 1, 100)", [(n,) for n in range(1, 6)])
  seen, page = [], {"cursor": None}
  while not seen or page["cursor"]:
      page = list_orders(db, 1, page["cursor"], 2)
      seen += [order["id"] for order in page["orders"]]
  assert seen == [5, 4, 3, 2, 1], seen
  END
