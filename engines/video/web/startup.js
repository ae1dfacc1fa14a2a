/** Waits for the page to finish setting itself up. */

import { sleep } from "./waiting.js";

const POLL_MS = 2;
/** Setting up for longer than this, a page is taken to be waiting for one of its own timers. */
const STALLED_MS = 1000;
/** A page may use GSAP without ever registering a timeline. */
const TIMELINE_PATIENCE_MS = 2000;
const { Date } = window.__clock.real;

/**
 * Timers that are set while the page loads are cues on the video's clock, so they are held for it.
 * They run early only for a page that says it is still building, and does not finish without them.
 */
export async function untilReady() {
  const failed = () => window.__hfStartupError;
  while (!failed() && document.readyState !== "complete") await sleep(POLL_MS);
  const loaded = Date.now();
  for (let last = loaded; !failed(); await sleep(POLL_MS)) {
    const now = Date.now();
    const lacksTimeline = awaitsTimeline() && now - loaded < TIMELINE_PATIENCE_MS;
    if (window.__renderReady && !lacksTimeline) return;
    const isBuilding = window.__renderReady || window.__hf?.buildReady;
    if (isBuilding && now - loaded > STALLED_MS) await window.__clock.hurry(now - last);
    last = now;
  }
}

function awaitsTimeline() {
  const root = document.querySelector("[data-composition-id]:not(html)");
  return window.gsap && !root?.hasAttribute("data-no-timeline") && !Object.keys(window.__timelines).length;
}
