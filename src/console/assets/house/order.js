// The order form: a date beside each night, and what the server makes of the pasted guests.

import { NO_ANSWER, send } from "../shell/api.js";
import { all, create, on, one, t } from "../shell/dom.js";
import { remember } from "../shell/edits.js";
import { showRelevant } from "../shell/fields.js";

const DAY_MS = 86_400_000;
const TYPING_PAUSE_MS = 250;

function dateNights() {
  const start = Date.parse(one("#order [name=startDate]").value);
  one("#past").hidden = !(start < Date.parse(one("#order").dataset.today));
  const weekday = new Intl.DateTimeFormat(document.documentElement.lang, { weekday: "short", timeZone: "UTC" });
  all("#order output").forEach((label, index) => {
    const date = new Date(start + index * DAY_MS);
    const when = Number.isNaN(start) ? "" : `${date.toISOString().slice(5, 10)} ${weekday.format(date)}`;
    label.textContent = `D${index + 1} ${when}`;
  });
}

/** @param {import("../shell/dom.js").Values} guest @param {DOMStringMap} words */
function describe(guest, { kinds = "{}", genders = "{}" }) {
  const details = [
    JSON.parse(kinds)[guest.kind],
    JSON.parse(genders)[guest.gender],
    guest.needsBed === false && t("不占床|no bed"),
    guest.phone && `${t("电话|phone")} ${guest.phone}`,
    guest.idNumber && `${t("证件号|ID")} ${guest.idNumber}`,
    guest.remark,
  ];
  return create("li", {}, create("b", {}, guest.name), " ", details.filter(Boolean).join(" · "));
}

/** Shows how the server reads the text, as it will when the order is saved. @param {HTMLTextAreaElement} field */
async function showUnderstood(field) {
  const [text, panel] = [field.value, one("#understood")];
  if (text.trim() === "") return panel.replaceChildren();
  const [method, path] = panel.dataset.send.split(" ");
  const { success, code, message, data } = await send(method, path, { guests: text });
  if (field.value !== text) return;
  if (code === NO_ANSWER) return panel.replaceChildren(t("连不上服务器。|The server cannot be reached."));
  if (!success) return panel.replaceChildren(message);

  const doubts = data.doubts.map((/** @type {any} */ doubt) => {
    const advice = t(`${doubt.message}|${doubt.english}`).replace(/^guests,? /, "");
    return create("p", { className: "bad" }, create("b", {}, doubt.text), " ", advice);
  });
  const unnamed = data.unnamedCount > 0 ? t(`，${data.unnamedCount} 位还没有姓名|, ${data.unnamedCount} not named yet`) : "";
  const size = create("p", {}, t(`识别为 ${data.guestCount} 位客人|Read as ${data.guestCount} guest(s)`), unnamed);
  const guests = data.guests.map((/** @type {any} */ guest) => describe(guest, panel.dataset));
  panel.replaceChildren(...(doubts.length > 0 ? doubts : [size]), create("ol", {}, ...guests));
}

let pause = 0;
on("input", "#order [name=guests]", (field) => {
  clearTimeout(pause);
  pause = setTimeout(showUnderstood, TYPING_PAUSE_MS, field);
});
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
  // A night's own mix of rooms is rare, so it is passed over.
  const fields = all("#order [data-item] input");
  const next = fields.slice(fields.indexOf(field) + 1).find((each) => each.name !== "rooms");
  if (next) next.select();
  else one("#order [data-add]").click();
});

if (one("#order")) {
  if (!one("#order [data-item]")) one("#night").before(one("#night").content.cloneNode(true));
  dateNights();
  showRelevant(one("#order"));
  // The blank first night is no edit.
  remember(one("#order"));
}
