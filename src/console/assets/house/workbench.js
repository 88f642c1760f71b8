// Choosing hotels for a night, and applying that choice to the nights that follow.

import { all, on, one, t } from "../shell/dom.js";
import { isEdited } from "../shell/edits.js";
import { showRefusal } from "../shell/forms.js";
import "./new_hotel.js";
import "./write_back.js";

/** @typedef {import("../shell/dom.js").Values} Values */
/** A ticked row of the plan, and the names of the fields that were typed in it.
 * @typedef {{row: HTMLElement, item: Values, typed: string[]}} Choice */

// With nothing ticked, a confirm would keep everything.
on("holdfast:sending", "form:has([data-at-least-one])", (form, event) => {
  const choices = one("[data-at-least-one]", form);
  if (one(":checked:is([data-include], [name$='[]'])", choices)) return;
  event.preventDefault();
  showRefusal(form, { success: false, code: 400, message: choices.dataset.atLeastOne, data: null });
});

on("input", "#plan [data-item] :is([type=number], [type=text])", (field) => {
  one("[data-include]", field.closest("[data-item]")).checked = true;
});

// A count of rooms from our stock needs its box ticked.
on("input", "[name=allotmentCount]", (count) => {
  if (count.value) one("[name=deductInventory]", count.closest("[data-item], form")).checked = true;
});
on("change", "[name=deductInventory]:not(:checked)", (box) => {
  one("[name=allotmentCount]", box.closest("[data-item], form")).value = "";
});
// With the count emptied, the box alone says all or none.
on("holdfast:sending", "#edit-row form", (form, { detail: request }) => {
  const { unset, ...changes } = request.body;
  if (unset) request.body = { ...changes, deductInventory: one("[name=deductInventory]", form).checked };
});

on("input", "#plan [type=search]", (filter) => {
  for (const row of all("[data-item]", filter.form)) {
    row.hidden = !row.textContent.includes(filter.value.trim()) && !one("[data-include]", row).checked;
  }
});
on("keydown", "#plan [type=search]", (filter, event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  one("[data-item]:not([hidden]) [data-include]:not(:checked)", filter.form)?.click();
});

on("holdfast:sent", "#plan form", (form, { detail: { data } }) => {
  const skipped = data.skippedOrderNos?.join(" ");
  if (skipped) form.dataset.warn = `${t("这些订单未能安排：|These orders were left out: ")}${skipped}`;
});

on("holdfast:sending", "#plan form", (form, { detail: request }) => {
  const { items = [], ...shared } = request.body;
  const rows = all("[data-item]:has([data-include]:checked)", form);
  /** @type {Choice[]} */
  const choices = rows.map((row, index) => {
    const typed = all("[name]", row).filter(isEdited).map((field) => field.name);
    const item = { ...items[index], dayNumber: Number(form.dataset.day), ...shared };
    if ("forGroup" in form.dataset) {
      item.requirementIds ??= ordersOf(row, form);
      item.keepRows = typed.length === 0 ? "ALL" : shared.replaceReason ? undefined : "CONFIRMED";
    }
    return { row, item, typed };
  });
  const later = all("[data-day]:checked", form).flatMap((night) => {
    return choices.flatMap((choice) => onLaterNight(choice, night, choices) ?? []);
  });
  request.body = { items: [...choices.map(({ item }) => item), ...later] };
});

/**
 * A hotel that has only some of a group's orders keeps to those, and to any that would otherwise be left with none.
 * @param {HTMLElement} row @param {HTMLFormElement} form
 */
function ordersOf(row, form) {
  if (!row.dataset.onlyFor) return undefined;
  const hasNewChoice = one("[data-item]:not([data-only-for]) [data-include]:checked", form);
  const dropped = hasNewChoice ? [] : all("[data-only-for]:has([data-include]:not(:checked))", form);
  const lines = [row, ...dropped].flatMap((each) => JSON.parse(each.dataset.onlyFor));
  return lines.flatMap((line) => line.requirementIds);
}

/**
 * Another night has its own need, its own calendar price, and perhaps its own row. Null where it needs nothing.
 * @param {Choice} choice @param {HTMLInputElement} night @param {Choice[]} choices
 */
function onLaterNight({ row, item: tonight, typed }, night, choices) {
  /** @type {Values[]} */
  const rows = JSON.parse(night.dataset.rows ?? "[]");
  const item = /** @type {Values} */ ({ ...tonight, dayNumber: Number(night.dataset.day), protoPrice: undefined });
  const usualPrice = one("[data-usual]", row)?.dataset.usual;
  if (usualPrice && Number(item.settlementPrice) === Number(usualPrice)) item.settlementPrice = undefined;

  const lacking = Number(night.dataset.need) - (item.replaceReason ? 0 : sum(rows, "confirmedCount"));
  if (lacking <= 0) return null;
  // A group's plan counts each order's rooms, and spares its rows, by itself.
  if (!("roomCount" in item)) return item;

  const isOf = (/** @type {Values} */ each, /** @type {Values} */ other) => String(each.roomTypeId) === other.roomTypeId;
  const own = rows.find((each) => isOf(each, item));
  const confirmed = item.replaceReason ? 0 : Number(own?.confirmedCount ?? 0);
  const grows = confirmed > 0 && own?.status === "CONFIRMED";
  if (grows && !("topsUp" in row.dataset)) return null;
  const { need, missing } = night.form?.dataset ?? {};
  if ("topsUp" in row.dataset || [need, missing].includes(String(item.roomCount))) {
    const alsoChosen = rows.filter((each) => each !== own && choices.some((choice) => isOf(each, choice.item)));
    const offers = alsoChosen.filter((each) => each.offeredCount);
    item.roomCount = confirmed + lacking - sum(offers, "offeredCount") + sum(offers, "confirmedCount");
  }
  if (own) keepUntyped(item, own, grows ? [...typed, "roomCount"] : typed);
  if (item.allotmentCount > item.roomCount) item.allotmentCount = item.roomCount;
  return item.roomCount > confirmed ? item : null;
}

/** Gives an item the terms of the row that it rewrites. @param {Values} item @param {Values} row
 * @param {string[]} typed */
function keepUntyped(item, row, typed) {
  for (const name of ["roomCount", "protoPrice", "settlementPrice", "settleType"]) {
    if (!typed.includes(name)) item[name] = name === "roomCount" ? Number(row[name]) : row[name];
  }
  if (Number(row.confirmedCount) > 0) item.roomCategory = row.roomCategory;
  if (typed.includes("deductInventory") || typed.includes("allotmentCount")) return;
  item.deductInventory = row.deductInventory;
  item.allotmentCount = Number(row.allotmentCount) < Number(row.roomCount) ? Number(row.allotmentCount) : undefined;
}

/** @param {Values[]} rows @param {string} field */
function sum(rows, field) {
  return rows.reduce((total, row) => total + Number(row[field] ?? 0), 0);
}
