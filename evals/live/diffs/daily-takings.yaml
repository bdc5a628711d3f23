exercise:
  task: |
    Count a shop's daily takings by its own calendar day.
    The report used UTC days, so evening sales in America landed on the next day. Also adds the week view that the dashboard needs: seven days from a given Monday.
  files:
    till/schema.sql: |
      CREATE TABLE shops (
          id INTEGER PRIMARY KEY,
          zone TEXT NOT NULL -- an IANA name, checked when the shop signs up
      );
      CREATE TABLE sales (
          shop_id INTEGER NOT NULL REFERENCES shops,
          sold_at INTEGER NOT NULL, -- Unix seconds
          cents INTEGER NOT NULL
      );
    till/shops.py: |
      """A row of the shops table."""

      from collections import namedtuple

      Shop = namedtuple("Shop", "id zone")
    till/takings.py: |
      """What a shop took."""

      from datetime import datetime, time, timezone


      def on_day(db, shop, day):
          start = int(datetime.combine(day, time.min, timezone.utc).timestamp())
          (cents,) = db.execute(
              "SELECT COALESCE(SUM(cents), 0) FROM sales WHERE shop_id = ? AND sold_at >= ? AND sold_at < ?",
              (shop.id, start, start + 86400),
          ).fetchone()
          return cents
  change:
    till/takings.py: |
      """What a shop took."""

      from datetime import datetime, time, timedelta
      from zoneinfo import ZoneInfo


      def _start_of(day, zone):
          return int(datetime.combine(day, time.min, zone).timestamp())


      def on_day(db, shop, day):
          zone = ZoneInfo(shop.zone)
          (cents,) = db.execute(
              "SELECT COALESCE(SUM(cents), 0) FROM sales WHERE shop_id = ? AND sold_at >= ? AND sold_at < ?",
              (shop.id, _start_of(day, zone), _start_of(day + timedelta(days=1), zone)),
          ).fetchone()
          return cents


      def in_week(db, shop, monday):
          if monday.weekday() != 0:
              raise ValueError(f"{monday} is not a Monday.")
          days = [monday + timedelta(days=offset) for offset in range(7)]
          return {day.isoformat(): on_day(db, shop, day) for day in days}
proof: |
  python3 - <<'END'
  import sqlite3
  from datetime import date
  from till.shops import Shop
  from till.takings import in_week, on_day
  db = sqlite3.connect(":memory:")
  db.executescript(open("till/schema.sql").read())
  db.executemany("INSERT INTO sales VALUES (1, ?, 1)", [(at,) for at in range(1735689600, 1767225600, 3600)])
  york, santiago = Shop(1, "America/New_York"), Shop(1, "America/Santiago")
  assert list(in_week(db, york, date(2025, 3, 3)).values()) == [24] * 6 + [23]
  assert on_day(db, york, date(2025, 11, 2)) == 25
  assert [on_day(db, santiago, date(2025, 9, day)) for day in (6, 7, 8)] == [24, 23, 24]
  END
