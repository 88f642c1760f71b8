// The rule builder: a campaign's conditions and pricing steps, as rows of fields.

import { STALE, load } from "../shell/api.js";
import { all, create, on, one, t } from "../shell/dom.js";
import { showRefusal } from "../shell/forms.js";
import { adopt } from "../shell/page.js";

/** @typedef {import("../shell/dom.js").Values} Values */

/** @type {Record<string, string[]>} */
const STEP_FIELDS = {
  member_discount: ["factor", "rate"],
  discount: ["factor", "rate"],
  channel_commission: ["factor", "rate"],
  breakfast: ["amount", "factor", "rate"],
  transfer_subsidy: ["amount", "factor", "rate"],
  city_bonus: ["amount"],
  tax: ["tiers"],
};
const LISTS = ["eligibility", "pricing"];
const WEEKDAYS = ["周一|Mon", "周二|Tue", "周三|Wed", "周四|Thu", "周五|Fri", "周六|Sat", "周日|Sun"];

/** @param {string} id @returns {any} */
const copy = (id) => one(`template#${id}`).content.firstElementChild.cloneNode(true);
/** @param {Element} row @param {string} name */
const field = (row, name) => one(`[name=${name}]`, row);
/** @param {string} text */
const entries = (text) => text.split(/[,;\u3001\uff0c\uff1b]/).map((entry) => entry.trim()).filter(Boolean);
/** @param {string} op */
const takesList = (op) => op.endsWith("in");

/** The values of a fact that are chosen by name. @param {HTMLOptionElement} fact @returns {Map<string, string>} */
function choicesFor(fact) {
  const { rules, channels } = one("#rules").dataset;
  /** @type {Values[]} */
  const rooms = JSON.parse(rules).roomTypes;
  if (fact.dataset.kind === "boolean") return new Map([["true", t("是|Yes")], ["false", t("否|No")]]);
  if (fact.value.endsWith(".weekday")) return new Map(WEEKDAYS.map((name, index) => [String(index + 1), t(name)]));
  /** @type {Record<string, [string, string][]>} */
  const named = {
    "hotel.id": rooms.map((room) => [room.hotelId, room.hotelName]),
    "hotel.name": rooms.map((room) => [room.hotelName, room.hotelName]),
    "hotel.city": rooms.map((room) => [room.city, room.city]),
    "roomType.id": rooms.map((room) => [room.roomTypeId, `${room.hotelName} · ${room.roomTypeName}`]),
    channel: JSON.parse(channels).map((/** @type {Values} */ channel) => [channel.code, channel.name]),
  };
  return new Map(named[fact.value]);
}

/** Fits a comparison's operators and its value's control to its fact. @param {Element} row @param {string[]} values */
function fitComparison(row, values) {
  const [fact, op] = [field(row, "fact").selectedOptions[0], field(row, "op")];
  for (const option of op.options) option.hidden = option.disabled = !fact.dataset.ops.includes(`"${option.value}"`);
  if (op.selectedOptions[0].disabled) op.value = "=";

  const [choices, isList, ariaLabel] = [choicesFor(fact), takesList(op.value), t("值|Value")];
  let control;
  if (choices.size === 0) {
    const type = fact.dataset.kind === "date" && !isList ? "date" : "text";
    const placeholder = isList ? t("多个值用逗号分开|Separate values with commas") : "";
    control = create("input", { type, placeholder, ariaLabel, required: true, value: values.join(", ") });
  } else {
    // A rule saved over REST may name a value that is not on offer here, and must not lose it.
    for (const value of values) choices.set(value, choices.get(value) ?? value);
    const shown = [...choices].map(([value, name]) => isList
      ? create("label", { className: "field check" }, create("span", {}, name),
        create("input", { type: "checkbox", value, checked: values.includes(value) }))
      : new Option(name, value, false, values[0] === value));
    control = isList ? create("div", { className: "choices" }, ...shown) : create("select", { ariaLabel }, ...shown);
  }
  one(".value", row).replaceChildren(one(".value legend", row), control);
}

/** @param {Element} row @returns {string[]} */
function valuesOf(row) {
  const control = one(".value > :last-child", row);
  if (control.matches(".choices")) return all(":checked", control).map((box) => box.value);
  return takesList(field(row, "op").value) ? entries(control.value) : [control.value].filter(Boolean);
}

/** @param {Values} comparison */
function comparisonRow({ fact = "member.level", op = ">=", value = [] } = {}) {
  const row = copy("comparison");
  field(row, "fact").value = fact.trim();
  field(row, "op").value = op.trim().replace("==", "=");
  fitComparison(row, [value].flat().map(String));
  return row;
}

/** @param {Element} item @param {Values} condition */
function showCondition(item, condition) {
  one(".comparisons", item).append(...(condition.any ?? [condition]).map(comparisonRow));
}

/** @param {Element} item @returns {Values | undefined} */
function readCondition(item) {
  const any = all(".comparison", item).map((row) => {
    const [op, values] = [field(row, "op").value, valuesOf(row)];
    return { fact: field(row, "fact").value, op, value: takesList(op) ? values : values[0] };
  });
  return any.length > 1 ? { any } : any[0];
}

/** @param {Values} condition */
function conditionItem(condition = {}) {
  const item = copy("condition");
  showCondition(item, condition);
  field(item, "reason").value = condition.reason ?? "";
  return item;
}

/** @param {Element} item */
function fitStep(item) {
  const wanted = STEP_FIELDS[field(item, "type").value];
  for (const name of ["amount", "tiers", "factor", "rate"]) {
    const isUsed = wanted.includes(name) && !(name === "rate" && field(item, "factor").value);
    field(item, name).closest("label").hidden = field(item, name).disabled = !isUsed;
  }
  field(item, "rate").required = !wanted.includes("amount");
}

/** Moves the decimal point in the digits, so that 7% is exactly 0.07. @param {string} number @param {number} places */
const shifted = (number, places) => String(Number(`${number}e${places}`));

/** @param {Values} step */
function stepItem({ type = "discount", amount = "", tiers = [], rate = "", when } = {}) {
  const item = copy("step");
  const isFactor = Number.isNaN(Number(rate));
  const values = { type, amount, tiers: tiers.join(", "), factor: isFactor ? rate : "" };
  for (const [name, value] of Object.entries(values)) field(item, name).value = value;
  field(item, "rate").value = isFactor || rate === "" ? "" : `${shifted(rate.trim(), 2)}%`;
  if (when) showCondition(item, when);
  fitStep(item);
  return item;
}

/** @param {Element} item */
function readStep(item) {
  /** @param {string} name @returns {string | undefined} */
  const typed = (name) => (field(item, name).disabled ? "" : field(item, name).value.trim()) || undefined;
  const rate = typed("rate")?.normalize("NFKC").replace(/^([\d.]+)\s*%$/, (_, percent) => shifted(percent, -2));
  const [amount, tiers] = [typed("amount")?.normalize("NFKC"), typed("tiers")?.normalize("NFKC")];
  const when = readCondition(item);
  return { type: typed("type"), amount, rate: typed("factor") ?? rate, tiers: tiers && entries(tiers), when };
}

/** @param {string} list */
const itemsOf = (list) => all(`#${list} > li`);

/** A condition or a step, as it is sent. @param {Element} item */
function readItem(item) {
  const reason = field(item, "reason");
  return reason ? { ...readCondition(item), reason: reason.value.trim() || undefined } : readStep(item);
}

/** Rules have no ids, so one is known by all that it says. @param {Element} item */
const keyOf = (item) => JSON.stringify(readItem(item));

/** Each list as the page showed it; null if it has never been saved. @type {Record<string, string[] | null>} */
const savedKeys = {};

/** @param {string} list */
const isEdited = (list) => String(itemsOf(list).map(keyOf)) !== String(savedKeys[list] ?? []);

/**
 * Shows the rules as a colleague has left them, less those that were removed here and with those that were added.
 * A changed rule counts as both. @param {import("../shell/api.js").Reply} refusal
 */
async function mergeWithLatest(refusal) {
  const fresh = await load(location.href);
  if (typeof fresh === "string") return showRefusal(one("#rules"), refusal);
  const older = LISTS.map((list) => ({ list, shown: savedKeys[list] ?? [], mine: itemsOf(list) }));
  adopt(fresh);
  showRefusal(one("#rules"), refusal);
  for (const { list, shown, mine } of older) {
    for (const item of itemsOf(list)) {
      if (!shown.includes(keyOf(item))) {
        item.prepend(create("small", { className: "warn theirs" }, t("同事刚添加或修改的|Added or changed meanwhile")));
      } else if (!mine.map(keyOf).includes(keyOf(item))) item.remove();
    }
    for (const [place, item] of mine.entries()) {
      const isNew = ![...shown, ...(savedKeys[list] ?? [])].includes(keyOf(item));
      if (isNew) one(`#${list}`).insertBefore(item, itemsOf(list)[place] ?? null);
    }
  }
}

addEventListener("beforeunload", (event) => one("#rules") && LISTS.some(isEdited) && event.preventDefault());

on("holdfast:shown", "main", () => {
  const form = one("#rules:not([data-built])");
  if (!form) return;
  const saved = JSON.parse(form.dataset.rules);
  for (const list of LISTS) {
    one(`#${list}`).append(...(saved[list] ?? []).map(list === "pricing" ? stepItem : conditionItem));
    savedKeys[list] = saved[list] && itemsOf(list).map(keyOf);
  }
  form.dataset.built = "";
});

on("change", "#rules select[name]", (select) => {
  const row = select.closest(".comparison");
  if (row) fitComparison(row, select.name === "op" ? valuesOf(row) : []);
  else fitStep(select.closest("li"));
});

on("click", "[data-rule]", (button) => {
  const item = button.closest("li");
  /** @param {Element} list @param {Element} entry */
  const add = (list, entry) => one("select", list.appendChild(entry)).focus();
  switch (button.dataset.rule) {
    case "add-condition":
      return add(one("#eligibility"), conditionItem());
    case "add-step":
      return add(one("#pricing"), stepItem());
    case "add-alternative":
    case "add-when":
      return add(one(".comparisons", item), comparisonRow());
    case "remove-comparison":
      button.closest(".comparison").remove();
      return item.matches("#eligibility > :not(:has(.comparison))") && item.remove();
    case "up":
      return item.previousElementSibling && item.after(item.previousElementSibling);
    default:
      return item.remove();
  }
});

on("holdfast:sending", "#rules, #try form", (form, { detail }) => {
  // A list that was not touched is left out, so that a colleague's change to it stands.
  const unsaved = LISTS.filter((list) => isEdited(list) || !savedKeys[list]);
  const sent = form.id === "rules" && unsaved.length > 0 ? unsaved : LISTS;
  const lists = Object.fromEntries(sent.map((list) => [list, itemsOf(list).map(readItem)]));
  detail.body = { ...(form.id === "rules" ? {} : detail.body), ...lists };
  one("#tried").replaceChildren();
});

// The dialog stays open, and the page is not refreshed, which would drop the unsaved rules.
on("holdfast:sent", "#try form", (_, event) => {
  event.preventDefault();
  const { conditions, lines, total } = event.detail.data;
  const words = JSON.parse(one("#tried").dataset.words);
  const failed = conditions.find((/** @type {Values} */ condition) => !condition.holds);
  const facts = [
    [t("购买条件|Conditions"), failed ? `${t("不符合：|Not eligible: ")}${failed.reason}` : t("符合|Eligible")],
    ...lines.map((/** @type {Values} */ line) => [words[line.type], line.amount.toFixed(2)]),
    [t("合计|Total"), total?.toFixed(2) ?? t("有的日期还没有挂牌价|A night has no list price")],
  ];
  one("#tried").append(...facts.flatMap(([name, value]) => [create("dt", {}, name), create("dd", {}, value)]));
});
on("holdfast:shown", "#try", () => one("#tried").replaceChildren());

on("holdfast:refused", "#rules", (_, event) => {
  if (event.detail.code !== STALE) return;
  event.preventDefault();
  mergeWithLatest(event.detail);
});

// The API counts from 0 and names its own fields; the screen counts from 1.
on("holdfast:refused", "#rules, #try form", (_, { detail }) => {
  detail.message = detail.message.replace(/^(eligibility|pricing)\[(\d+)\]\S*\.(\w+)/,
    (/** @type {string[]} */ ...[, list, index, name]) => {
      const label = field(itemsOf(list)[Number(index)], name)?.labels[0].firstChild.textContent ?? t("值|Value");
      const place = list === "pricing" ? t("第 # 步：|Step #: ") : t("第 # 条条件：|Condition #: ");
      return place.replace("#", String(Number(index) + 1)) + label;
    });
});
