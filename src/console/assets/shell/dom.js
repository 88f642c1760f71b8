// Small helpers that every script shares.

/** @typedef {Record<string, any>} Values */

/** Picks the page's language from a label written `中文|English`. @param {string} label */
export function t(label) {
  return label.split("|")[document.documentElement.lang === "en" ? 1 : 0] ?? label;
}

/**
 * Listens on the document, so that it still works once a refresh has replaced the page's content.
 * @param {string} type
 * @param {string} selector
 * @param {(element: any, event: any) => unknown} listener
 */
export function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) listener(element, event);
  });
}

/** @param {string} selector @param {ParentNode} within @returns {any[]} */
export function all(selector, within = document) {
  return [...within.querySelectorAll(selector)];
}

/** @param {string} selector @param {ParentNode} within @returns {any} */
export function one(selector, within = document) {
  return within.querySelector(selector);
}

/**
 * @param {string} tag
 * @param {Values} properties
 * @param {...(Node | string)} children Strings become text, never markup.
 * @returns {any}
 */
export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {Element} element @param {string} name @param {unknown} [detail] @returns {boolean} False if prevented. */
export function announce(element, name, detail) {
  return element.dispatchEvent(new CustomEvent(name, { bubbles: true, cancelable: true, detail }));
}

/** The `data-values` of an element and of those around it, the nearest winning. @param {Element | null} element */
export function valuesAround(element) {
  /** @type {Values} */
  let values = {};
  for (let at = element; at; at = at.parentElement) {
    values = { ...JSON.parse(at.getAttribute("data-values") ?? "{}"), ...values };
  }
  return values;
}

/** Fills the `{name}`s of an address. @param {string} address @param {Values} values */
export function expand(address, values) {
  return address.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name] ?? ""));
}

/** A passing message. A bad one stays until it is clicked or replaced. @param {string} text */
export function toast(text, bad = false) {
  const message = create("p", { className: bad ? "toast bad" : "toast", role: bad ? "alert" : "status" }, text);
  message.addEventListener("click", () => message.remove());
  one("#toasts").replaceChildren(message);
  if (!bad) setTimeout(() => message.remove(), 2500);
}
