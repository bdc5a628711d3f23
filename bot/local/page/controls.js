// Block Kit's interactive elements. Each gives its element, and a way to read what was entered.

import { h } from "./dom.js";
import { popupMenu } from "./menu.js";
import { confirmed } from "./notices.js";
import { link, text } from "./text.js";
import { act, state } from "./workspace.js";

const valued = (element) => ({ element, read: () => element.value });

const caption = (one) =>
  h("div", {}, text(one.text), one.description && h("div.hint", {}, text(one.description)));

function menu(control, options, initial) {
  const blank = h("option", { value: "" }, control.placeholder?.text ?? "Choose…");
  const choices = options.map(([value, label]) => h("option", { value, selected: value === initial }, label));
  return valued(h("select", {}, blank, choices));
}

function several(control, look) {
  const ticked = (control.initial_options ?? []).map((one) => one.value);
  const box = ({ value }) => h("input", { type: "checkbox", value, checked: ticked.includes(value) });
  const boxes = control.options.map((one) => h("label", {}, box(one), caption(one)));
  const element = h(`div.${look}`, { role: "group", tabIndex: -1 }, boxes);
  return { element, read: () => [...element.querySelectorAll(":checked")].map((one) => one.value) };
}

const TYPED = { datepicker: "Date", timepicker: "Time" };

const CONTROLS = {
  button: (control) => ({
    element: h(`button.${control.style ?? "plain"}`, { type: "button" }, control.text.text),
    read: () => null,
  }),
  static_select: (control) =>
    menu(
      control,
      control.options.map((one) => [one.value, one.text.text]),
      control.initial_option?.value,
    ),
  users_select: (control) =>
    menu(
      control,
      state.people.map((one) => [one.id, one.name]),
      control.initial_user,
    ),
  datepicker: (control) => valued(h("input", { type: "date", value: control.initial_date ?? "" })),
  timepicker: (control) => valued(h("input", { type: "time", value: control.initial_time ?? "" })),
  plain_text_input(control) {
    const content = { value: control.initial_value ?? "", placeholder: control.placeholder?.text ?? "" };
    return valued(control.multiline ? h("textarea", { rows: 4, ...content }) : h("input", content));
  },
  checkboxes: (control) => several(control, "boxes"),
  multi_static_select: (control) => several(control, "pills"),
};

/** For a form, which is read when it is submitted. */
export const field = (control) => CONTROLS[control.type](control);

/** For anywhere else, where using it tells the bot at once. `on` is the id of the message or the view. */
export function live(control, block, on) {
  async function operate(element, entry, url) {
    if (control.confirm && !(await confirmed(question(control)))) return;
    if (url) link(url, "").click();
    element.ariaBusy = "true";
    await act("operate", { on, block: block.block_id, action: control.action_id, value: control.value, entry });
    element.ariaBusy = null;
  }
  if (control.type === "overflow") {
    const choice = (one) => [caption(one), () => operate(opener, one.value, one.url)];
    const [opener, list] = popupMenu("More options", () => control.options.map(choice));
    return h("div.overflow", {}, opener, list);
  }
  const { element, read } = field(control);
  const send = () => operate(element, read(), control.url);
  if (control.type === "button") {
    // The second half of a double click could land on whatever has taken the button's place.
    element.addEventListener("click", (event) => event.detail < 2 && send());
    return element;
  }
  element.ariaLabel = control.placeholder?.text ?? TYPED[control.type] ?? "Choice";
  if (control.type in TYPED) onceSettled(element, send);
  else element.onchange = send;
  return element;
}

/** A date or a time that is being typed is a different valid one after every key. */
function onceSettled(input, send) {
  let typing = false;
  let sent = input.value;
  function settle() {
    typing = false;
    if (input.value === sent) return;
    sent = input.value;
    send();
  }
  input.addEventListener("keydown", (event) => (event.key === "Enter" ? settle() : (typing = true)));
  input.addEventListener("pointerdown", () => (typing = false));
  input.addEventListener("change", () => typing || settle());
  input.addEventListener("blur", settle);
}

function question({ confirm, style }) {
  const answers = {
    yes: confirm.confirm.text,
    no: confirm.deny.text,
    style: confirm.style ?? style ?? "primary",
  };
  return { title: confirm.title.text, text: text(confirm.text), ...answers };
}
