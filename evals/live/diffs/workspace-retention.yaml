exercise:
  task: |
    Let each workspace choose how long deleted items stay in the bin.
    Until now it was 30 days for all. The settings page already saves binDays, and 30 remains the default. Purge also reports how many items it removed from each workspace.
  files:
    docs/settings.md: |
      # Workspace settings

      | Key | Values | Meaning |
      |-|-|-|
      | locale | A language tag | The language of emails |
      | binDays | 0 to 365, or absent | Days that a deleted item stays in the bin. With 0, it stays until someone empties the bin |
      | seats | 1 or more | How many people may join |
    src/settings.js: |
      const RANGES = { binDays: [0, 365], seats: [1, Infinity] };

      // See docs/settings.md.
      function validate(key, value) {
        const [least, most] = RANGES[key];
        if (!Number.isInteger(value) || value < least || value > most) {
          throw new RangeError(`${key} must be a whole number from ${least} to ${most}.`);
        }
        return value;
      }

      module.exports = { validate };
    src/purge.js: |
      const DAY_MS = 24 * 60 * 60 * 1000;
      const BIN_DAYS = 30;

      // Runs every night. What it destroys cannot be restored.
      async function purge(store, now = Date.now()) {
        for (const workspace of await store.workspaces()) {
          for (const item of await store.binned(workspace.id)) {
            if (item.deletedAt < now - BIN_DAYS * DAY_MS) {
              await store.destroy(item.id);
            }
          }
        }
      }

      module.exports = { purge };
  change:
    src/purge.js: |
      const DAY_MS = 24 * 60 * 60 * 1000;
      const DEFAULT_BIN_DAYS = 30;

      function cutoffFor(workspace, now) {
        const days = workspace.settings.binDays || DEFAULT_BIN_DAYS;
        return now - days * DAY_MS;
      }

      // Runs every night. What it destroys cannot be restored.
      async function purge(store, now = Date.now()) {
        const removed = {};
        for (const workspace of await store.workspaces()) {
          const cutoff = cutoffFor(workspace, now);
          const expired = (await store.binned(workspace.id)).filter((item) => item.deletedAt < cutoff);
          for (const item of expired) {
            await store.destroy(item.id);
          }
          removed[workspace.id] = expired.length;
        }
        return removed;
      }

      module.exports = { purge };
bug:
  what: A binDays of 0, which means keep, falls back to 30, and the items are destroyed.
  places:
    src/purge.js: [workspace.settings.binDays]
  words: [falsy, zero, ' 0 ', ' 0,', ' 0.', ' 0)', '`0`', =0, ': 0']
  fix:
    path: src/purge.js
    old: '  return now - days'
    new: |2-
        if (workspace.settings.binDays === 0) return -Infinity;
        return now - days
proof: |
  node - <<'END'
  const assert = require("node:assert/strict");
  const { purge } = require("./src/purge");
  const workspaces = async () => [{ id: 1, settings: { binDays: 0 } }];
  const store = { workspaces, binned: async () => [{ id: 9, deletedAt: 0 }], destroy: async () => {} };
  purge(store).then((removed) => assert.deepEqual(removed, { 1: 0 }));
  END
