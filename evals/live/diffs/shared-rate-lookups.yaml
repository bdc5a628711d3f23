exercise:
  task: |
    Share exchange-rate lookups that are in flight.
    A page of 200 prices asks the rates service for the same currency 200 times at once. Callers that ask while a lookup is out now share its answer. Nothing is cached once it has settled.
  files:
    src/client.js: |
      // Resolves to a number, or rejects. It gives up after three seconds.
      async function fetchRate(base, currency) {
        const response = await fetch(`${base}/rates/${encodeURIComponent(currency)}`, {
          signal: AbortSignal.timeout(3000),
        });
        if (!response.ok) {
          throw new Error(`The rates service answered ${response.status}.`);
        }
        return (await response.json()).rate;
      }

      module.exports = { fetchRate };
    src/rates.js: |
      const { fetchRate } = require("./client");

      class Rates {
        constructor(base, lookUp = fetchRate) {
          this.base = base;
          this.lookUp = lookUp;
        }

        async rate(currency) {
          return this.lookUp(this.base, currency.toUpperCase());
        }

        async convert(cents, currency) {
          return Math.round(cents * (await this.rate(currency)));
        }
      }

      module.exports = { Rates };
  change:
    src/rates.js: |
      const { fetchRate } = require("./client");

      class Rates {
        #pending = new Map();

        constructor(base, lookUp = fetchRate) {
          this.base = base;
          this.lookUp = lookUp;
        }

        async rate(currency) {
          const code = currency.toUpperCase();
          if (!this.#pending.has(code)) {
            const lookup = this.#start(code).finally(() => this.#pending.delete(code));
            this.#pending.set(code, lookup);
          }
          return this.#pending.get(code);
        }

        async #start(code) {
          return this.lookUp(this.base, code);
        }

        async convert(cents, currency) {
          const rate = await this.rate(currency);
          return Math.round(cents * rate);
        }
      }

      module.exports = { Rates };
proof: |
  node - <<'END'
  const assert = require("node:assert/strict");
  const { Rates } = require("./src/rates");
  let calls = 0;
  const rates = new Rates("", () => { if (++calls === 1) throw new Error("down"); return 2; });
  (async () => {
    const failed = await Promise.allSettled([rates.rate("eur"), rates.rate("EUR")]);
    assert.deepEqual([calls, ...failed.map((one) => one.status)], [1, "rejected", "rejected"]);
    assert.deepEqual(await Promise.all([rates.convert(5, "eur"), rates.convert(7, "eur")]), [10, 14]);
    await rates.rate("eur");
    assert.equal(calls, 3);
  })();
  END
