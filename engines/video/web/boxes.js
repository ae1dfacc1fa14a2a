/** Where text lies in the frame, and which boxes cut it. */

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let ruler;

/**
 * A box for each line, trimmed to the height of the letters: a font's own box is much taller, and
 * tight leading pushes it past edges that no letter touches.
 *
 * @param {Text} node
 * @param {CSSStyleDeclaration} style
 * @returns {Box[]}
 */
export function lineBoxes(node, style) {
  const range = new Range();
  range.setStart(node, node.data.length - node.data.trimStart().length);
  range.setEnd(node, node.data.trimEnd().length);
  ruler ??= /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  ruler.font = `${style.fontStyle} ${style.fontWeight} 100px ${style.fontFamily}`;
  const sample = range.toString().slice(0, 200);
  const ink = ruler.measureText(style.textTransform === "uppercase" ? sample.toUpperCase() : sample);
  const height = ink.fontBoundingBoxAscent + ink.fontBoundingBoxDescent;
  const above = (ink.fontBoundingBoxAscent - ink.actualBoundingBoxAscent) / height;
  const below = (ink.fontBoundingBoxDescent - ink.actualBoundingBoxDescent) / height;
  const trim = style.writingMode === "horizontal-tb" ? 1 : 0;
  return [...range.getClientRects()]
    .filter((line) => line.width > 0 && line.height > 0)
    .map(({ left, right, top, bottom, height }) => ({
      left,
      right,
      top: top + trim * above * height,
      bottom: bottom - trim * below * height,
    }));
}

/**
 * The elements whose overflow cuts the content of `element`, innermost first.
 *
 * @param {Element} element
 */
export function clippers(element) {
  const found = [];
  for (let /** @type {Element | null} */ at = element; at && at !== document.body; at = container(at)) {
    const { overflowX, overflowY, display } = getComputedStyle(at);
    if (overflowX === "visible" && overflowY === "visible") continue;
    const isInline = display === "inline" || display === "contents";
    if (at instanceof SVGElement ? at.parentNode instanceof SVGElement : isInline) continue;
    const { left, right, top, bottom } = at.getBoundingClientRect();
    const box = { left, right, top, bottom };
    if (overflowX === "visible") Object.assign(box, { left: -Infinity, right: Infinity });
    if (overflowY === "visible") Object.assign(box, { top: -Infinity, bottom: Infinity });
    found.push({ element: at, box });
  }
  return found;
}

/**
 * A positioned element escapes the overflow of the ancestors that it is not placed against.
 *
 * @param {Element} element
 */
function container(element) {
  const placed = /^(absolute|fixed)$/.test(getComputedStyle(element).position);
  return placed && element instanceof HTMLElement ? element.offsetParent : element.parentElement;
}

/**
 * Where `box` would be if neither the element nor its ancestors were translated.
 *
 * @param {Box} box
 * @param {Element} element
 * @returns {Box}
 */
export function atRest(box, element) {
  let [x, y] = [0, 0];
  for (let /** @type {Element | null} */ at = element; at; at = at.parentElement) {
    const { transform, translate } = getComputedStyle(at);
    const { width, height } = at.getBoundingClientRect();
    const [across, down] = [width, height].map((side, axis) => {
      const length = translate.split(" ")[axis] ?? "";
      return (parseFloat(length) || 0) * (length.endsWith("%") ? side / 100 : 1);
    });
    const matrix = new DOMMatrix(transform);
    x += matrix.e + across;
    y += matrix.f + down;
  }
  return { left: box.left - x, right: box.right - x, top: box.top - y, bottom: box.bottom - y };
}

/**
 * Inside out where the boxes do not meet.
 *
 * @param {Box[]} boxes
 */
export const intersection = (...boxes) => combine(boxes, Math.max, Math.min);

/** @param {Box[]} boxes */
export const union = (...boxes) => combine(boxes, Math.min, Math.max);

/**
 * @param {Box[]} boxes
 * @param {typeof Math.min} near
 * @param {typeof Math.min} far
 * @returns {Box}
 */
function combine(boxes, near, far) {
  return {
    left: near(...boxes.map((box) => box.left)),
    top: near(...boxes.map((box) => box.top)),
    right: far(...boxes.map((box) => box.right)),
    bottom: far(...boxes.map((box) => box.bottom)),
  };
}

/**
 * The shorter side, which is negative for a box that is inside out.
 *
 * @param {Box} box
 */
export const thickness = (box) => Math.min(box.right - box.left, box.bottom - box.top);

/**
 * The edge of `bounds` that `box` passes furthest.
 *
 * @param {Box} box
 * @param {Box} bounds
 */
export function overhang(box, bounds) {
  const edges = [
    { edge: "left", pixels: bounds.left - box.left },
    { edge: "right", pixels: box.right - bounds.right },
    { edge: "top", pixels: bounds.top - box.top },
    { edge: "bottom", pixels: box.bottom - bounds.bottom },
  ];
  return edges.reduce((worst, next) => (next.pixels > worst.pixels ? next : worst));
}
