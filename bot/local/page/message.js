// One message: its author, blocks, file, replies and menu.

import { drawBlocks } from "./blocks.js";
import { byContent, counted, h, reconcile } from "./dom.js";
import { popupMenu } from "./menu.js";
import { confirmed } from "./notices.js";
import { addressOf, go } from "./place.js";
import { act, nameOf, state } from "./workspace.js";

const TINTS = 5;

export function buildMessage(post) {
  const sent = new Date(post.id * 1000);
  const time = sent.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
  const byline = h(
    "header",
    {},
    h("strong", {}, nameOf(post.user)),
    post.user === state.app.user && h("span.tag", {}, "App"),
    h("time", { title: sent.toLocaleString() }, time),
    post.only_for && h("span.private", {}, "Only visible to you"),
  );
  const corner = post.only_for
    ? h("button.icon", { ariaLabel: "Dismiss", onclick: () => act("delete-message", { ts: post.id }) }, "✕")
    : popupMenu("Message actions", () => choices(state.posts.get(post.id)));
  const content = h("div.content", {}, byline, h("div.origin"), h("div.blocks"), h("div.extras"));
  return h(
    post.only_for ? "article.ephemeral" : "article",
    {},
    avatar(post.user),
    content,
    h("div.corner", {}, corner),
  );
}

export function updateMessage(element, post, replies, inThread) {
  reconcile(element.querySelector(".origin"), post.broadcast ? [post.id] : [], String, () =>
    inThread
      ? h("span", {}, "Also sent to the channel")
      : h("a", { href: addressOf(threadOf(post)) }, "replied to a thread"),
  );
  drawBlocks(element.querySelector(".blocks"), post.blocks, post.id);
  const extras = [post.file && { file: post.file, reader: state.me }, replies && { replies }].filter(Boolean);
  reconcile(element.querySelector(".extras"), extras, byContent, ({ file }) =>
    file
      ? attachment(file, post.id)
      : h("a.replies", { href: addressOf(threadOf(post)) }, counted(replies, "reply", "replies")),
  );
}

/** A reply can be sent to its channel too. */
export const isInChannel = (post) => !post.thread || post.broadcast;

const threadOf = (post) => ({ channel: post.channel, thread: post.thread ?? post.id });

function avatar(user) {
  if (user === state.app.user) return h("img.avatar", { src: "/static/icon.svg", alt: "" });
  const initials = nameOf(user)
    .split(" ", 2)
    .map(([letter]) => letter);
  const tint = (state.people.findIndex(({ id }) => id === user) + 1) % TINTS;
  return h(`div.avatar.tint-${tint}`, { ariaHidden: "true" }, initials);
}

function attachment({ name, size, deleted }, ts) {
  if (deleted) return h("div.file.deleted", {}, "This file was deleted.");
  const weight = size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
  const kind = name.match(/\.(\w{1,4})$/)?.[1] ?? "file";
  return h(
    "a.file",
    { href: `/as/${state.me}/file/${ts}`, target: "_blank", title: "Open as plain text, or download" },
    h("span.kind", {}, kind),
    h("div", {}, h("strong", {}, name), h("small", {}, weight)),
  );
}

function choices(post) {
  const ts = post.id;
  const shortcuts = Object.entries(state.app.shortcuts);
  const list = [
    ["Reply in thread", () => go(threadOf(post))],
    ...shortcuts.map(([callback, label]) => [label, () => act("shortcut", { ts, callback })]),
  ];
  if (post.file?.user === state.me && !post.file.deleted) {
    const question = {
      title: "Delete this file?",
      text: `${post.file.name} will be gone for good.`,
      yes: "Delete",
    };
    list.push(["Delete file", async () => (await confirmed(question)) && act("delete-file", { ts })]);
  }
  return list;
}
