// Plain and rich text. The server has already read mrkdwn into rich text.

import { h } from "./dom.js";
import { addressOf, placeOf } from "./place.js";
import { nameOf } from "./workspace.js";

const STYLES = { bold: "strong", italic: "em", strike: "s", code: "code" };
const SCHEMES = ["http:", "https:", "mailto:"];

const RUNS = {
  text: (run) => run.text,
  link: (run) => link(run.url, run.text ?? run.url),
  user: (run) => h("span.mention", {}, `@${nameOf(run.user_id)}`),
  channel: (run) => h("span.mention", {}, `#${nameOf(run.channel_id)}`),
  broadcast: (run) => h("span.mention.broadcast", {}, `@${run.range}`),
};

const PARTS = {
  rich_text_section: (part) => h("p", {}, part.elements.map(styled)),
  rich_text_quote: (part) => h("blockquote", {}, part.elements.map(styled)),
  rich_text_preformatted: (part) => h("pre", {}, part.elements.map(styled)),
  rich_text_list: (part) => {
    const items = part.elements.map((item) => h("li", {}, item.elements.map(styled)));
    const list = h(part.style === "ordered" ? "ol" : "ul", {}, items);
    list.style.marginLeft = `${part.indent ?? 0}lh`;
    return list;
  },
};

export function text(object) {
  // Slack does not say that every client keeps the line breaks of plain text.
  if (object.type === "plain_text") return h("div.text", {}, object.text.replaceAll("\n", " "));
  return h(
    "div.text",
    {},
    object.elements.map((part) => PARTS[part.type](part)),
  );
}

export function link(address, label) {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!SCHEMES.includes(url?.protocol)) return h("a", { title: address }, label);
  const place = placeOf(url);
  const outside = { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" };
  return h("a", place ? { href: addressOf(place) } : outside, label);
}

function styled(run) {
  const tags = Object.keys(STYLES).filter((style) => run.style?.[style]);
  return tags.reduce((inner, style) => h(STYLES[style], {}, inner), RUNS[run.type](run));
}
