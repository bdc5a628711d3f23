// A scrolling list of messages that stays where its reader left it.

import { h, reconcile } from "./dom.js";
import { buildMessage, updateMessage } from "./message.js";
import { state } from "./workspace.js";

const MARGIN_PX = 40;

export class Feed {
  #list = h("div.messages");
  #scroller = h("div.scroller", { tabIndex: 0, role: "log", ariaLabel: "Messages" }, this.#list);
  #pointer = h("button.pointer", { hidden: true, onclick: () => this.#unseen.scrollIntoView() });
  #fromEnd;
  #unseen;
  #shown;
  #known = new Set();
  #drawn = new WeakMap();

  element = h("div.feed", {}, this.#scroller, this.#pointer);

  /** A channel is read from its end, and a thread from its start. */
  constructor({ fromEnd }) {
    this.#fromEnd = fromEnd;
    this.#scroller.onscroll = () => this.#point();
  }

  draw(key, posts, replies = new Map()) {
    const scroller = this.#scroller;
    const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < MARGIN_PX;
    const elements = reconcile(this.#list, posts, (post) => `${post.id} ${post.user}`, buildMessage);
    posts.forEach((post, index) => this.#update(elements[index], post, replies.get(post.id)));
    const news = posts.filter((post) => !this.#known.has(post.id));
    this.#known = new Set(posts.map((post) => post.id));

    if (key !== this.#shown) {
      this.#shown = key;
      this.#unseen = null;
      scroller.scrollTop = this.#fromEnd ? scroller.scrollHeight : 0;
    } else if ((atEnd && this.#fromEnd) || news.some((post) => post.user === state.me)) {
      scroller.scrollTop = scroller.scrollHeight;
    } else if (news.length) {
      const whisper = news.find((post) => post.only_for);
      if (whisper || !this.#unseen) {
        this.#unseen = elements[posts.indexOf(whisper ?? news[0])];
        this.#pointer.textContent = whisper ? "↓ An answer for you" : "↓ More below";
      }
    }
    this.#point();
  }

  #update(element, post, replies) {
    const last = this.#drawn.get(element);
    if (last?.post !== post || last.replies !== replies) updateMessage(element, post, replies);
    this.#drawn.set(element, { post, replies });
  }

  #point() {
    const edge = this.#scroller.getBoundingClientRect().bottom - MARGIN_PX;
    if (!(this.#unseen?.getBoundingClientRect().top > edge)) this.#unseen = null;
    this.#pointer.hidden = !this.#unseen;
  }
}
