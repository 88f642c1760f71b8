// Finding a record by its name. The hidden field before a picker's text box holds the id that is sent.
// `data-field` names that id in the record, if the form calls it something else; `data-copies` fills one more field.

import { send } from "./api.js";
import { all, announce, create, expand, on, t, valuesAround } from "./dom.js";
import { collect, fill } from "./fields.js";

const PICKER = "input[role=combobox]";
const list = create("ul", { id: "picker-list", className: "picker-list", role: "listbox", popover: "manual" });
/** @type {{box: any, records: any[], active: number} | null} */
let showing = null;
let latestSearch = 0;

/** @param {any} box @param {any} record @returns {string[]} */
function describe(box, record) {
  return box.dataset.shown.split(" ").map((/** @type {string} */ name) => String(record[name] ?? ""));
}

/** @param {any} box @param {string} keyword */
async function search(box, keyword) {
  const thisSearch = ++latestSearch;
  const { source } = box.dataset;
  const values = { ...valuesAround(box), ...collect(box.closest("[data-item]") ?? box.form), keyword };
  const isWaitingForAnother = /\/\{(\w+)\}/.exec(source)?.slice(1).some((name) => !(name in values));
  const reply = isWaitingForAnother ? null : await send("GET", expand(source, values));
  if (thisSearch !== latestSearch || document.activeElement !== box) return;

  /** @type {any[]} */
  const found = reply?.data?.records ?? reply?.data ?? [];
  const matches = (/** @type {any} */ record) => describe(box, record).join(" ").toLowerCase().includes(keyword);
  const records = source.includes("{keyword}") ? found : found.filter(matches);
  list.replaceChildren(...records.map((record, index) => {
    const [name, ...details] = describe(box, record);
    return create("li", { id: `picker-${index}`, role: "option" }, name, create("small", {}, details.join(" · ")));
  }));
  if (records.length === 0) {
    list.append(create("li", { className: "muted" }, reply?.success === false ? reply.message : t("没有匹配项|No match")));
  }

  (box.closest("dialog") ?? document.body).append(list);
  const { left, bottom, width } = box.getBoundingClientRect();
  Object.assign(list.style, { left: `${left}px`, top: `${bottom + 4}px`, minWidth: `${width}px` });
  list.showPopover();
  box.ariaExpanded = "true";
  box.setAttribute("aria-controls", list.id);
  showing = { box, records, active: 0 };
  highlight(0);
}

/** @param {number} step */
function highlight(step) {
  if (!showing?.records.length) return;
  const active = (showing.active = (showing.active + step + showing.records.length) % showing.records.length);
  all("li", list).forEach((option, index) => (option.ariaSelected = String(index === active)));
  list.children[active].scrollIntoView({ block: "nearest" });
  showing.box.setAttribute("aria-activedescendant", `picker-${active}`);
}

function close() {
  latestSearch++;
  if (showing) showing.box.ariaExpanded = "false";
  showing = null;
  list.remove();
}

/** @param {any} box @param {any} record Null to choose nothing. */
function choose(box, record) {
  const hidden = box.previousElementSibling;
  hidden.value = record?.[box.dataset.field ?? hidden.name] ?? "";
  if (record) box.value = describe(box, record)[0];
  box.setCustomValidity(record || box.value === "" ? "" : t("请从列表中选择|Choose one from the list"));
  for (const dependent of all(`[data-source*="{${hidden.name}}"]`, box.closest("[data-item]") ?? box.form)) {
    dependent.value = "";
    choose(dependent, null);
  }
  if (record) {
    const { copies } = box.dataset;
    if (copies) fill(box.closest("[data-item]") ?? box.form, { [copies]: record[copies] });
    close();
    announce(box, "holdfast:picked", record);
  }
}

on("click", PICKER, (box) => search(box, ""));
on("focusout", PICKER, close);
on("reset", "form", (form) => all(PICKER, form).forEach((box) => box.setCustomValidity("")));
on("input", PICKER, (box) => {
  choose(box, null);
  search(box, box.value.trim().toLowerCase());
});
on("mousedown", "#picker-list", (_, event) => {
  event.preventDefault();
  const record = showing?.records[all("li", list).indexOf(event.target.closest("li"))];
  if (record) choose(showing?.box, record);
});
on("keydown", PICKER, (box, event) => {
  if (event.isComposing) return;
  if (event.key === "ArrowDown" && !showing) search(box, "");
  else if (!showing) return;
  else if (event.key === "ArrowDown") highlight(1);
  else if (event.key === "ArrowUp") highlight(-1);
  else if (event.key === "Enter") choose(box, showing.records[showing.active] ?? null);
  else if (event.key === "Escape") close();
  else return;
  event.preventDefault();
});
