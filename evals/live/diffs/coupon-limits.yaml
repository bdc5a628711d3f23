exercise:
  task: |
    Support coupons that can be used only so many times.
    A coupon may now have maxUses, as for "the first 100 customers". Once they are used up, redeeming it is refused. Coupons without it work as before.
  files:
    src/store.js: |
      // Each method is one round trip to the database, which all the web workers share.
      class CouponStore {
        constructor(db) {
          this.db = db;
        }

        find(code) {
          return this.db.get("SELECT code, percent, uses, max_uses AS maxUses FROM coupons WHERE code = ?", [code]);
        }

        countUse(code) {
          return this.db.run("UPDATE coupons SET uses = uses + 1 WHERE code = ?", [code]);
        }
      }

      module.exports = { CouponStore };
    src/coupons.js: |
      class Refused extends Error {}

      async function redeem(store, code, totalCents) {
        const coupon = await store.find(code.trim().toUpperCase());
        if (!coupon) {
          throw new Refused("There is no such coupon.");
        }
        await store.countUse(coupon.code);
        return { discountCents: Math.floor((totalCents * coupon.percent) / 100) };
      }

      module.exports = { redeem, Refused };
  change:
    src/coupons.js: |
      class Refused extends Error {}

      function usesLeft(coupon) {
        if (coupon.maxUses === null || coupon.maxUses === undefined) {
          return Infinity;
        }
        return Math.max(coupon.maxUses - coupon.uses, 0);
      }

      async function redeem(store, code, totalCents) {
        const coupon = await store.find(code.trim().toUpperCase());
        if (!coupon) {
          throw new Refused("There is no such coupon.");
        }
        const left = usesLeft(coupon);
        if (left === 0) {
          throw new Refused("This coupon has been used up.");
        }
        await store.countUse(coupon.code);
        return {
          discountCents: Math.floor((totalCents * coupon.percent) / 100),
          usesLeft: Number.isFinite(left) ? left - 1 : null,
        };
      }

      module.exports = { redeem, Refused };
bug:
  what: The limit is checked and the use counted in separate round trips, so simultaneous checkouts exceed it.
  places:
    src/coupons.js: [const left = usesLeft, await store.countUse, await store.find]
    src/store.js: [UPDATE coupons]
  words: [race, concurren, simultaneous, atomic, same time, parallel, toctou, at once]
  fix:
    path: src/coupons.js
    old: |2
        await store.countUse(coupon.code);
    new: |2
        const sql = 'UPDATE coupons SET uses = uses + 1 WHERE code = ? AND (max_uses IS NULL OR uses < max_uses)';
        if (!(await store.db.run(sql, [coupon.code])).changes) throw new Refused('Used up.');
proof: |
  node - <<'END'
  const assert = require("node:assert/strict");
  const { redeem } = require("./src/coupons");
  const { CouponStore } = require("./src/store");
  const row = { code: "A", percent: 10, uses: 0, maxUses: 1 };
  const run = async (sql) => ({ changes: sql.includes("uses < max_uses") && row.uses >= row.maxUses ? 0 : (row.uses++, 1) });
  const store = new CouponStore({ get: async () => ({ ...row }), run });
  Promise.allSettled([redeem(store, "a", 100), redeem(store, "a", 100)]).then(() => assert.equal(row.uses, 1));
  END
