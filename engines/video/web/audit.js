/** Finds text that is meant to be read in this frame and cannot be. In doubt it says nothing. */

import { backdrop, isRecoloured, opacityOf } from "./backdrop.js";
import { atRest, clippers, intersection, lineBoxes, overhang, thickness, union } from "./boxes.js";
import { coloursIn, contrast, faded, hex, over } from "./colour.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./colour.js").Colour} Colour */
/** @typedef {{problem: "clipped" | "outside_frame" | "low_contrast", detail: string, box: Box}} Flaw */

const MIN_CONTRAST = 3;
/** Fainter text is fading, or is set back on purpose. */
const MIN_OPACITY = 0.9;
/** Fainter letters are a watermark. */
const MIN_INK = 0.2;
/** The share of the letters' height that may be lost unnoticed, since their boxes include spacing. */
const SLACK = 0.15;
/** Each costs a few hit tests, and a wall of text must not slow the render. */
const MAX_TEXTS = 300;
const NOT_FOR_READING = 'script, style, defs, [aria-hidden="true"], [data-layout-ignore]';

export async function auditText() {
  /** @type {(Flaw & {owner: Element, text: string})[]} */
  const findings = [];
  for (const { node, element } of shownTexts().slice(0, MAX_TEXTS)) {
    for (const flaw of flaws(node, element)) {
      const owner = ownerOf(element);
      const same = findings.find((other) => other.owner === owner && other.problem === flaw.problem);
      if (same) Object.assign(same, { box: union(same.box, flaw.box), text: owner.textContent });
      else findings.push({ ...flaw, owner, text: node.data });
    }
  }
  return findings.map(({ problem, owner, text, detail, box }) => ({
    problem,
    element: selector(owner),
    text: [...text.trim().replace(/\s+/g, " ").toWellFormed()].slice(0, 60).join(""),
    detail,
    box: {
      x: Math.round(box.left),
      y: Math.round(box.top),
      width: Math.round(box.right - box.left),
      height: Math.round(box.bottom - box.top),
    },
  }));
}

function shownTexts() {
  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    const element = node.parentElement;
    if (!element || !/[\p{L}\p{N}]/u.test(node.data)) continue;
    if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (!element.closest(NOT_FOR_READING) && opacityOf(element) >= MIN_OPACITY) texts.push({ node, element });
  }
  return texts;
}

/**
 * @param {Text} node
 * @param {Element} element
 * @returns {Flaw[]}
 */
function flaws(node, element) {
  const style = getComputedStyle(element);
  const [ink] = coloursIn(element instanceof SVGElement ? style.fill : style.webkitTextFillColor);
  // Transparent letters show a gradient or an outline instead.
  if (ink && ink[3] > 0 && ink[3] < MIN_INK) return [];
  const lines = lineBoxes(node, style);
  if (!lines.length) return [];
  const box = union(...lines);
  const slack = Math.max(1.5, SLACK * (lines[0].bottom - lines[0].top));
  const frame = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  // A scene that is as large as the frame cuts nothing that the frame would show.
  const masks = clippers(element).filter((mask) => overhang(frame, mask.box).pixels > 1);
  const unmasked = lines
    .map((line) => intersection(line, ...masks.map((mask) => mask.box)))
    .filter((line) => thickness(line) > slack);
  if (!unmasked.length) return [];

  const { edge, pixels } = overhang(union(...unmasked), frame);
  /** @type {Flaw} */
  const outside = { problem: "outside_frame", detail: `${Math.round(pixels)} px past the ${edge} edge`, box };
  const shown = unmasked.map((line) => intersection(line, frame)).filter((line) => thickness(line) > 0);
  // Text that a transform has moved out of the frame is waiting in the wings.
  if (!shown.length) return thickness(intersection(atRest(box, element), frame)) > 0 ? [] : [outside];

  const behind = samplePoints(shown).map(([x, y]) => backdrop(element, x, y));
  const seen = behind.filter((grounds) => grounds !== null);
  if (!seen.length) return [];

  const found = pixels > slack ? [outside] : [];
  const cut = masks
    .map((mask) => ({ by: mask.element, ...overhang(intersection(box, frame), mask.box) }))
    .find(({ pixels }) => pixels > slack);
  if (cut) {
    const detail = `${Math.round(cut.pixels)} px cut off at the ${cut.edge} by ${selector(cut.by)}`;
    found.push({ problem: "clipped", detail, box });
  }
  const detail = ink?.[3] && seen.every((grounds) => grounds.length) && faintness(element, ink, seen.flat());
  if (detail) found.push({ problem: "low_contrast", detail, box });
  return found;
}

/**
 * The start of the first line, the middle of the middle one and the end of the last.
 *
 * @param {Box[]} lines
 */
function samplePoints(lines) {
  return [0.1, 0.5, 0.9].map((share) => {
    const { left, right, top, bottom } = lines[Math.floor(share * lines.length)];
    return [left + share * (right - left), (top + bottom) / 2];
  });
}

/**
 * Words for the text's contrast, if it is too low on every one of `grounds`.
 *
 * @param {Element} element
 * @param {Colour} ink
 * @param {Colour[]} grounds
 */
function faintness(element, ink, grounds) {
  const style = getComputedStyle(element);
  const stroke = parseFloat(style.webkitTextStrokeWidth) ? style.webkitTextStrokeColor : "";
  // A shadow or an outline can set letters off from a ground of their own colour.
  const halos = coloursIn(`${style.textShadow} ${stroke} ${style.stroke}`);
  const haloed = grounds.flatMap((ground) => halos.map((halo) => over(halo, ground)));
  const letters = faded(ink, opacityOf(element));
  const best = [...grounds, ...haloed]
    .map((ground) => ({ ground, ratio: contrast(over(letters, ground), ground) }))
    .reduce((one, other) => (other.ratio > one.ratio ? other : one));
  if (best.ratio >= MIN_CONTRAST || isRecoloured(element)) return undefined;
  const ratio = (Math.floor(best.ratio * 10) / 10).toFixed(1);
  return `contrast ${ratio}:1, ${hex(over(letters, best.ground))} on ${hex(best.ground)}`;
}

/**
 * Words and letters in spans of their own are reported as one heading or paragraph.
 *
 * @param {Element} element
 * @returns {Element}
 */
function ownerOf(element) {
  const isPart = !element.id && getComputedStyle(element).display.startsWith("inline");
  return isPart && element.parentElement?.matches(":not(body, svg, [data-composition-id])")
    ? ownerOf(element.parentElement)
    : element;
}

/** @param {Element} element */
function selector(element) {
  if (element.id) return `${element.localName}#${element.id}`;
  const own = [element.localName, ...[...element.classList].slice(0, 1)].join(".");
  const scope = element.closest("[id]");
  return scope ? `#${scope.id} ${own}` : own;
}
