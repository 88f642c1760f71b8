// The order form: a date beside each night, and guests as they are pasted from a chat.

import { all, on, one } from "./dom.js";

const DAY_MS = 86_400_000;
const PHONE = /^(.*?)[\s,，:：]*(\+?\d[\d -]{5,})$/;

function dateNights() {
  const start = Date.parse(one("#order [name=startDate]").value);
  const weekday = new Intl.DateTimeFormat(document.documentElement.lang, { weekday: "short", timeZone: "UTC" });
  all("#order output").forEach((label, index) => {
    const date = new Date(start + index * DAY_MS);
    const when = Number.isNaN(start) ? "" : `${date.toISOString().slice(5, 10)} ${weekday.format(date)}`;
    label.textContent = `D${index + 1} ${when}`;
  });
}

/** A head count, or a guest for each line. @param {string} text */
function guestsIn(text) {
  const count = /^(\d{1,4})\s*[人位]?$/.exec(text.normalize("NFKC"));
  if (count) return Number(count[1]);
  return text.split(/[\n、]/).map((line) => line.trim()).filter(Boolean).map((line) => {
    const [, name, phone] = PHONE.exec(line) ?? [];
    return name ? { name, phone } : { name: line };
  });
}

on("change", "#order", dateNights);
on("holdfast:added", "#order [data-item]", (night) => {
  const before = all("input", night.previousElementSibling);
  all("input", night).forEach((field, index) => (field.value = before[index]?.value ?? ""));
  dateNights();
});
// Enter would otherwise save an order that has only its first night.
on("keydown", "#order [data-item] input", (field, event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  const fields = all("#order [data-item] input");
  const next = fields[fields.indexOf(field) + 1];
  if (next) next.select();
  else one("#order [data-add]").click();
});
on("holdfast:sending", "#order", (_, { detail: { body } }) => {
  if (body.guests) body.guests = guestsIn(body.guests);
});

if (!one("#order [data-item]")) one("#night").before(one("#night").content.cloneNode(true));
dateNights();
