// Opens the thread that a command starts, for whoever typed it.

import { go } from "./place.js";
import { state } from "./workspace.js";

let awaited = null;

export function awaitAnswer(channel) {
  awaited = { channel, me: state.me, address: location.hash, earlier: new Set(state.posts.keys()) };
}

/** The wait also ends with a refusal, which only this person sees, and when they go elsewhere. */
export function followAnswer() {
  if (awaited?.me !== state.me || awaited.address !== location.hash) awaited = null;
  if (!awaited) return;
  const { channel, earlier } = awaited;
  const answer = [...state.posts.values()].find(
    (post) =>
      post.channel === channel &&
      !earlier.has(post.id) &&
      !post.thread &&
      (post.only_for || post.user === state.app.user),
  );
  if (!answer) return;
  awaited = null;
  if (!answer.only_for) go({ channel, thread: answer.id });
}
