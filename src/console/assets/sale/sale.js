// The few forms of the sales pages whose fields are not shaped like their requests.

import { on } from "../shell/dom.js";

/** @typedef {import("../shell/dom.js").Values} Values */

/** @param {string} form @param {(body: Values) => Values} reshape */
function beforeSending(form, reshape) {
  on("holdfast:sending", form, (_, { detail }) => (detail.body = reshape(detail.body)));
}

// A list that is left out would stay as it was, so an emptied one is sent as empty.
beforeSending("form:has([data-add=room])", ({ rooms = [], ...body }) =>
  ({ channels: [], ...body, roomTypeIds: rooms.map((/** @type {Values} */ room) => room.roomTypeId) }));
beforeSending("#fact form", ({ phone, fact, value }) => ({ phone, facts: { [fact]: value } }));
