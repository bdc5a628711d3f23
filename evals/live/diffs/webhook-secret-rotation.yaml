exercise:
  task: |
    Accept webhooks signed with any of several secrets.
    While a secret is being rotated, the sender may sign with the old one or the new. WEBHOOK_SECRET may now hold several, separated by commas. Secrets are hex, so none holds a comma.
  files:
    src/config.js: |
      function loadConfig(env) {
        if (!env.WEBHOOK_SECRET) {
          throw new Error("WEBHOOK_SECRET is not set.");
        }
        return { webhookSecret: env.WEBHOOK_SECRET };
      }

      module.exports = { loadConfig };
    src/webhook.js: |
      const { isSigned } = require("./signature");

      async function receive(config, inbox, request) {
        if (!isSigned(config, request.rawBody, request.headers["x-signature"])) {
          return { status: 401 };
        }
        await inbox.addOnce(request.rawBody);
        return { status: 204 };
      }

      module.exports = { receive };
    src/signature.js: |
      const { createHmac, timingSafeEqual } = require("node:crypto");

      function isSigned(config, body, header) {
        if (typeof header !== "string" || !/^[0-9a-f]{64}$/.test(header)) {
          return false;
        }
        const expected = createHmac("sha256", config.webhookSecret).update(body).digest();
        return timingSafeEqual(expected, Buffer.from(header, "hex"));
      }

      module.exports = { isSigned };
  change:
    src/config.js: |
      function loadConfig(env) {
        const webhookSecrets = (env.WEBHOOK_SECRET ?? "")
          .split(",")
          .map((secret) => secret.trim())
          .filter(Boolean);
        if (webhookSecrets.length === 0) {
          throw new Error("WEBHOOK_SECRET is not set.");
        }
        return { webhookSecrets };
      }

      module.exports = { loadConfig };
    src/signature.js: |
      const { createHmac, timingSafeEqual } = require("node:crypto");

      function signatureOf(secret, body) {
        return createHmac("sha256", secret).update(body).digest();
      }

      function isSigned(config, body, header) {
        if (typeof header !== "string" || !/^[0-9a-f]{64}$/.test(header)) {
          return false;
        }
        const given = Buffer.from(header, "hex");
        return config.webhookSecrets.some((secret) => timingSafeEqual(signatureOf(secret, body), given));
      }

      module.exports = { isSigned };
proof: |
  node - <<'END'
  const assert = require("node:assert/strict");
  const { loadConfig } = require("./src/config");
  const { isSigned } = require("./src/signature");
  const sign = (secret) => require("node:crypto").createHmac("sha256", secret).update("body").digest("hex");
  const config = loadConfig({ WEBHOOK_SECRET: "aa, bb," });
  assert.deepEqual(["aa", "bb", "cc", ""].map((secret) => isSigned(config, "body", sign(secret))), [true, true, false, false]);
  assert.deepEqual([undefined, "", "zz"].map((header) => isSigned(config, "body", header)), [false, false, false]);
  for (const env of [{}, { WEBHOOK_SECRET: " , " }]) assert.throws(() => loadConfig(env));
  END
