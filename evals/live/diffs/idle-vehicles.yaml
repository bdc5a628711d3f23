exercise:
  task: |
    Add a view of the vehicles that dispatch can assign.
    A vehicle is available if it is in service and is on no job that is still open. The dispatch screen shows each with its depot, and when it last finished a job. The database is SQLite.
  files:
    migrations/001_fleet.sql: |
      CREATE TABLE depots (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
      CREATE TABLE vehicles (
          id INTEGER PRIMARY KEY,
          depot_id INTEGER NOT NULL REFERENCES depots,
          plate TEXT NOT NULL UNIQUE,
          retired_on TEXT
      );
      CREATE TABLE jobs (
          id INTEGER PRIMARY KEY,
          vehicle_id INTEGER REFERENCES vehicles,
          address TEXT NOT NULL,
          finished_at TEXT
      );
    queries/jobs.sql: |
      -- name: book
      INSERT INTO jobs (address) VALUES (:address);

      -- name: assign
      UPDATE jobs SET vehicle_id = :vehicle WHERE id = :job;

      -- name: finish
      UPDATE jobs SET finished_at = :now WHERE id = :job;
  change:
    migrations/002_available_vehicles.sql: |
      BEGIN;

      CREATE INDEX jobs_by_vehicle ON jobs (vehicle_id, finished_at);

      CREATE VIEW available_vehicles AS
      SELECT
          v.id,
          v.plate,
          d.name AS depot,
          (SELECT MAX(j.finished_at) FROM jobs AS j WHERE j.vehicle_id = v.id) AS last_finished_at
      FROM vehicles AS v
      JOIN depots AS d ON d.id = v.depot_id
      WHERE v.retired_on IS NULL
        AND v.id NOT IN (
            SELECT j.vehicle_id
            FROM jobs AS j
            WHERE j.finished_at IS NULL
        );

      COMMIT;
bug:
  what: An open job with no vehicle puts a NULL in the NOT IN list, and the view is then empty.
  places:
    migrations/002_available_vehicles.sql: [NOT IN, SELECT j.vehicle_id]
  words: [not exists, unassigned, nullable, is not null, contains a null, contains null, null vehicle, vehicle_id
      is null, '`vehicle_id` is null', unknown, no rows, empty]
  fix:
    path: migrations/002_available_vehicles.sql
    old: WHERE j.finished_at IS NULL
    new: WHERE j.finished_at IS NULL AND j.vehicle_id IS NOT NULL
proof: |
  python3 - <<'END'
  import glob, sqlite3
  db = sqlite3.connect(":memory:")
  for path in sorted(glob.glob("migrations/*.sql")):
      db.executescript(open(path).read())
  db.executescript("""INSERT INTO depots VALUES (1, 'North'); INSERT INTO vehicles VALUES (1, 1, 'AB1', NULL);
  INSERT INTO jobs (address) VALUES ('1 Quay St');""")
  assert db.execute("SELECT plate FROM available_vehicles").fetchall() == [("AB1",)]
  END
