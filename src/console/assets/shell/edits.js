// What was typed into a form since it was shown.
//
// A `data-always` field counts as typed. Emptying a `data-unset` field puts its name in the request's `unset`.
// An item is known again by its `data-identity`, or else by the values that it was shown with.

import { all, create, one, t } from "./dom.js";
import { collect } from "./fields.js";

/** @typedef {import("./dom.js").Values} Values */

const FIELD = "input, select, textarea";

/** @type {WeakMap<Element, string | boolean>} */
const shownStates = new WeakMap();
/** @type {WeakMap<Element, Map<string, HTMLElement>>} */
const shownItems = new WeakMap();
/** @type {WeakMap<Element, Values>} */
const shownValues = new WeakMap();

/** @param {HTMLInputElement} field */
function isTicked(field) {
  return field.type === "checkbox" || field.type === "radio";
}

/** @param {HTMLInputElement} field */
function stateOf(field) {
  return isTicked(field) ? field.checked : field.value;
}

/** @param {HTMLInputElement} field */
export function isEdited(field) {
  return stateOf(field) !== shownStates.get(field);
}

/**
 * A form's or an item's own elements, by key. Those that share one are numbered.
 * @param {string} selector @param {Element} scope @param {(element: any) => string} keyOf
 * @returns {Map<string, any>}
 */
function own(selector, scope, keyOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const elements = all(selector, scope).filter((each) => each.parentElement.closest("[data-item], form") === scope);
  return new Map(elements.map((element) => {
    const key = keyOf(element);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return [`${counts.get(key)} ${key}`, element];
  }));
}

/** @param {Element} scope */
function fieldsOf(scope) {
  return own(FIELD, scope, (field) => (isTicked(field) ? `${field.name} ${field.dataset.day ?? field.value}` : field.name));
}

/** @param {Element} scope */
function itemsOf(scope) {
  return own("[data-item]", scope, (item) => `${item.dataset.item} ${item.dataset.identity ?? JSON.stringify(collect(item))}`);
}

/** @param {HTMLFormElement} form */
export function remember(form) {
  for (const field of all(FIELD, form)) shownStates.set(field, stateOf(field));
  for (const scope of [form, ...all("[data-item]", form)]) shownItems.set(scope, itemsOf(scope));
  shownValues.set(form, collect(form));
}

/** @param {HTMLFormElement} form */
export function isRemembered(form) {
  return shownValues.has(form);
}

/** @param {HTMLFormElement} form */
export function hasEdits(form) {
  return JSON.stringify(collect(form)) !== JSON.stringify(shownValues.get(form));
}

/**
 * `changes` is null if nothing was changed. `emptied` names a field whose value the request has no way to take away.
 * @param {HTMLFormElement} form @param {Values} typed @param {Map<string, HTMLElement>} paths
 * @returns {{changes: Values | null, emptied?: string}}
 */
export function changesIn(form, typed, paths) {
  const shown = shownValues.get(form) ?? {};
  const names = Object.keys({ ...shown, ...typed });
  const changed = names.filter((name) => JSON.stringify(shown[name]) !== JSON.stringify(typed[name]));
  /** @type {Values} */
  const changes = {};
  for (const name of names.filter((each) => changed.includes(each) || paths.get(each)?.matches("[data-always]"))) {
    if (name in typed) changes[name] = typed[name];
    else if (Array.isArray(shown[name])) changes[name] = [];
    else if (paths.get(name)?.matches("[data-unset]")) (changes.unset ??= []).push(name);
    else if (paths.has(name)) return { changes: null, emptied: name };
  }
  return { changes: changed.length > 0 ? changes : null };
}

/** Does to a newer copy of a form, or of an item, what was done to the older. @param {Element} older
 * @param {Element} newer */
export function replay(older, newer) {
  const fields = fieldsOf(newer);
  for (const [key, field] of fieldsOf(older)) {
    if (fields.has(key) && (isEdited(field) || field.matches("[data-always]"))) retype(field, fields.get(key));
  }

  const shown = shownItems.get(older) ?? new Map();
  for (const [identity, item] of shown) {
    const twin = shownItems.get(newer)?.get(identity);
    if (!older.contains(item)) twin?.remove();
    else if (twin) replay(item, twin);
    else if (all(FIELD, item).some(isEdited)) keepVanished(item, newer);
  }
  const known = new Set(shown.values());
  const addedMeanwhile = [...(shownItems.get(newer) ?? [])].filter(([identity]) => !shown.has(identity));
  for (const item of [...itemsOf(older).values()].filter((each) => !known.has(each))) {
    const name = one("[name=name]", item)?.value.trim();
    const twin = addedMeanwhile.find(([, each]) => name && each.dataset.identity === name)?.[1];
    if (twin) fillBlanks(item, twin);
    else append(item, newer);
  }
}

/** The colleague removed or renamed it, and only a person can tell which. @param {HTMLElement} item
 * @param {Element} scope */
function keepVanished(item, scope) {
  const note = t("同事已删除或改动此项，重复的请删除|A colleague removed or changed this: remove it if it is here twice");
  one(FIELD, item).closest("label")?.append(create("small", { className: "warn theirs" }, note));
  append(item, scope);
}

/** Both added the same item. @param {HTMLElement} mine @param {HTMLElement} theirs */
function fillBlanks(mine, theirs) {
  const fields = fieldsOf(theirs);
  for (const [key, field] of fieldsOf(mine)) if (fields.get(key)?.value === "") fields.get(key).value = field.value;
  theirs.append(...itemsOf(mine).values());
}

/** Where both changed a field, the colleague's value is written beside it. @param {any} older @param {any} newer */
function retype(older, newer) {
  const label = newer.closest("label");
  const bothChanged = isEdited(older) && ![shownStates.get(older), stateOf(older)].includes(stateOf(newer));
  if (label && bothChanged && !isTicked(newer) && newer.type !== "hidden") {
    const theirs = (one(":checked", newer)?.textContent ?? newer.value) || "—";
    label.append(create("small", { className: "warn theirs" }, `${t("已被改为：|Changed meanwhile to: ")}${theirs}`));
  }
  if (older instanceof HTMLSelectElement) keepChoice(older, newer);
  newer[isTicked(newer) ? "checked" : "value"] = stateOf(older);
}

/** Without its option a choice would be sent as none, which can mean "all". @param {HTMLSelectElement} older
 * @param {HTMLSelectElement} newer */
function keepChoice(older, newer) {
  const [chosen] = older.selectedOptions;
  if (!chosen || [...newer.options].some((option) => option.value === chosen.value)) return;
  newer.append(chosen.cloneNode(true));
  const note = t("同事已删除或改动所选的这一项|A colleague removed or changed this choice");
  newer.closest("label")?.append(create("small", { className: "warn theirs" }, note));
}

/** @param {HTMLElement} item @param {Element} scope */
function append(item, scope) {
  const isBlank = (/** @type {any} */ each) => each.content.firstElementChild?.dataset.item === item.dataset.item;
  const blank = all("template", scope).find(isBlank);
  if (blank) blank.before(item);
  else (all(`[data-item=${item.dataset.item}]`, scope).at(-1)?.parentElement ?? scope).append(item);
}
