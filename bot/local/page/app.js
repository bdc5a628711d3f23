// The app's two tabs: Home, and Messages with its count of unread ones.

import { drawBlocks } from "./blocks.js";
import { Composer } from "./composer.js";
import { byId, h } from "./dom.js";
import { Feed } from "./feed.js";
import { isInChannel } from "./message.js";
import { addressOf } from "./place.js";
import { act, state } from "./workspace.js";

const homeBlocks = h("div.blocks");
const feed = new Feed({ fromEnd: true, preface: byId("dm-preface") });
const composer = new Composer(byId("messages"));

let opened = null;

const received = () =>
  [...state.posts.values()].filter((post) => post.channel === state.dm && isInChannel(post));
const readKey = () => `read ${state.dm}`;

export function unread() {
  const read = Number(localStorage.getItem(readKey()));
  return received().filter((post) => post.user !== state.me && Number(post.id) > read).length;
}

export const unreadMark = (count) =>
  count > 0 && h("span.unread", { role: "img", ariaLabel: `${count} unread` }, count);

/** `tab` is "home", "messages", or null while a channel is shown. */
export function drawApp(tab, replies) {
  byId("tabs").hidden = !tab;
  for (const name of ["home", "messages"]) {
    byId(name).hidden = tab !== name;
    byId(`${name}-tab`).ariaCurrent = tab === name ? "page" : null;
  }
  if (tab && opened !== `${state.me} ${tab}`) act(`open-${tab}`);
  opened = `${state.me} ${tab}`;
  if (!tab) return;
  byId("title").textContent = state.app.name;
  byId("subtitle").textContent = "App";
  if (tab === "home") drawBlocks(homeBlocks, state.home?.blocks ?? [], state.home?.id);
  else drawMessages(replies);
  byId("messages-tab").href = addressOf({ channel: state.dm });
  byId("messages-tab").replaceChildren("Messages", unreadMark(unread()) || "");
}

function drawMessages(replies) {
  const posts = received();
  feed.draw(state.dm, posts, replies);
  composer.draw({ channel: state.dm }, `Message ${state.app.name}`);
  if (posts.length) localStorage.setItem(readKey(), posts.at(-1).id);
}

byId("home").append(homeBlocks);
byId("messages").prepend(feed.element);
byId("messages").append(composer.element);
for (const button of byId("dm-starters").children)
  button.onclick = () => act("say", { channel: state.dm, text: button.dataset.say });
