// The keyboard. `data-key="n"` gives a button a key; one inside a `data-row` has it while that row has the focus.

import { all, create, on, one, t } from "./dom.js";
import { focusRow } from "./page.js";

const GENERAL = [
  ["j / k", "下一行 / 上一行|Next and previous row"],
  ["Enter", "打开选中的行|Open the row"],
  ["/", "搜索|Search"],
  ["1 – 9", "菜单中的页面|The menu's pages"],
  ["Ctrl + Enter", "提交表单|Send the form"],
  ["Esc", "关闭对话框|Close the dialog"],
];

/** @param {string} key @param {HTMLElement} focused @returns {boolean} Whether the key meant anything. */
function press(key, focused) {
  const row = focused.closest("[data-row]");
  if (key === "j" || key === "k") {
    const rows = all("[data-row]");
    focusRow(rows[row ? rows.indexOf(row) + (key === "j" ? 1 : -1) : 0]);
    return true;
  }
  const keyed = all("[data-key]").filter((button) => button.dataset.key === key);
  const target = keyed.find((button) => row?.contains(button)) ?? keyed.find((button) => !button.closest("[data-row]"))
    ?? (key === "Enter" && focused === row ? one("a, [data-open], [data-dialog]", focused) : null)
    ?? (key === "/" ? one("input[type=search]") ?? one(".sidebar a[href='/search']") : null)
    ?? all(".sidebar nav a")[Number(key) - 1];
  if (target instanceof HTMLInputElement) target.select();
  else target?.click();
  return Boolean(target);
}

/** As its main button would, or its preview while that one waits for it. @param {HTMLFormElement} form */
function submit(form) {
  const buttons = all(":is(.primary, [data-previews]):enabled", form).filter((button) => button.type === "submit");
  form.requestSubmit(buttons.at(-1));
}

on("keydown", "body", (_, event) => {
  if (event.isComposing || event.defaultPrevented) return;
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form && submit(target.form);
  if (key === "Escape") return all("details.menu[open]").forEach((menu) => (menu.open = false));
  const isTyping = target.matches("input:not([type=checkbox]), select, textarea") || one("dialog[open]");
  const isHeldDown = event.repeat && key !== "j" && key !== "k";
  if (isTyping || isHeldDown || event.ctrlKey || event.metaKey || event.altKey) return;
  if (press(key, target)) event.preventDefault();
});

on("holdfast:shown", "#shortcuts", (dialog) => {
  const ofThisPage = new Map(all("main [data-key]").map((button) => [button.dataset.key, button.textContent]));
  const entries = [...ofThisPage, ...GENERAL.map(([key, label]) => [key, t(label)])];
  one("dl", dialog).replaceChildren(
    ...entries.flatMap(([key, label]) => [create("dt", {}, create("kbd", {}, key)), create("dd", {}, label)]));
});
