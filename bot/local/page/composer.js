// Where a person writes a message or a command, and attaches or drops files.

import { awaitAnswer } from "./answer.js";
import { byContent, h, reconcile } from "./dom.js";
import { toast } from "./notices.js";
import { go } from "./place.js";
import { act, state } from "./workspace.js";

export class Composer {
  #box = h("textarea", { rows: 1 });
  #chooser = h("input", { type: "file", multiple: true, hidden: true });
  #chips = h("div.chips");
  #hints = h("div.hints");
  #drafts = new Map();
  #draft;
  #place;
  #prompt;

  element = h(
    "form.composer",
    {},
    this.#hints,
    this.#chips,
    h(
      "div.entry",
      {},
      h(
        "button.icon",
        { type: "button", ariaLabel: "Attach a file", onclick: () => this.#chooser.click() },
        "+",
      ),
      this.#box,
      h("button.send", {}, "Send"),
    ),
    this.#chooser,
  );

  /** Files may be dropped anywhere on the zone. */
  constructor(zone) {
    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.#send();
    };
    this.#box.oninput = () => this.#change({ text: this.#box.value });
    this.#box.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#send();
    };
    this.#chooser.onchange = () => {
      this.#attach(this.#chooser.files);
      this.#chooser.value = "";
    };
    zone.ondragover = (event) => {
      zone.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
    };
    zone.ondragleave = () => zone.classList.remove("dropping");
    zone.ondrop = (event) => {
      zone.classList.remove("dropping");
      this.#attach(event.dataTransfer.files);
    };
  }

  /** Each person has a draft for each place. */
  draw(place, prompt) {
    const key = byContent([state.me, place]);
    if (!this.#drafts.has(key)) this.#drafts.set(key, { text: "", files: [] });
    this.#draft = this.#drafts.get(key);
    this.#place = place;
    this.#prompt = this.#box.ariaLabel = prompt;
    this.#change({});
  }

  focus() {
    this.#box.focus();
  }

  suggest(text) {
    this.#change({ text });
    this.focus();
  }

  #attach(files) {
    this.#change({ files: [...this.#draft.files, ...files] });
    this.focus();
  }

  #change(changes, draft = this.#draft) {
    Object.assign(draft, changes);
    const { text, files } = this.#draft;
    if (this.#box.value !== text) this.#box.value = text;
    this.#box.placeholder = files.length ? "Add a comment if you like, then press Enter" : this.#prompt;
    reconcile(
      this.#chips,
      files,
      (file) => file,
      (file) => this.#chip(file),
    );
    reconcile(this.#hints, this.#place.thread ? [] : commandsLike(text), byContent, ([name, usage]) =>
      h("p", {}, h("strong", {}, name), ` ${usage}`),
    );
  }

  #chip(file) {
    const onclick = () => this.#change({ files: this.#draft.files.filter((other) => other !== file) });
    const remove = h("button.icon", { type: "button", ariaLabel: `Remove ${file.name}`, onclick }, "✕");
    return h("span.chip", {}, file.name, remove);
  }

  /** The box empties at once, and gets back whatever could not be sent. */
  async #send() {
    const [draft, place] = [this.#draft, this.#place];
    let { text, files } = draft;
    if (!(text.trim() || files.length)) return;
    this.#change({ text: "", files: [] });
    if (!files.length && (await sendText(place, text.trim()))) text = "";
    while (files.length && (await upload(place, files[0], text.trim()))) [text, files] = ["", files.slice(1)];
    this.#change({ text: text + draft.text, files: [...files, ...draft.files] }, draft);
  }
}

function commandsLike(text) {
  const mention = `@${state.app.name}`;
  const commands = Object.entries({ ...state.app.commands, "/invite": mention, "/remove": mention });
  return text.startsWith("/") ? commands.filter(([name]) => name.startsWith(text.split(" ")[0])) : [];
}

async function sendText(place, text) {
  if (!text.startsWith("/")) return act("say", { ...place, text });
  if (place.thread) return toast("Slash commands don't work in threads.");
  if (/^\/ship\s/.test(text)) awaitAnswer(place.channel);
  return act("command", { ...place, text });
}

async function upload(place, file, text) {
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...place, text, file })) form.set(name, value);
  const answer = await act("upload", form);
  if (answer) go({ thread: answer.ts, ...place });
  return answer;
}
