// A scrolling list of messages that stays where its reader left it.

import { h, reconcile } from "./dom.js";
import { buildMessage, updateMessage } from "./message.js";
import { state } from "./workspace.js";

const MARGIN_PX = 40;
const PAUSE_SECONDS = 300;

const continues = (last, post) =>
  Boolean(last?.thread) &&
  last.user === post.user &&
  !(last.only_for || post.only_for) &&
  post.id - last.id < PAUSE_SECONDS;

export class Feed {
  #list = h("div.messages");
  #scroller = h("div.scroller", { tabIndex: 0, role: "log", ariaLabel: "Messages" });
  #pointer = h("button.pointer", { hidden: true, onclick: () => this.#unseen.scrollIntoView() });
  #fromEnd;
  #following = false;
  #lastTop = 0;
  #unseen;
  #shown;
  #known = new Set();
  #drawn = new WeakMap();

  element = h("div.feed", {}, this.#scroller, this.#pointer);

  /** A channel is read from its end, and a thread from its start. */
  constructor({ fromEnd, preface = "" }) {
    this.#scroller.append(preface, this.#list);
    this.#fromEnd = fromEnd;
    this.#scroller.onscroll = () => this.#scrolled();
    new ResizeObserver(() => this.#following && this.#toEnd()).observe(this.#scroller);
  }

  draw(key, posts, replies = new Map()) {
    const elements = reconcile(this.#list, posts, (post) => `${post.id} ${post.user}`, buildMessage);
    posts.forEach((post, index) => {
      this.#update(elements[index], post, replies.get(post.id));
      elements[index].classList.toggle("continued", this.#isThread && continues(posts[index - 1], post));
    });
    const news = posts.filter((post) => !this.#known.has(post.id));
    this.#known = new Set(posts.map((post) => post.id));

    if (key !== this.#shown) {
      this.#shown = key;
      this.#unseen = null;
      if (this.#fromEnd) this.#toEnd();
      else this.#scroller.scrollTop = 0;
    } else if (this.#following || news.some((post) => post.user === state.me)) {
      this.#toEnd();
    } else if (news.length) {
      const whisper = news.find((post) => post.only_for);
      if (whisper || !this.#unseen) {
        this.#unseen = elements[posts.indexOf(whisper ?? news[0])];
        this.#pointer.textContent = whisper ? "↓ An answer for you" : "↓ More below";
      }
    }
    this.#point();
  }

  get #isThread() {
    return !this.#fromEnd;
  }

  #update(element, post, replies) {
    const last = this.#drawn.get(element);
    if (last?.post !== post || last.replies !== replies)
      updateMessage(element, post, replies, this.#isThread);
    this.#drawn.set(element, { post, replies });
  }

  #toEnd() {
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#lastTop = this.#scroller.scrollTop;
    this.#following = this.#fromEnd;
  }

  /** Only scrolling back stops a channel from following: a pane that shrinks also moves its end away. */
  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    if (scrollHeight - scrollTop - clientHeight < MARGIN_PX) this.#following = this.#fromEnd;
    else if (scrollTop < this.#lastTop) this.#following = false;
    this.#lastTop = scrollTop;
    this.#point();
  }

  #point() {
    const edge = this.#scroller.getBoundingClientRect().bottom - MARGIN_PX;
    if (!(this.#unseen?.getBoundingClientRect().top > edge)) this.#unseen = null;
    this.#pointer.hidden = !this.#unseen;
  }
}
