// The bot's modal.

import { drawBlocks, fieldsIn } from "./blocks.js";
import { byId } from "./dom.js";
import { act, state } from "./workspace.js";

const [dialog, body, submit] = ["modal", "modal-blocks", "modal-submit"].map(byId);

let dismissed;

export function drawModal() {
  const view = state.modal;
  if (!view || view.id === dismissed) return dialog.close();
  byId("modal-title").textContent = view.title.text;
  byId("modal-close").textContent = view.close?.text ?? "Close";
  submit.textContent = view.submit?.text ?? "";
  submit.hidden = !view.submit;
  drawBlocks(body, view.blocks, view.id);
  if (dialog.open) return;
  byId("modal-fault").textContent = "";
  dialog.showModal();
  (fieldsIn(body)[0]?.element ?? body).focus();
}

function dismiss() {
  dismissed = state.modal?.id;
  dialog.close();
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
