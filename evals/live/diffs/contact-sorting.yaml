exercise:
  task: |
    Let the contact list be searched by name and sorted by column.
    The table's headers send `sort` and `direction`, and the search box sends `q`, which matches any part of a name literally.
  files:
    crm/schema.sql: |
      CREATE TABLE contacts (
          id INTEGER PRIMARY KEY,
          team_id INTEGER NOT NULL,
          name TEXT NOT NULL,
          company TEXT NOT NULL,
          created_at TEXT NOT NULL
      );
    crm/contacts.py: |
      """The contact list. `query` is the request's query string, as a dict of strings, and `db` is SQLite."""


      def list_contacts(db, user, query):
          rows = db.execute(
              "SELECT id, name, company FROM contacts WHERE team_id = ? ORDER BY id",
              (user.team_id,),
          )
          return [{"id": id, "name": name, "company": company} for id, name, company in rows]
  change:
    crm/contacts.py: |
      """The contact list. `query` is the request's query string, as a dict of strings, and `db` is SQLite."""

      COLUMNS = {"name": "name COLLATE NOCASE", "company": "company COLLATE NOCASE", "added": "created_at"}


      def _containing(text):
          for special in "!%_":
              text = text.replace(special, f"!{special}")
          return f"%{text}%"


      def list_contacts(db, user, query):
          column = COLUMNS.get(query.get("sort"), "id")
          direction = "DESC" if query.get("direction", "").lower() == "desc" else "ASC"
          rows = db.execute(
              "SELECT id, name, company FROM contacts "
              "WHERE team_id = ? AND name LIKE ? ESCAPE '!' "
              f"ORDER BY {column} {direction}, id",
              (user.team_id, _containing(query.get("q", ""))),
          )
          return [{"id": id, "name": name, "company": company} for id, name, company in rows]
proof: |
  python3 - <<'END'
  import sqlite3
  from types import SimpleNamespace
  from crm.contacts import list_contacts
  db = sqlite3.connect(":memory:")
  db.executescript(open("crm/schema.sql").read())
  rows = [(1, "bo", "Z"), (1, "Al 100%!", "y"), (1, "C_y", "X"), (2, "Al", "A")]
  db.executemany("INSERT INTO contacts VALUES (NULL, ?, ?, ?, '2025')", rows)
  def ids(**query):
      return [row["id"] for row in list_contacts(db, SimpleNamespace(team_id=1), query)]
  assert ids() == ids(sort="no such column", direction="sideways") == [1, 2, 3]
  assert (ids(sort="name"), ids(sort="company", direction="DESC")) == ([2, 1, 3], [1, 2, 3])
  assert (ids(q="%"), ids(q="_"), ids(q="%!"), ids(q="al")) == ([2], [3], [2], [2])
  END
