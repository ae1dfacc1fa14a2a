/** What is painted over and under an element at one point, as far as styles can tell. */

import { coloursIn, faded, over } from "./colour.js";

/** @typedef {import("./colour.js").Colour} Colour */
/** @typedef {Colour[] | null} Coat The colours that one layer may have at the point, or null if unknown. */

const PICTURES = "img, video, canvas, iframe, object, embed, svg :not(svg, g, text, tspan, foreignObject)";
/** A veil this faint, such as film grain, does not decide whether text can be read. */
const FAINT = 0.2;
/** Stacked gradients multiply their stops. */
const MAX_COLOURS = 256;

/**
 * Null if the element cannot be seen at the point. Otherwise the colours that may be behind it, of
 * which there are none where that is unknowable.
 *
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 * @returns {Colour[] | null}
 */
export function backdrop(element, x, y) {
  const stack = document.elementsFromPoint(x, y);
  const depth = stack.indexOf(element);
  if (depth < 0) return null;
  const veil = Math.max(0, ...stack.slice(0, depth).map(cover));
  if (veil > 0.5) return null;
  if (veil > FAINT) return [];

  const { body, documentElement: html } = document;
  // The body's background fills the frame, however small the body is, unless <html> has one.
  const page = coats(html).length || stack.includes(body) ? [html] : [body];
  /** @type {Colour[]} */
  let grounds = [[1, 1, 1, 1]];
  const layers = [...stack.slice(depth).filter((layer) => layer !== html), ...page];
  for (const coat of layers.flatMap(coats).reverse()) {
    if (!coat || coat.length * grounds.length > MAX_COLOURS) grounds = [];
    else if (coat.every((colour) => colour[3] > 0.99)) grounds = coat;
    else grounds = grounds.flatMap((ground) => coat.map((colour) => over(colour, ground)));
  }
  return grounds;
}

/**
 * The element's opacity times that of its ancestors.
 *
 * @param {Element | null} element
 * @returns {number}
 */
export function opacityOf(element) {
  return element ? Number(getComputedStyle(element).opacity) * opacityOf(element.parentElement) : 1;
}

/**
 * Whether the element's colours, or an ancestor's, are changed after they are painted.
 *
 * @param {Element | null} element
 * @returns {boolean}
 */
export function isRecoloured(element) {
  if (!element) return false;
  const { filter, mixBlendMode, maskImage } = getComputedStyle(element);
  // An entrance often leaves its blur behind, at zero.
  const filtered = filter !== "none" && filter !== "blur(0px)";
  return filtered || mixBlendMode !== "normal" || maskImage !== "none" || isRecoloured(element.parentElement);
}

/**
 * How much the element hides of what is under it, from 0 to 1.
 *
 * @param {Element} element
 */
function cover(element) {
  const least = (/** @type {Coat} */ coat) =>
    coat ? Math.min(...coat.map((colour) => colour[3])) : opacityOf(element);
  return Math.max(0, ...coats(element).map(least));
}

/**
 * What the element paints, top first.
 *
 * @param {Element} element
 * @returns {Coat[]}
 */
function coats(element) {
  const opacity = opacityOf(element);
  if (opacity < 0.01) return [];
  const style = getComputedStyle(element);
  const isPicture = element.matches(PICTURES) || style.backgroundImage.includes("url(");
  if (isPicture || style.backdropFilter !== "none") return [null];

  const painted = style.backgroundClip === "text" ? [] : backgrounds(style);
  if (painted.length && isRecoloured(element)) return [null];
  // A pseudo-element cannot be measured, so its colour may or may not be at the point.
  for (const name of ["::before", "::after"]) {
    const pseudo = getComputedStyle(element, name);
    if (pseudo.content === "none") continue;
    if (pseudo.backgroundImage.includes("url(")) return [null];
    painted.unshift(...backgrounds(pseudo).map(orNothing));
  }
  return painted.map((coat) => coat.map((colour) => faded(colour, opacity)));
}

/** @param {CSSStyleDeclaration} style */
function backgrounds(style) {
  const stops = coloursIn(style.backgroundImage);
  const fills = style.backgroundSize === "auto" || style.backgroundRepeat === "repeat";
  const painted = [fills ? stops : orNothing(stops), coloursIn(style.backgroundColor)];
  return painted.filter((coat) => coat.some((colour) => colour[3] > 0));
}

/**
 * @param {Colour[]} coat
 * @returns {Colour[]}
 */
function orNothing(coat) {
  return [...coat, [0, 0, 0, 0]];
}
