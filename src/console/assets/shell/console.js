// The script of every page.

import { download } from "./api.js";
import { all, create, expand, on, one, t, toast, valuesAround } from "./dom.js";
import { collect } from "./fields.js";
import { showRefusal } from "./forms.js";
import "./keys.js";
import { shown } from "./page.js";
import "./picker.js";

on("click", "[data-print]", () => print());
on("click", "[data-back]", () => history.back());
on("change", "form.filters :is(select, [type=checkbox])", (field) => field.form.requestSubmit());
on("holdfast:picked", "form.filters", (form) => form.requestSubmit());

on("click", "body", (_, { target }) => {
  for (const menu of all("details.menu[open]")) menu.open = one("summary", menu).contains(target);
});

on("click", "[data-download]", async (button) => {
  if (button.ariaBusy || button.form?.reportValidity() === false) return;
  button.ariaBusy = "true";
  const values = { ...valuesAround(button), ...(button.form && collect(button.form)) };
  const refusal = await download(expand(button.dataset.download, values));
  button.ariaBusy = null;
  if (refusal) showRefusal(button, refusal);
  else button.closest("dialog")?.close();
});

on("click", "[data-copy]", (button) => {
  // The newer clipboard interface is missing on plain HTTP, which offices do use.
  one(button.dataset.copy).select();
  const outcome = document.execCommand("copy") ? t("已复制|Copied") : t("请按 Ctrl + C|Press Ctrl + C");
  const note = create("small", { role: "status" }, outcome);
  if (button.closest("dialog")) button.before(note);
  else toast(outcome);
  setTimeout(() => note.remove(), 2500);
});

const heading = one("main h1")?.textContent.trim();
if (heading) document.title = `${heading} · Holdfast`;
one(".sidebar [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
// After every module has added its listeners.
addEventListener("DOMContentLoaded", () => shown(one("main")));
