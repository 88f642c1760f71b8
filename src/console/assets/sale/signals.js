// What screening is told. A signal that a person's way of working does not give is left out, and scores nothing:
// a keyboard or a screen reader makes no pointer path and no pointer clicks.

import { newKey } from "../shell/api.js";

const MOST_POINTS = 64;
const MOST_CLICKS = 32;
const POINT_EVERY_MS = 40;

/** @type {{x: number, y: number}[]} */
const path = [];
/** @type {number[]} */
const clickTimes = [];
let lastPointAt = 0;
/** @type {number | undefined} */
let priceShownAt;

/** @template T @param {T[]} list @param {T} entry @param {number} most */
function keepLatest(list, entry, most) {
  if (list.push(entry) > most) list.shift();
}

/** @param {{clientX: number, clientY: number}} point @param {number} at */
function notePoint({ clientX, clientY }, at) {
  if (at - lastPointAt < POINT_EVERY_MS) return;
  lastPointAt = at;
  keepLatest(path, { x: Math.round(clientX), y: Math.round(clientY) }, MOST_POINTS);
}

addEventListener("pointermove", (event) => event.pointerType === "mouse" && notePoint(event, event.timeStamp));
// Pointer events stop once a swipe scrolls the page.
addEventListener("touchmove", (event) => notePoint(event.touches[0], event.timeStamp), { passive: true });
addEventListener("click", (event) => event.detail > 0 && keepLatest(clickTimes, event.timeStamp, MOST_CLICKS));

export function priceShown() {
  priceShownAt ??= performance.now();
}

/** The price counts as seen while it is on the page: a screen reader need not scroll to it. */
export function signals() {
  const now = performance.now();
  return {
    path,
    clickIntervalsMs: clickTimes.slice(1).map((at, index) => Math.round(at - clickTimes[index])),
    priceMs: Math.round(now - (priceShownAt ?? now)),
    pageMs: Math.round(now),
  };
}

/** A random name for this browser, for the rule on orders per device. @returns {string | undefined} */
export function deviceId() {
  try {
    return (localStorage.deviceId ??= newKey());
  } catch {
    return undefined;
  }
}
