// Elements are built from nodes and strings, so that no text is ever read as HTML.

export const byId = (id) => document.getElementById(id);

/** h("button.primary", { onclick }, "Save"). Children that are null or false are left out. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

const keys = new WeakMap();

/**
 * Gives a parent one child per item. A child whose key is still there is left untouched, and with it
 * the focus, the selection, half-typed input and the browser's scroll anchor.
 */
export function reconcile(parent, items, keyOf, build) {
  const wanted = new Map(items.map((item) => [keyOf(item), item]));
  const kept = new Map();
  let orphanedFocus = -1;
  [...parent.children].forEach((child, index) => {
    if (wanted.has(keys.get(child))) return kept.set(keys.get(child), child);
    if (child.contains(document.activeElement)) orphanedFocus = index;
    child.remove();
  });
  [...wanted].forEach(([key, item], index) => {
    const child = kept.get(key) ?? build(item);
    keys.set(child, key);
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
  // The keyboard carries on from the same spot, but not from a button that a second Enter would press.
  const heir = parent.children[orphanedFocus];
  if (heir) Object.assign(heir, { tabIndex: -1 }).focus({ preventScroll: true });
  return [...parent.children];
}

export const byContent = (item) => JSON.stringify(item);

export const counted = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;
