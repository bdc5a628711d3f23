// The page's copy of the workspace, kept current over a socket, and the way to act in it.

import { byId } from "./dom.js";
import { hideToast, toast } from "./notices.js";

const RECONNECT_MS = 500;

export const state = { posts: new Map() };

let socket;

/** Calls `draw` after every change. Each tab can be a different person. */
export function connect(draw, user = sessionStorage.getItem("user") ?? "") {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  const posts = new Map();
  socket = new WebSocket(`ws://${location.host}/live?user=${encodeURIComponent(user)}`);
  socket.onmessage = ({ data }) => {
    const { changed, gone, ...rest } = JSON.parse(data);
    for (const post of changed) posts.set(post.id, post);
    for (const id of gone) posts.delete(id);
    Object.assign(state, rest, { posts });
    sessionStorage.setItem("user", state.me);
    if (!byId("outage").hidden) hideToast();
    byId("outage").hidden = true;
    draw();
  };
  const lost = socket;
  socket.onclose = () => {
    byId("outage").hidden = false;
    setTimeout(() => socket === lost && connect(draw, user), RECONNECT_MS);
  };
}

/** Gives the answer, or null once the person has been told why there is none. */
export async function act(what, details = {}) {
  const json = { body: JSON.stringify(details), headers: { "Content-Type": "application/json" } };
  const request = details instanceof FormData ? { body: details } : json;
  try {
    const response = await fetch(`/as/${state.me}/${what}`, { method: "POST", ...request });
    const answer = (await response.json()) ?? {};
    if (response.ok && !answer.error) return answer;
    toast(answer.error ?? "The workspace did not understand that.");
  } catch {
    toast("That did not reach the workspace. Check that it is still running.");
  }
  return null;
}

export const nameOf = (id) => state.names[id] ?? "unknown";
