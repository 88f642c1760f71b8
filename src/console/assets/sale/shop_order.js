// Choosing a stay: each change is quoted by the server, and the order names the total that the buyer saw.

import { NO_ANSWER, send } from "../shell/api.js";
import { all, create, on, one, t } from "../shell/dom.js";
import { collect, fill } from "../shell/fields.js";
import { showRefusal } from "../shell/forms.js";
import { clearRefusal, refresh } from "../shell/page.js";
import { deviceId, priceShown, signals } from "./signals.js";

/** @typedef {import("../shell/dom.js").Values} Values */

const SOLD_OUT = 810001;
const PRICE_CHANGED = 810004;
const SCREENED_OUT = 810005;
const DAY_MS = 86_400_000;
/** Screening takes an order within half a second of its quote for a script's. A quick hand waits that out here. */
const LEAST_LOOK_MS = 600;

const form = one("#order");
const campaign = `/v3/sale/campaigns/${form.dataset.campaign}`;
const isSignedIn = Boolean(one("#buy"));
const yuan = new Intl.NumberFormat("zh-CN", { style: "currency", currency: "CNY" });
/** @type {{total: number, quoteToken: string, at: number} | null} */
let quote = null;
let latestQuestion = 0;
let state = "";

const stay = () => ({ ...collect(form), deviceId: deviceId() });

/** The stay travels in the address, so that it is still chosen on the way back. */
function signIn() {
  const next = `${location.pathname}?${new URLSearchParams(collect(form))}`;
  location.assign(`/shop/sign-in?${new URLSearchParams({ next })}`);
}

function showNights() {
  const { checkIn, checkOut } = form;
  if (checkOut.value <= checkIn.value) checkOut.selectedIndex = checkIn.selectedIndex;
  for (const option of checkOut.options) option.disabled = option.value <= checkIn.value;
  for (const night of all("#nights li")) {
    night.classList.toggle("chosen", night.dataset.date >= checkIn.value && night.dataset.date < checkOut.value);
  }
  const nights = (Date.parse(checkOut.value) - Date.parse(checkIn.value)) / DAY_MS || 0;
  one("#length").textContent = `${nights} ${t(nights === 1 ? "晚|night" : "晚|nights")}`;
}

/** @param {Values | null} priced */
function showPrice(priced) {
  const table = one("#price");
  const words = JSON.parse(table.dataset.words);
  const row = (/** @type {string} */ name, /** @type {number} */ amount) =>
    create("tr", {}, create("td", {}, name), create("td", { className: "number" }, yuan.format(amount)));
  table.replaceChildren();
  one("#buy").textContent = `${t("提交订单|Order")} ${priced ? yuan.format(priced.total) : ""}`;
  if (!priced) return;
  const lines = priced.lines.map((/** @type {Values} */ line) => row(words[line.type] ?? line.type, line.amount));
  table.append(create("tbody", {}, ...lines), create("tfoot", {}, row(t("合计|Total"), priced.total)));
  priceShown();
}

/** @param {import("../shell/api.js").Reply} reply */
function refuse(reply) {
  if (reply.code === 401) return signIn();
  const paths = new Map();
  collect(form, paths);
  clearRefusal(form);
  showRefusal(form, reply, paths);
  one("#wait").hidden = reply.code !== SOLD_OUT;
  one("#buy").hidden = reply.code === SOLD_OUT;
}

async function askPrice() {
  const question = ++latestQuestion;
  quote = null;
  clearRefusal(form);
  showNights();
  if (!isSignedIn) return;
  showPrice(null);
  Object.assign(one("#buy"), { disabled: state !== "OPEN", hidden: false });
  one("#wait").hidden = true;
  if (state !== "OPEN" || !form.checkValidity()) return;

  const reply = await send("POST", `${campaign}/quote`, stay());
  if (question !== latestQuestion) return;
  if (!reply.success) {
    return refuse(reply.code === NO_ANSWER ? { ...reply, message: t("没有取到价格，请重试。|No price came. Try again.") } : reply);
  }
  quote = { ...reply.data, at: performance.now() };
  showPrice(reply.data);
  if (reply.data.roomsLeft < Number(form.rooms.value)) {
    refuse({ ...reply, code: SOLD_OUT, message: t("所选日期的房间不够了。|There are not enough rooms for these dates.") });
  }
}

// The same order sent twice is one order, so after no answer the buyer simply presses again.
on("submit", "#order", async (_, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  if (!isSignedIn) return signIn();
  if (!quote) return askPrice();
  const { total, quoteToken, at } = quote;
  const order = { ...stay(), expectedTotal: total, quoteToken };
  form.ariaBusy = "true";
  await new Promise((resolve) => setTimeout(resolve, at + LEAST_LOOK_MS - performance.now()));
  const reply = await send("POST", `${campaign}/orders`, { ...order, signals: signals() });
  if (reply.success) return location.assign(`/shop/orders/${reply.data.orderNo}`);
  if (reply.code === PRICE_CHANGED || reply.code === SCREENED_OUT) await askPrice();
  if (reply.code === SOLD_OUT) await refresh(["nights"]);
  refuse(reply);
  form.ariaBusy = null;
});

on("click", "#wait", async () => {
  const reply = await send("POST", `${campaign}/waiting-list`, stay());
  if (reply.success) return location.assign("/shop/orders");
  await askPrice();
  refuse(reply);
});

on("input", "#order [type=number]", askPrice);
on("click", "#nights li", (night) => {
  const nights = form.checkOut.selectedIndex - form.checkIn.selectedIndex;
  form.checkIn.value = night.dataset.date;
  form.checkOut.selectedIndex = Math.min(form.checkIn.selectedIndex + nights, form.checkOut.length - 1);
  askPrice();
});
on("change", "#order select", async (field) => {
  askPrice();
  if (field.name !== "roomTypeId") return;
  history.replaceState(null, "", `?roomTypeId=${field.value}`);
  await refresh(["nights"]);
});

fill(form, Object.fromEntries(new URLSearchParams(location.search)));
on("holdfast:shown", "main", () => {
  showNights();
  if (state === one("#opening").dataset.state) return;
  state = one("#opening").dataset.state;
  askPrice();
});

// A page that the Back button restores would still be waiting for its order.
addEventListener("pageshow", (event) => event.persisted && location.reload());
