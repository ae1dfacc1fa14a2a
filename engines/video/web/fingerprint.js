/**
 * A hash of all in the page that decides what the current frame looks like, for the segment cache.
 * A scene that cannot show, or move anything that does, is left out, so that editing it leaves the
 * other scenes' hashes as they were.
 */

/** Their pixels are not in the DOM. */
const UNREADABLE = new Set(["canvas", "iframe", "object", "embed", "marquee"]);
/** With these, a style lets a hidden element change a visible one. */
const REACHING_STYLES = [":has(", ":empty", "-within", "counter", "anchor", "list-item", "-timeline", "quote"];
const REACHES_OUT_INLINE = REACHING_STYLES.map((word) => `[style*="${word}" i]`).join();
/** These act outside a hidden element that holds them: on a list's numbers, a form's state or the whole page. */
const ACTS_OUTSIDE = "li:not(:scope :is(ol, ul, menu) li), q, input, select, textarea, option, base, meta";
/** The attributes that list a composition's variables. */
const VARIABLE_LISTS = ["data-composition-variables", "data-variable-values", "data-hf-css-vars"];
/** With these, a style sheet could read a variable without naming it. */
const READS_ANY_VARIABLE = new RegExp(String.raw`\[(style|${VARIABLE_LISTS.join("|")})|attr\(|var\([^)]*\\`, "i");
const VISIBLE = { visibilityProperty: true };

const last = { text: "", hash: "" };

/** `null` when the frame depends on something that cannot be read from the page. */
export async function fingerprint() {
  const styles = [...document.styleSheets, ...document.adoptedStyleSheets].map(sheetText).join("\0");
  /** @type {Map<Element, number>} */
  const seen = new Map();
  /** @type {unknown[]} */
  const parts = [styles, document.compatMode];
  const reachesOut = REACHING_STYLES.some((word) => styles.includes(word)) || document.querySelector(REACHES_OUT_INLINE);
  if (!describe(document.documentElement, !reachesOut, seen, parts)) return null;

  for (const animation of document.getAnimations()) {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    if (!effect.target || !seen.has(effect.target)) continue;
    const { progress, currentIteration } = effect.getComputedTiming();
    // A CSS animation's keyframes are in the style sheets.
    const keyframes = animation instanceof CSSAnimation ? animation.animationName : effect.getKeyframes();
    parts.push([seen.get(effect.target), effect.pseudoElement, effect.composite, progress, currentIteration, keyframes]);
  }
  return hash(withoutUnusedVariables(parts));
}

/** A composition's root holds every variable as a custom property, whether or not a style reads it. */
class Holder {
  /** @param {HTMLElement} element */
  constructor(element) {
    const attributes = [...element.attributes];
    this.lists = attributes.filter(({ name }) => VARIABLE_LISTS.includes(name)).map(({ name, value }) => [name, value]);
    const names = [...element.style].filter((name) => name.startsWith("--"));
    this.variables = names.map((name) => [name, element.style.getPropertyValue(name)]);
    const stripped = this.variables.reduce(
      (style, [name, value]) => style.replace(`${name}: ${value}; `, ""),
      `${element.getAttribute("style")} `,
    );
    const others = attributes.filter(({ name }) => !VARIABLE_LISTS.includes(name));
    this.rest = others.flatMap(({ name, value }) => [name, name === "style" ? stripped : value]);
  }

  toJSON() {
    return this.rest;
  }
}

/**
 * `parts` as text, with only the variables that something names, so that new words for one scene do not
 * change the others.
 *
 * @param {unknown[]} parts
 */
function withoutUnusedVariables(parts) {
  const text = JSON.stringify(parts);
  const holders = parts.filter((part) => part instanceof Holder);
  const readers = text + JSON.stringify(holders.map(({ variables }) => variables.map(([, value]) => value)));
  const keepsAll = READS_ANY_VARIABLE.test(readers);
  const kept = holders.map(({ variables, lists }) =>
    keepsAll ? [variables, lists] : variables.filter(([name]) => readers.includes(name)),
  );
  return text + JSON.stringify(kept);
}

/**
 * @param {CSSStyleSheet & { renderPrivate?: boolean }} sheet
 * @returns {string}
 */
function sheetText(sheet) {
  if (sheet.disabled || sheet.renderPrivate || sheet.href?.startsWith(`${location.origin}/_lib/`)) return "";
  const text = (/** @type {CSSRule} */ rule) =>
    rule.cssText + (rule instanceof CSSImportRule && rule.styleSheet ? sheetText(rule.styleSheet) : "");
  return `${sheet.href}${sheet.media.mediaText}{${[...sheet.cssRules].map(text).join("")}}`;
}

/**
 * Adds `element` and what is in it to `parts`, and returns whether it could.
 *
 * @param {Element} element
 * @param {boolean} maySkipHidden
 * @param {Map<Element, number>} seen
 * @param {unknown[]} parts
 * @returns {boolean}
 */
function describe(element, maySkipHidden, seen, parts) {
  if (element.hasAttribute("data-render-private")) return true;
  seen.set(element, seen.size);
  // Even a hidden element's name and attributes can match a selector for its siblings.
  const holdsVariables = element instanceof HTMLElement && element.matches("html, [data-composition-id]");
  const attributes = () => [...element.attributes].flatMap(({ name, value }) => [name, value]);
  parts.push(element.localName, holdsVariables ? new Holder(element) : attributes());
  if (element.localName === "script" || element.localName === "style") return true;

  // A picture may draw any of its parts, and with `dir="auto"` even hidden words set the direction.
  const maySkip = maySkipHidden && !(element instanceof SVGElement) && !element.matches('bdi, [dir="auto"]');
  if (maySkip && isSealedOff(element) && !element.querySelector(ACTS_OUTSIDE)) {
    // What has an id may be drawn elsewhere, by `<use>` or as a gradient, mask or filter.
    const shared = [...element.querySelectorAll("svg:has([id]), svg[id]")];
    return shared.every((svg) => describe(svg, false, seen, parts));
  }
  if (UNREADABLE.has(element.localName) || element.shadowRoot) return false;

  if (element instanceof SVGSVGElement) parts.push(element.animationsPaused() && element.getCurrentTime());
  if ("form" in element) parts.push(["value", "checked", "indeterminate", "selected"].map((key) => Reflect.get(element, key)));
  parts.push(element.scrollLeft, element.scrollTop, element === document.activeElement);
  for (const child of element.childNodes) {
    if (child instanceof Text) parts.push({ text: child.data });
    else if (child instanceof Element && !describe(child, maySkip, seen, parts)) return false;
  }
  parts.push(null);
  return true;
}

/**
 * Whether nothing in `element` is drawn, and it takes no room that would move its neighbours.
 *
 * @param {Element} element
 */
function isSealedOff(element) {
  const style = getComputedStyle(element);
  if (style.display === "none") return true;
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  if (style.display === "contents") return false;
  if (style.opacity === "0") return true;
  return style.visibility === "hidden" && ![...element.querySelectorAll("*")].some((inner) => inner.checkVisibility(VISIBLE));
}

/** @param {string} text */
async function hash(text) {
  if (text !== last.text) {
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
    Object.assign(last, { text, hash: btoa(String.fromCharCode(...new Uint8Array(digest))) });
  }
  return last.hash;
}
