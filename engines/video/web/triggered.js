/**
 * CSS transitions, and CSS animations that a script sets off by changing a class or adding an element.
 * They count from the frame in which they appear.
 */

/** Frame times are fractions, so an animation that ends on a frame may end a hair after it. */
const ROUNDING_MS = 1e-3;

/** @type {WeakMap<Element, string[]>} */
const declared = new WeakMap();
/** @type {Map<Animation, number>} */
const starts = new Map();
/** @type {WeakSet<Animation>} */
const adopted = new WeakSet();

// The browser sends this only when it draws, and not every frame is drawn.
addEventListener("transitionend", (event) => event.isTrusted && event.stopImmediatePropagation(), true);

/** The animations that the page has from the outset count from the start of their clip instead. */
export function noteDeclaredAnimations() {
  for (const element of document.querySelectorAll("*")) {
    const { animationName } = getComputedStyle(element);
    if (animationName !== "none") declared.set(element, animationName.split(", "));
  }
}

/**
 * @param {Animation[]} animations
 * @param {number} seconds
 */
export function adoptTriggered(animations, seconds) {
  for (const animation of animations) {
    if (adopted.has(animation) || !isTriggered(animation)) continue;
    adopted.add(animation);
    starts.set(animation, seconds);
    animation.pause();
    animation.currentTime = 0;
    // The runtime would seek it from another start, and bring it back after it was cancelled.
    Object.assign(animation, { pause() {}, play() {} });
    Object.defineProperty(animation, "currentTime", {
      get: () => Reflect.get(Animation.prototype, "currentTime", animation),
      set: () => {},
    });
  }
}

/** @param {number} seconds */
export function seekTriggered(seconds) {
  for (const [animation, start] of starts) {
    const elapsed = (seconds - start) * 1000;
    if (animation.playState === "idle") {
      starts.delete(animation);
    } else if (elapsed + ROUNDING_MS >= Number(animation.effect?.getComputedTiming().endTime)) {
      animation.finish();
      starts.delete(animation);
      if (animation instanceof CSSTransition) announceEnd(animation);
    } else {
      Reflect.set(Animation.prototype, "currentTime", elapsed, animation);
    }
  }
}

/** @param {CSSTransition} transition */
function announceEnd(transition) {
  const effect = /** @type {KeyframeEffect} */ (transition.effect);
  const details = {
    bubbles: true,
    propertyName: transition.transitionProperty,
    pseudoElement: effect.pseudoElement ?? "",
    elapsedTime: Number(effect.getComputedTiming().activeDuration) / 1000,
  };
  effect.target?.dispatchEvent(new TransitionEvent("transitionend", details));
}

/** @param {Animation} animation */
function isTriggered(animation) {
  if (!(animation instanceof CSSAnimation)) return animation instanceof CSSTransition;
  const { target, pseudoElement } = /** @type {KeyframeEffect} */ (animation.effect);
  if (pseudoElement || !(target instanceof HTMLElement)) return false;
  return !declared.get(target)?.includes(animation.animationName);
}
