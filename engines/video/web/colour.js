/** Colours as numbers: reading, blending and WCAG contrast. */

/** @typedef {[red: number, green: number, blue: number, alpha: number]} Colour In sRGB, each from 0 to 1. */

/** A computed style spells every colour as one of these functions. */
const FUNCTIONS = /\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g;

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let converter;

/**
 * Every colour in a computed value, such as the stops of a gradient.
 *
 * @param {string} value
 */
export function coloursIn(value) {
  return (value.match(FUNCTIONS) ?? []).map(parse);
}

/**
 * @param {string} text
 * @returns {Colour}
 */
function parse(text) {
  const inBytes = text.startsWith("rgb");
  if (!inBytes) {
    converter ??= /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    converter.fillStyle = `color(from ${text} srgb r g b / alpha)`;
    text = String(converter.fillStyle);
  }
  const [red, green, blue, alpha = 1] = (text.match(/-?[\d.]+(?:e-?\d+)?/g) ?? []).map(Number);
  const level = (/** @type {number} */ value) => Math.min(Math.max(inBytes ? value / 255 : value, 0), 1);
  return [level(red), level(green), level(blue), alpha];
}

/**
 * @param {Colour} colour
 * @param {number} opacity
 * @returns {Colour}
 */
export function faded([red, green, blue, alpha], opacity) {
  return [red, green, blue, alpha * opacity];
}

/**
 * @param {Colour} top
 * @param {Colour} ground Opaque.
 * @returns {Colour}
 */
export function over(top, ground) {
  const mix = (/** @type {number} */ channel) => top[channel] * top[3] + ground[channel] * (1 - top[3]);
  return [mix(0), mix(1), mix(2), 1];
}

/**
 * From 1 to 21.
 *
 * @param {Colour} one
 * @param {Colour} other
 */
export function contrast(one, other) {
  const levels = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(...levels) / Math.min(...levels);
}

/** @param {Colour} colour */
function luminance(colour) {
  const [red, green, blue] = colour.map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @param {Colour} colour */
export function hex(colour) {
  const bytes = colour.slice(0, 3).map((level) => Math.round(level * 255));
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
