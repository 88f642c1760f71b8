// Ticking orders in a list, to claim them or to see their proposals.

import { all, on, one, toast } from "../shell/dom.js";

function tickedIds() {
  return all("[data-tick]:checked").map((box) => box.value);
}

function showTicks() {
  const count = tickedIds().length;
  const button = one("#propose");
  if (!button) return;
  button.disabled = count === 0;
  one("#tick-all").checked = count > 0 && count === all("[data-tick]").length;
}

on("change", "#tick-all", (every) => {
  for (const box of all("[data-tick]")) box.checked = every.checked;
  showTicks();
});
on("change", "[data-tick]", showTicks);
addEventListener("pageshow", showTicks);

on("holdfast:sending", "#propose", (_, { detail }) => {
  detail.body.requirementIds = tickedIds();
});
on("holdfast:sent", "#propose", (_, event) => {
  event.preventDefault();
  const { claimedIds: ids = tickedIds(), refused = [] } = event.detail.data;
  if (ids.length === 0) return toast(refused[0].message, true);
  location.assign(`/proposals?ids=${ids}${refused.length > 0 ? `&missed=${refused.length}` : ""}`);
});
