// Offers the address in the browser as the public one: behind a proxy, only the browser knows it.

import { all, on } from "../shell/dom.js";

const isLoopback = /^(127\.|localhost$|\[::1\]$)/.test(location.hostname);

/** @param {Element} scope */
function offer(scope) {
  for (const field of all("input[data-own-address]", scope)) if (!isLoopback) field.value ||= location.origin;
}

offer(document.body);
on("holdfast:shown", "dialog", offer);
