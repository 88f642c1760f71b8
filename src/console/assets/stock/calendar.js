// The calendar grid: dragging along a row opens the range form, and the arrow keys move between nights.

import { send } from "../shell/api.js";
import { all, create, on, one, t, valuesAround } from "../shell/dom.js";
import { collect } from "../shell/fields.js";
import { open } from "../shell/page.js";

/** @type {HTMLTableCellElement | null} */
let anchor = null;

on("mousedown", ".calendar[data-editable] td", (cell, event) => (anchor = event.button === 0 ? cell : null));

on("mouseover", ".calendar td", (cell) => {
  if (!anchor) return;
  const [first, last] = [anchor.cellIndex, cell.cellIndex].sort((a, b) => a - b);
  for (const each of all("td", anchor.parentElement ?? undefined)) {
    each.classList.toggle("chosen", each.cellIndex >= first && each.cellIndex <= last);
  }
});

addEventListener("mouseup", () => {
  const chosen = all(".calendar .chosen");
  chosen.forEach((cell) => cell.classList.remove("chosen"));
  anchor = null;
  if (chosen.length > 1) {
    open(one("#range"), { ...valuesAround(chosen[0]), from: chosen[0].dataset.date, to: chosen.at(-1).dataset.date });
  }
});

/**
 * Opened from one night, the range form shows that night's values, as placeholders so that they are not sent. They and
 * their version, which is newer than the grid's, hold only while the range is that night.
 * @param {HTMLFormElement} form
 */
function showNight(form) {
  const { night } = valuesAround(form.closest("dialog"));
  const isThatNight = all("[type=date]", form).every((field) => field.value === night?.date);
  for (const field of all("[type=number], [data-type=money]", form)) {
    field.placeholder = isThatNight ? (night[field.name] ?? "").replace(/\.00$/, "") : "";
  }
  form.dataset.values = JSON.stringify(isThatNight ? { version: night.version } : {});
}

on("holdfast:shown", "#range", (dialog) => showNight(one("form", dialog)));
on("change", "#range form", showNight);

// After a refusal as stale, each field that is being set says what its nights hold now: the grid is behind the dialog.
on("holdfast:renewed", "#range form", async (form) => {
  const { from, to, weekdays, unset = [], ...terms } = collect(form);
  const path = `/v3/admin/resource/room-types/${valuesAround(form).roomTypeId}/calendar`;
  const reply = await send("GET", `${path}?from=${from}&to=${to}`);
  /** @type {import("../shell/dom.js").Values[]} */
  const nights = reply.data ?? [];
  const chosen = nights.filter((night) => weekdays?.includes(new Date(night.date).getUTCDay() || 7) ?? true);
  for (const name of chosen.length > 0 ? new Set([...Object.keys(terms), ...unset]) : []) {
    const field = one(`[name=${name}]`, form);
    const words = chosen.map((night) => one(`[value="${night[name]}"]`, field)?.textContent ?? night[name] ?? "—");
    const note = `${t("现为：|Now: ")}${[...new Set(words)].join(" / ")}`;
    field.closest("label").append(create("small", { className: "warn theirs" }, note));
  }
});

on("keydown", ".calendar td", (cell, event) => {
  const row = cell.parentElement;
  /** @type {Record<string, Element | undefined>} */
  const neighbours = {
    ArrowLeft: cell.previousElementSibling,
    ArrowRight: cell.nextElementSibling,
    ArrowUp: row.previousElementSibling?.cells[cell.cellIndex],
    ArrowDown: row.nextElementSibling?.cells[cell.cellIndex],
  };
  const next = neighbours[event.key];
  if (!next) return;
  event.preventDefault();
  one("button", next)?.focus();
});
