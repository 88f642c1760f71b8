// Dialogs, and bringing the page up to date without losing the reader's place.

import { load } from "./api.js";
import { all, announce, create, expand, on, one, t, toast, valuesAround } from "./dom.js";
import { isRemembered, remember } from "./edits.js";
import { fill, reset, showRelevant } from "./fields.js";

/** Shows the page as it is now; or only the parts with these ids. @param {string[]} [ids] */
export async function refresh(ids) {
  const fresh = await load(location.href);
  if (typeof fresh === "string") return toast(`${t("页面未能更新：|The page is out of date: ")}${fresh}`, true);
  adopt(fresh, ids);
}

/** @param {Document} fresh @param {string[]} ids */
export function adopt(fresh, ids = ["main"]) {
  const focusedRow = all("[data-row]").findIndex((row) => row.contains(document.activeElement));
  const scrolled = all(".scroll").map((box) => box.scrollLeft);
  for (const id of ids) {
    const [stale, current] = [document.getElementById(id), fresh.getElementById(id)];
    if (stale && current) stale.replaceWith(current);
  }
  all(".scroll").forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
  if (document.activeElement === document.body) focusRow(all("[data-row]")[focusedRow], true);
  shown(one("main"));
}

/** @param {HTMLElement | undefined} row */
export function focusRow(row, preventScroll = false) {
  if (!row) return;
  row.tabIndex = -1;
  row.focus({ preventScroll });
}

/** Tells scripts that an element has new content. @param {Element} element */
export function shown(element) {
  all("form", element).forEach(showRelevant);
  announce(element, "holdfast:shown");
  all("form", element).filter((form) => !isRemembered(form)).forEach(remember);
}

/** @param {HTMLDialogElement} dialog @param {import("./dom.js").Values} values */
export function open(dialog, values = {}) {
  all("form", dialog).forEach(reset);
  clearRefusal(dialog);
  all(".theirs", dialog).forEach((note) => note.remove());
  dialog.dataset.values = JSON.stringify(values);
  fill(dialog, values);
  dialog.showModal();
  shown(dialog);
  all("form", dialog).forEach(remember);
}

/** Opens a dialog that the server renders. @param {string} address @param {import("./dom.js").Values} values */
async function openFrom(address, values = {}) {
  const fragment = await load(address);
  if (typeof fragment === "string") return toast(fragment, true);
  openFragment(fragment, address, values);
}

/** @param {Document} fragment @param {string} address @param {import("./dom.js").Values} values */
export function openFragment(fragment, address, values) {
  const dialog = one("dialog", fragment);
  dialog.dataset.address = address;
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  open(dialog, values);
  return dialog;
}

/** @param {Element} scope */
export function clearRefusal(scope) {
  all(".refusal", scope).forEach((refusal) => refusal.remove());
  all("[aria-invalid]", scope).forEach((field) => field.removeAttribute("aria-invalid"));
}

/** Asks before an action that is hard to undo. @param {HTMLElement} button @returns {Promise<boolean>} */
export function confirmed(button) {
  const action = button.textContent?.trim() ?? "";
  const yes = create("button", { className: button.matches(".danger") ? "primary danger" : "primary" }, action);
  const no = create("button", {}, t("取消|Cancel"));
  const question = create("p", {}, button.dataset.confirm ?? "");
  const dialog = create("dialog", { id: "confirm", ariaLabel: action }, create("h2", {}, action), question,
    create("footer", {}, no, yes));
  yes.addEventListener("click", () => dialog.close("yes"));
  no.addEventListener("click", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

on("click", "[data-close]", (button) => button.closest("dialog").close());
on("click", "[data-open]", (button) => open(one(`#${button.dataset.open}`), valuesAround(button)));
on("click", "[data-dialog]", async (button) => {
  if (button.ariaBusy) return;
  const values = valuesAround(button);
  button.ariaBusy = "true";
  await openFrom(expand(button.dataset.dialog, values), values);
  button.ariaBusy = null;
});

/** Refreshes the parts marked `data-poll="seconds"`, while nobody is typing in them. */
async function poll() {
  const parts = all("[data-poll][id]");
  const idle = parts.filter((part) => !one("dialog[open], details.menu[open], :is(input, select):focus", part));
  if (idle.length > 0 && !document.hidden) await refresh(idle.map((part) => part.id));
  schedulePoll();
}

function schedulePoll() {
  setTimeout(poll, 1000 * Number(one("[data-poll]")?.dataset.poll ?? 2));
}
schedulePoll();
