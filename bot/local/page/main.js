// Draws the page from the workspace and the address, and wires its fixed controls.

import { followAnswer } from "./answer.js";
import { drawApp } from "./app.js";
import { Composer } from "./composer.js";
import { byId, counted } from "./dom.js";
import { Feed } from "./feed.js";
import { isInChannel } from "./message.js";
import { drawModal } from "./modal.js";
import { go, here } from "./place.js";
import { drawSidebar, showSidebar } from "./sidebar.js";
import { act, connect, nameOf, state } from "./workspace.js";

const channelFeed = new Feed({ fromEnd: true, preface: byId("preface") });
const threadFeed = new Feed({ fromEnd: false });
const channelComposer = new Composer(byId("channel"));
const threadComposer = new Composer(byId("thread"));

/** Any address of direct messages shows this person's own, since the person can change under it. */
function currentChannel() {
  const { channel } = here();
  if (channel?.startsWith("D")) return { id: state.dm, direct: true };
  return channel === "home" ? null : (state.channels.find(({ id }) => id === channel) ?? state.channels[0]);
}

function draw() {
  const channel = currentChannel();
  const tab = channel ? (channel.direct ? "messages" : null) : "home";
  const posts = [...state.posts.values()].filter((post) => post.channel === channel?.id);
  const replies = new Map();
  for (const { thread, only_for } of posts)
    if (!only_for) replies.set(thread, (replies.get(thread) ?? 0) + 1);
  byId("channel").hidden = Boolean(tab);
  drawThread(channel, posts);
  drawApp(tab, replies);
  if (!tab) drawChannel(channel, posts, replies);
  drawSidebar(tab ? "home" : channel.id);
  drawModal();
  followAnswer();
}

function drawChannel(channel, posts, replies) {
  const hasBot = channel.members.includes(state.app.user);
  byId("title").textContent = `# ${channel.name}`;
  byId("subtitle").textContent =
    `${channel.private ? "Private, " : ""}${counted(channel.members.length, "member")}`;
  drawPreface(channel, hasBot);
  byId("sample").hidden = byId("trial").hidden = !hasBot;
  byId("ship").hidden = !(hasBot && state.sample_change);
  byId("invite").hidden = hasBot;
  channelComposer.draw({ channel: channel.id }, `Message #${channel.name}`);
  channelFeed.draw(channel.id, posts.filter(isInChannel), replies);
}

function drawPreface(channel, hasBot) {
  const members = new Intl.ListFormat("en-GB").format(channel.members.map(nameOf));
  byId("preface-title").textContent = `This is the start of #${channel.name}`;
  byId("preface-people").textContent = members && `With ${members}.`;
  byId("preface-hint").textContent = hasBot
    ? "Drag a transcript onto this page, attach one with +, or start with the sample meeting."
    : `${state.app.name} is not here, so it sees nothing that is said or dropped.`;
}

function drawThread(channel, posts) {
  const { thread } = here();
  const shown = posts.filter((post) => thread && (post.id === thread || post.thread === thread));
  byId("thread").hidden = !shown.length;
  threadFeed.draw(shown[0]?.id, shown);
  if (!shown.length) return;
  byId("thread-place").textContent = channel.direct ? state.app.name : `# ${channel.name}`;
  threadComposer.draw({ channel: channel.id, thread }, "Reply");
}

function closeThread() {
  go({ channel: currentChannel().id });
}

const command = (text) => act("command", { channel: currentChannel().id, text });

byId("channel").prepend(channelFeed.element);
byId("channel").append(channelComposer.element);
byId("thread").append(threadFeed.element, threadComposer.element);

byId("me").onchange = ({ target }) => connect(draw, target.value);
byId("menu").onclick = () => showSidebar(true);
byId("main").onpointerdown = () => showSidebar(false);
byId("sidebar").onkeydown = ({ key }) => {
  if (key === "Escape") showSidebar(false);
};
byId("close-thread").onclick = closeThread;
byId("thread").onkeydown = ({ key }) => {
  if (key === "Escape" && !document.querySelector(".menu:popover-open")) closeThread();
};
byId("trial").onclick = () => command("/countersign run");
byId("ship").onclick = () => channelComposer.suggest(state.sample_change);
byId("invite").onclick = () => command(`/invite @${state.app.name}`);
byId("sample").onclick = async () => {
  const channel = currentChannel().id;
  const answer = await act("sample", { channel });
  if (answer) go({ channel, thread: answer.ts });
};

// A file dropped beside its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
addEventListener("hashchange", () => {
  if (!state.me) return;
  const leavingThread = byId("thread").contains(document.activeElement);
  draw();
  if (!byId("thread").hidden) byId("close-thread").focus();
  else if (leavingThread) channelComposer.focus();
});

connect(draw);
