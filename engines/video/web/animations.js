/** Animations that the runtime does not tie to the video's clock. */

import { startOf } from "./media.js";
import { Refusal } from "./waiting.js";

/** @type {WeakMap<Element, number>} */
const clipStarts = new WeakMap();

/**
 * Seeks SVG's own animations and the CSS animations of SVG elements and pseudo-elements. Like other
 * CSS animations, they count from the start of their clip.
 *
 * @param {Animation[]} animations
 * @param {number} seconds
 */
export function seekOverlooked(animations, seconds) {
  const steps = document.querySelectorAll("animate, animateMotion, animateTransform, set");
  for (const svg of new Set([...steps].map((step) => step.closest("svg")))) {
    svg?.pauseAnimations();
    svg?.setCurrentTime(clipTime(svg, seconds));
  }
  for (const animation of animations) {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    const overlooked = effect.pseudoElement || effect.target instanceof SVGElement;
    if (animation instanceof CSSAnimation && overlooked && effect.target) {
      animation.pause();
      animation.currentTime = clipTime(effect.target, seconds) * 1000;
    }
  }
}

/**
 * The seconds since the element's clip began.
 *
 * @param {Element} element
 * @param {number} seconds
 */
export function clipTime(element, seconds) {
  const clip = element.closest("[data-start]");
  if (!clip) return seconds;
  const start = clipStarts.get(clip) ?? startOf(clip);
  clipStarts.set(clip, start);
  return Math.max(0, seconds - start);
}

/** The runtime pauses the ones that it knows. Any other would stand still or barely move. */
export function refuseStrayAnime() {
  const { anime } = window;
  if (!anime?.engine) return;
  let stray = Object.values(window.__timelines).some((timeline) => timeline instanceof anime.Timer);
  // A project's own copy has its loop, which runs on the video's clock.
  const first = anime.engine.useDefaultMainLoop ? undefined : anime.engine._head;
  for (let timer = first; timer; timer = timer._next) stray ||= !timer.paused;
  if (stray) {
    throw new Refusal(
      "An anime.js animation is not tied to the video's clock. Create it with autoplay: false and list it in " +
        "window.__hfAnime = [timeline], not in window.__timelines.",
    );
  }
}
