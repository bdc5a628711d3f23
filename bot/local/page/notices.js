// Passing warnings, and questions that need a yes.

import { byId, h } from "./dom.js";

const TOAST_MS = 6000;

let timer;

export function toast(text) {
  const element = byId("toast");
  element.textContent = text;
  hideToast(); // Showing it anew puts it above a modal that has opened since.
  element.togglePopover(true);
  clearTimeout(timer);
  timer = setTimeout(hideToast, TOAST_MS);
}

export const hideToast = () => byId("toast").togglePopover(false);

export function confirmed({ title, text, yes, no = "Cancel", style = "danger" }) {
  const buttons = [h("button", { autofocus: true }, no), h(`button.${style}.solid`, { value: "yes" }, yes)];
  const form = h("form", { method: "dialog" }, h("h2", {}, title), h("div.blocks", {}, text));
  form.append(h("footer", {}, buttons));
  const dialog = h("dialog.confirm", { role: "alertdialog", ariaLabel: title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
