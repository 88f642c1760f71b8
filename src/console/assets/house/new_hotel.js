// Adding a hotel from a night's plan, which then lists it, ticked, and keeps all that was typed.

import { on, one, t, toast } from "../shell/dom.js";
import { renew } from "../shell/renew.js";

on("holdfast:sent", "#new-hotel form", async (form, event) => {
  event.preventDefault();
  form.closest("dialog").close();
  const plan = await renew(one("#plan form"));
  const box = plan && one(`[data-identity="${event.detail.data.roomTypeIds[0]}"] [data-include]`, plan);
  if (!box) return toast(t("酒店已新建，但不在这一晚的候选中|The hotel was added, but is not listed for this night"), true);
  box.click();
  box.focus();
});
