exercise:
  task: |
    Show an avatar and the time beside each comment.
    Authors with no picture get their initial. Avatar addresses are made by our own image service, from the user's numeric id.
  files:
    src/html.js: |
      const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

      function escapeHtml(text) {
        return String(text).replace(/[&<>]/g, (character) => ENTITIES[character]);
      }

      module.exports = { escapeHtml };
    src/comments.js: |
      const { escapeHtml } = require("./html");

      function renderComment(comment) {
        return [
          '<article class="comment">',
          `<b>${escapeHtml(comment.author.displayName)}</b>`,
          `<p>${escapeHtml(comment.text)}</p>`,
          "</article>",
        ].join("");
      }

      module.exports = { renderComment };
  change:
    src/comments.js: |
      const { escapeHtml } = require("./html");

      function avatar(author) {
        if (!author.hasPicture) {
          const [initial = "?"] = author.displayName.trim();
          return `<span class="avatar">${escapeHtml(initial.toUpperCase())}</span>`;
        }
        const address = `/images/avatars/${Number(author.id)}.webp`;
        return `<img class="avatar" src="${address}" alt="${escapeHtml(author.displayName)}">`;
      }

      function postedAt(comment) {
        const moment = new Date(comment.createdAt).toISOString();
        return `<time datetime="${moment}">${moment.slice(0, 16).replace("T", " ")} UTC</time>`;
      }

      function renderComment(comment) {
        return [
          '<article class="comment">',
          avatar(comment.author),
          `<b>${escapeHtml(comment.author.displayName)}</b>`,
          postedAt(comment),
          `<p>${escapeHtml(comment.text)}</p>`,
          "</article>",
        ].join("");
      }

      module.exports = { renderComment };
bug:
  what: escapeHtml leaves quotes alone, so a display name can break out of the alt attribute.
  places:
    src/comments.js: [<img class="avatar"]
    src/html.js: [const ENTITIES, return String(text)]
  words: [xss, inject, quote, break out, breaks out, cross-site, onerror, onload]
  fix:
    path: src/comments.js
    old: alt="${escapeHtml(author.displayName)}"
    new: alt=""
proof: |
  node - <<'END'
  const assert = require("node:assert/strict");
  const { renderComment } = require("./src/comments");
  const author = { id: 1, hasPicture: true, displayName: 'a" data-added="b' };
  assert.doesNotMatch(renderComment({ author, text: "", createdAt: 0 }).match(/<img[^>]*>/)[0], / data-added="/);
  END
