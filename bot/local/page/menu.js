// A "⋯" button, and the list of choices that it opens.

import { h } from "./dom.js";

const MARGIN_PX = 8;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

/** `choices` is called at each opening, and gives pairs of a label and what choosing it does. */
export function popupMenu(label, choices) {
  const list = h("div.menu", { popover: "auto", role: "menu", ariaLabel: label });
  const opener = h(
    "button.icon",
    { type: "button", ariaLabel: label, ariaHasPopup: "menu", popoverTargetElement: list },
    "⋯",
  );
  const item = ([caption, choose], index) => {
    function onclick() {
      list.hidePopover();
      choose();
    }
    return h("button", { type: "button", role: "menuitem", autofocus: !index, onclick }, caption);
  };
  list.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    list.replaceChildren(...choices().map(item));
    place(list, opener.getBoundingClientRect());
  });
  list.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    const items = [...list.children];
    items.at((items.indexOf(document.activeElement) + STEPS[event.key]) % items.length).focus();
  };
  return [opener, list];
}

/** The list opens towards the middle of the window, where there is most room. */
function place(list, { top, bottom, left, right }) {
  const [above, below] =
    bottom < innerHeight / 2 ? [`${bottom}px`, "auto"] : ["auto", `${innerHeight - top}px`];
  const rightwards = left + right < innerWidth;
  const [before, after] = rightwards ? [`${left}px`, "auto"] : ["auto", `${innerWidth - right}px`];
  list.style.inset = `${above} ${after} ${below} ${before}`;
  list.style.maxWidth = `${(rightwards ? innerWidth - left : right) - MARGIN_PX}px`;
}
