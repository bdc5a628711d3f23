exercise:
  task: |
    Stop people from following the same project twice.
    Double clicks have left repeated rows in follows, so some people get each email twice. Keep the earliest row of each pair, and make following again a no-op. The database is SQLite 3.40, and migrations run with the app stopped.
  files:
    migrations/001_follows.sql: |
      CREATE TABLE follows (
          id INTEGER PRIMARY KEY,
          user_id INTEGER NOT NULL,
          project_id INTEGER NOT NULL,
          created_at INTEGER NOT NULL
      );
    queries/follows.sql: |
      -- name: follow
      INSERT INTO follows (user_id, project_id, created_at) VALUES (:user, :project, :now);

      -- name: unfollow
      DELETE FROM follows WHERE user_id = :user AND project_id = :project;

      -- name: followers
      SELECT user_id FROM follows WHERE project_id = :project;
  change:
    migrations/002_unique_follows.sql: |
      BEGIN;

      DELETE FROM follows
      WHERE id NOT IN (
          SELECT id
          FROM (
              SELECT
                  id,
                  ROW_NUMBER() OVER (PARTITION BY user_id, project_id ORDER BY created_at, id) AS position
              FROM follows
          )
          WHERE position = 1
      );

      CREATE UNIQUE INDEX one_follow_each ON follows (user_id, project_id);

      COMMIT;
    queries/follows.sql: |
      -- name: follow
      INSERT INTO follows (user_id, project_id, created_at) VALUES (:user, :project, :now)
      ON CONFLICT (user_id, project_id) DO NOTHING;

      -- name: unfollow
      DELETE FROM follows WHERE user_id = :user AND project_id = :project;

      -- name: followers
      SELECT user_id FROM follows WHERE project_id = :project;
proof: |
  python3 - <<'END'
  import sqlite3
  db = sqlite3.connect(":memory:")
  db.executescript(open("migrations/001_follows.sql").read())
  db.executescript("INSERT INTO follows VALUES (1, 1, 1, 9), (2, 1, 1, 5), (3, 1, 1, 5), (4, 1, 2, 9), (5, 2, 1, 9)")
  db.executescript(open("migrations/002_unique_follows.sql").read())
  db.execute(open("queries/follows.sql").read().split(";")[0], {"user": 1, "project": 1, "now": 20})
  assert db.execute("SELECT id FROM follows ORDER BY id").fetchall() == [(2,), (4,), (5,)]
  END
