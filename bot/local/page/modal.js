// The bot's modal: the top view of its stack.

import { drawBlocks, fieldsIn } from "./blocks.js";
import { byId } from "./dom.js";
import { act, state } from "./workspace.js";

const [dialog, body, submit] = ["modal", "modal-blocks", "modal-submit"].map(byId);

/** The elements of each covered view, which keep what was typed until it is on top again. */
const covered = new Map();

let dismissed;
let shown;

export function drawModal() {
  const view = state.modal;
  if (!view || (view.id === dismissed && !view.below.length)) return dialog.close();
  byId("modal-title").textContent = view.title.text;
  byId("modal-close").textContent = view.close?.text ?? "Close";
  submit.textContent = view.submit?.text ?? "";
  submit.hidden = !view.submit;
  const isNew = view.id !== shown;
  if (isNew) turnTo(view);
  drawBlocks(body, view.blocks, view.id);
  if (dialog.open && !isNew) return;
  byId("modal-fault").textContent = "";
  if (!dialog.open) dialog.showModal();
  (fieldsIn(body)[0]?.element ?? body).focus();
}

function turnTo(view) {
  covered.set(shown, { elements: [...body.children], top: body.scrollTop });
  const { elements = [], top = 0 } = covered.get(view.id) ?? {};
  body.replaceChildren(...elements);
  body.scrollTop = top;
  for (const id of covered.keys()) if (!view.below.includes(id)) covered.delete(id);
  shown = view.id;
}

function dismiss(event) {
  event.preventDefault();
  dismissed = state.modal?.id;
  if (!state.modal?.below.length) dialog.close();
  act("close-modal");
}

dialog.oncancel = byId("modal-close").onclick = dismiss;

dialog.querySelector("form").onsubmit = async (event) => {
  event.preventDefault();
  if (submit.hidden || submit.ariaBusy) return;
  const fields = fieldsIn(body);
  submit.ariaBusy = "true";
  const answer = await act("submit", {
    entries: Object.fromEntries(fields.map(({ id, read }) => [id, read()])),
  });
  submit.ariaBusy = null;
  const faults = new Map(Object.entries(answer?.faults ?? {}));
  byId("modal-fault").textContent = faults.get("") ?? "";
  for (const { id, element, fault } of fields) {
    fault.textContent = faults.get(id) ?? "";
    element.ariaInvalid = String(faults.has(id));
  }
  fields.find(({ id }) => faults.has(id))?.element.focus();
};
