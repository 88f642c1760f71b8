// After a refusal as stale: the same form as the server has it now, with what was typed put back.

import { load } from "./api.js";
import { all, announce, expand, one, valuesAround } from "./dom.js";
import { replay } from "./edits.js";
import { showRelevant } from "./fields.js";
import { adopt, open, openFragment } from "./page.js";

/**
 * Null, with the page left alone, where the form has no counterpart: its record is gone, it needs a preview, or it is
 * a page's own form without `data-renews`.
 * @param {HTMLFormElement} form
 * @returns {Promise<HTMLFormElement | null>}
 */
export async function renew(form) {
  const dialog = form.closest("dialog");
  if (one("[data-commits]", form) || !(dialog || "renews" in form.dataset)) return null;
  const address = dialog?.dataset.address;
  let fresh = await load(address ?? location.href);
  // An order that was revised meanwhile has the same form at another address.
  const successor = typeof fresh === "string" || dialog ? null : one("[data-successor]", fresh)?.getAttribute("href");
  if (successor) fresh = await load(successor);
  if (typeof fresh === "string") return null;

  let renewed;
  if (!dialog) {
    renewed = all("form[data-renews]", fresh).find((each) => successor || each.dataset.send === form.dataset.send);
    if (renewed && successor) history.replaceState(null, "", successor);
    if (renewed) adopt(fresh);
  } else if (address) {
    dialog.remove();
    renewed = one("form", openFragment(fresh, address, valuesAround(dialog)));
  } else {
    renewed = reopen(form, dialog, fresh);
  }
  if (!renewed) return null;
  replay(form, renewed);
  showRelevant(renewed);
  announce(renewed, "holdfast:renewed");
  return renewed;
}

/**
 * Opens the fresh page's dialog from the button of the same record: the one with the same address and fixed fields.
 * @param {HTMLFormElement} form @param {HTMLDialogElement} dialog @param {Document} fresh
 */
function reopen(form, dialog, fresh) {
  const fixed = all("[data-always]:is([readonly], [type=hidden])", form).map((field) => `{${field.name}}`);
  const record = (/** @type {Element} */ at) => expand(`${form.dataset.send} ${fixed}`, valuesAround(at));
  const opener = all(`[data-open="${dialog.id}"]`, fresh).find((button) => record(button) === record(dialog));
  const renewed = /** @type {HTMLDialogElement | null} */ (fresh.getElementById(dialog.id));
  if (!opener || !renewed) return null;
  adopt(fresh);
  open(renewed, valuesAround(opener));
  return one("form", renewed);
}
