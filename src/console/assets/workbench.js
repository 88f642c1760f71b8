// Choosing hotels for a night, and applying that choice to the nights that follow.

import { all, on, one, t } from "./dom.js";
import { showRefusal } from "./forms.js";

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
  const tonight = items.map((/** @type {any} */ item) => ({ ...item, ...shared, dayNumber: Number(form.dataset.day) }));

  const later = all("[data-day]:checked", form).flatMap(({ dataset: night }) => {
    const confirmed = night.confirmed.split("\n");
    const wanted = Number(shared.replaceReason ? night.need : night.missing);
    return rows.flatMap((row, index) => {
      const item = { ...tonight[index], dayNumber: Number(night.day), protoPrice: undefined };
      const isConfirmed = confirmed.includes(item.roomTypeId);
      // A group's plan spares its confirmed orders by itself, and may have a joiner to book beside them.
      const isDone = wanted <= 0 || (isConfirmed && "roomCount" in item);
      if (isDone && !shared.replaceReason) return [];
      // Another night has its own need and its own calendar price. Only what was agreed apart from them carries over.
      if ([form.dataset.need, form.dataset.missing].includes(String(item.roomCount))) item.roomCount = wanted;
      const usualPrice = one("[data-usual]", row)?.dataset.usual;
      if (usualPrice && Number(item.settlementPrice) === Number(usualPrice)) item.settlementPrice = undefined;
      return [item];
    });
  });
  request.body = { items: [...tonight, ...later] };
});
