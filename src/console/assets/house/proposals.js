// The table of proposals: swapping a hotel for a runner-up, and what an accept left unbooked.

import { REVISED, STALE } from "../shell/api.js";
import { all, create, on, one, t, toast, valuesAround } from "../shell/dom.js";
import { remember } from "../shell/edits.js";
import { fill } from "../shell/fields.js";
import { refresh } from "../shell/page.js";

/** The refusals of a group's accept after which there is a new proposal to show. */
const OUTDATED = [STALE, REVISED, 809010, 809301, 809302, 809303];

function showTotal() {
  const total = one(".proposals output");
  if (!total) return;
  const accepted = all(".proposals select").filter((hotels) => {
    return one("[data-include]", hotels.closest("tbody"))?.checked !== false;
  });
  const costs = accepted.map((hotels) => hotels.selectedOptions[0].dataset.cost);
  const sum = costs.reduce((soFar, cost) => soFar + Number(cost), 0);
  const unknown = costs.includes("") ? t("，另有价格未知的|, and some with no price") : "";
  total.value = `¥${sum.toLocaleString("en", { minimumFractionDigits: 2 }).replace(".00", "")}${unknown}`;
  one(".proposals footer button").disabled = accepted.length === 0;
}

on("holdfast:shown", "main", showTotal);
on("change", ".proposals", showTotal);
on("change", ".proposals select", (hotels) => fill(hotels.closest("tr"), valuesAround(hotels.selectedOptions[0])));

on("holdfast:sent", ".proposals:not([data-go])", async (form, event) => {
  const { bookedIds, refused } = event.detail.data;
  event.preventDefault();
  if (refused.length === 0 && all("[data-requirement]", form).length === 1) {
    // Its ticks and swaps are saved, so leaving must not ask about them.
    form.remove();
    return location.assign(`/requirements/${bookedIds[0]}`);
  }
  await refresh();
  for (const { requirementId, message } of refused) {
    const order = one(`[data-requirement="${requirementId}"]`);
    one(".outcome", order).prepend(create("p", { className: "note bad" }, message));
    one(".proposals thead").after(order);
  }
  // Moving those to the top is no edit to ask about on leaving.
  remember(one(".proposals"));
  const booked = t("已配房 {} 单|{} order(s) booked").replace("{}", bookedIds.length);
  const again = t("；{} 单未预订，已重新推荐|; {} not booked, and proposed again").replace("{}", refused.length);
  toast(refused.length > 0 ? booked + again : booked, refused.length > 0);
  scrollTo(0, 0);
});

on("holdfast:refused", ".proposals[data-go]", async (_, event) => {
  if (!OUTDATED.includes(event.detail.code)) return;
  event.preventDefault();
  await refresh();
  toast(`${event.detail.message}${t("。已重新推荐。|. Here is a new proposal.")}`, true);
});
