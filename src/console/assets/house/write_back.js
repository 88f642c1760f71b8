// A row's terms can be written back to the catalogue. This shows what they would overwrite, and sends its versions.

import { send } from "../shell/api.js";
import { all, on, one, t } from "../shell/dom.js";
import { collect } from "../shell/fields.js";
import { showRefusal } from "../shell/forms.js";

const FORM = "form:has([data-write-back])";

/** The night that each form last asked about. @type {WeakMap<Element, {key: string}>} */
const asked = new WeakMap();

/**
 * Reads once for each choice of room and night: reading again would move the versions past a change that nobody saw.
 * @param {HTMLFormElement} form
 */
async function showCatalogue(form) {
  const { hotelId, roomTypeId } = collect(form);
  const date = one("[name=dayNumber] :checked", form)?.dataset.date;
  const question = { key: `${roomTypeId} ${date}` };
  if (asked.get(form)?.key === question.key) return;
  asked.set(form, question);
  const note = one("[data-write-back] [role=status]", form);
  note.textContent = "";
  delete form.dataset.body;
  if (!roomTypeId || !date) return;

  const path = `/v3/admin/resource/hotels/${hotelId}`;
  const reads = [path, `${path}/calendar?from=${date}&to=${date}`].map((address) => send("GET", address));
  const [hotel, rooms] = await Promise.all(reads);
  if (asked.get(form) !== question) return;
  const failure = [hotel, rooms].find((reply) => !reply.success);
  if (failure) {
    asked.delete(form);
    note.textContent = failure.message;
    return;
  }

  const room = rooms.data.find((/** @type {any} */ each) => each.roomTypeId === roomTypeId);
  const [night] = room.nights;
  const settleType = all("[name=settleType] option", form).find((option) => option.value === hotel.data.settleType);
  note.textContent = `${t("现为：|Now: ")}${t("结算价|Settlement")} ${money(night?.settlementPrice)} · ` +
    `${t("协议价|Contract")} ${money(night?.protoPrice)} · ${settleType.textContent}`;
  form.dataset.body = JSON.stringify({ calendarVersion: room.version, hotelVersion: hotel.data.version });
}

/** @param {number | null | undefined} amount */
function money(amount) {
  return amount == null ? "—" : `¥${amount}`;
}

/** @param {HTMLFormElement} form */
function writesBack(form) {
  return one("[data-write-back] :checked", form) !== null;
}

on("holdfast:shown", "dialog:has([data-write-back])", (dialog) => {
  const form = one("form", dialog);
  asked.delete(form);
  showCatalogue(form);
});
for (const type of ["change", "holdfast:picked", "holdfast:renewed"]) on(type, FORM, showCatalogue);
on("holdfast:renewed", FORM, (form) => (one("[data-write-back]", form).open = writesBack(form)));

on("holdfast:sending", FORM, (form, event) => {
  if (!writesBack(form) || form.dataset.body) return;
  event.preventDefault();
  const message = t("还没有读到酒店现在的资料，请核对后再保存。|The hotel's terms are not read yet. Check them, and save again.");
  showRefusal(form, { success: false, code: 400, message, data: null });
  showCatalogue(form);
});
