/**
 * Where a clip's picture lies on screen, and at what size to decode it. Every answer depends on the
 * present frame alone, so a frame looks the same whichever frames were shot before it.
 */

/** @typedef {{ width: number, height: number }} Size */

/** Plain footage is not decoded at more than this many times the area of the film. */
const MAX_OVERSIZE = 4;
/** With these at rest on a clip and its ancestors, each pixel of the clip lands on one of the film. */
const AT_REST = Object.entries({
  filter: /^none$/,
  transform: /^(none|matrix\(1, 0, 0, 1, .*)$/,
  rotate: /^(none|0deg)$/,
  scale: /^(none|1)$/,
  zoom: /^1$/,
  "offset-path": /^none$/,
  "-webkit-box-reflect": /^none$/,
});

/**
 * The `background-size` that does what the element's `object-fit` does.
 *
 * @param {HTMLVideoElement} video
 * @param {Size} natural
 */
export function backgroundSize(video, natural) {
  const { objectFit } = getComputedStyle(video);
  if (objectFit === "fill") return "100% 100%";
  if (objectFit === "cover" || objectFit === "contain") return objectFit;
  const { width, height } = fitted(video, natural);
  return `${width}px ${height}px`;
}

/**
 * The file's size, halved as often as loses nothing on screen. Halves, because each new size takes a new
 * decoder, and a clip may grow a little in every frame.
 *
 * @param {HTMLVideoElement} video
 * @param {Size} natural
 */
export function neededSize(video, natural) {
  const [box, picture] = [video.getBoundingClientRect(), fitted(video, natural)];
  const zoom = Math.max(box.width / (video.offsetWidth || 1), box.height / (video.offsetHeight || 1));
  const share = zoom * Math.max(picture.width / natural.width, picture.height / natural.height);
  const divisor = 2 ** Math.min(Math.max(Math.floor(Math.log2(1.001 / share)), 0), 3);
  const [width, height] = [natural.width, natural.height].map((side) => Math.ceil(side / divisor));
  return { width, height, isEnlarged: share > 1.5 };
}

/**
 * Where the picture lies in whole pixels, in its element and on screen, if the driver would get the same
 * result by blending it in. Null in any doubt.
 *
 * @param {HTMLVideoElement} video
 * @param {Size} natural
 */
export function plainPlace(video, natural) {
  const [style, box] = [getComputedStyle(video), video.getBoundingClientRect()];
  const isBare = style.padding === "0px" && box.width === video.clientWidth && box.height === video.clientHeight;
  if (!isBare || !Number.isInteger(box.x) || !Number.isInteger(box.y)) return null;

  const picture = fitted(video, natural);
  const [width, height] = [Math.round(picture.width), Math.round(picture.height)];
  // Any other size may be on its way somewhere, and would take a new decoder for each frame.
  const needed = neededSize(video, natural);
  const fillsFilm = box.width === innerWidth && box.height === innerHeight;
  if (!fillsFilm && (width !== needed.width || height !== needed.height)) return null;
  if (!width || !height || width * height > MAX_OVERSIZE * innerWidth * innerHeight) return null;

  const [, x, xUnit, y, yUnit] = /^(-?[\d.]+)(%|px) (-?[\d.]+)(%|px)$/.exec(style.objectPosition) ?? [];
  if (!x || !isAtRest(video) || readsBackdrop()) return null;
  const left = Math.round(Number(x) * (xUnit === "%" ? (box.width - width) / 100 : 1));
  const top = Math.round(Number(y) * (yUnit === "%" ? (box.height - height) / 100 : 1));
  const isFilled = left <= 0 && top <= 0 && left + width >= box.width && top + height >= box.height;
  // Round corners are smoothed differently on a colour than on a picture.
  const covers = isFilled && style.borderRadius === "0px";
  return { width, height, left, top, covers, corner: { x: box.x + left, y: box.y + top } };
}

/**
 * The size of the whole picture under `object-fit`, before any transform.
 *
 * @param {HTMLVideoElement} video
 * @param {Size} natural
 * @returns {Size}
 */
function fitted(video, natural) {
  const style = getComputedStyle(video);
  const width = video.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const height = video.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom);
  if (style.objectFit === "fill") return { width, height };
  const ratios = [width / natural.width, height / natural.height];
  const scales = { cover: Math.max(...ratios), none: 1, "scale-down": Math.min(1, ...ratios) };
  const scale = Reflect.get(scales, style.objectFit) ?? Math.min(...ratios);
  return { width: natural.width * scale, height: natural.height * scale };
}

/**
 * @param {Element | null} element
 * @returns {boolean}
 */
function isAtRest(element) {
  if (!element) return true;
  const style = getComputedStyle(element);
  const isStill = AT_REST.every(([name, rest]) => rest.test(style.getPropertyValue(name)));
  return isStill && element instanceof HTMLElement && isAtRest(element.parentElement);
}

/** Whether anything in sight does more with what lies under it than cover it, or might. */
function readsBackdrop() {
  return [...document.querySelectorAll("*")].some((element) => {
    if (!element.checkVisibility({ visibilityProperty: true })) {
      // Such an element has no box of its own, but its `::before` may.
      if (getComputedStyle(element).display !== "contents") return false;
    }
    if (element.shadowRoot || element.matches("iframe, object, embed, dialog, [popover]")) return true;
    return [null, "::before", "::after"].some((part) => {
      const style = getComputedStyle(element, part);
      return style.backdropFilter !== "none" || style.mixBlendMode !== "normal";
    });
  });
}
