/**
 * Shows the right frame of each `<video>`.
 *
 * Chromium puts a video's frames on screen in its own time, so a capture may find an old one. We
 * therefore move that picture out of sight and paint a copy of the frame as the element's background,
 * where the element's own layout, transforms and filters still apply.
 */

import { source, timing } from "./media.js";
import { Refusal, until, within } from "./waiting.js";

/** Containers round timestamps, WebM to the millisecond, and a seek just short of one shows the frame before. */
const NUDGE_SECONDS = 0.001;
const CONVERT = "Convert it to H.264 in MP4, or VP9 in WebM.";
/** @type {Record<string, string>} */
const SIZE_FOR_FIT = { fill: "100% 100%", cover: "cover", none: "auto" };

/** Shared, so that memory does not grow with the number of clips. */
const canvas = new OffscreenCanvas(1, 1);
const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
  canvas.getContext("2d", { willReadFrequently: true })
);
const sheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(sheet);

/** @type {Footage[]} */
let footage = [];

export async function openFootage() {
  footage = await Promise.all([...document.querySelectorAll("video")].filter(source).map(Footage.open));
}

/** @param {number} seconds */
export async function placeFootage(seconds) {
  await Promise.all(footage.map((clip) => clip.seek(seconds)));
}

class Footage {
  /** @param {HTMLVideoElement} video */
  static async open(video) {
    video.preload = "auto";
    video.autoplay = false;
    video.pause();
    const loaded = () =>
      video.error ||
      video.networkState === video.NETWORK_NO_SOURCE ||
      video.readyState >= video.HAVE_CURRENT_DATA;
    await within(until(loaded), `${source(video)} did not load`, CONVERT);
    if (!video.videoWidth)
      throw new Refusal(`The browser cannot decode the picture of ${source(video)}. ${CONVERT}`);
    return new Footage(video);
  }

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    this.video = video;
    this.timing = timing(video);
    this.position = NaN;
    this.frame = new Image();
    // A rule of its own, so that the element's inline style stays the author's.
    const number = sheet.cssRules.length;
    video.setAttribute("data-footage", String(number));
    sheet.insertRule(`[data-footage="${number}"] {}`, number);
    this.style = /** @type {CSSStyleRule} */ (sheet.cssRules[number]).style;
    // The runtime seeks as for a preview, tolerating drift, and would undo our seeks.
    Object.assign(video, { load() {}, async play() {} });
    Object.defineProperty(video, "currentTime", {
      get: () => Reflect.get(HTMLMediaElement.prototype, "currentTime", video),
      set: () => {},
    });
  }

  /** @param {number} seconds On the film's clock. */
  async seek(seconds) {
    if (!this.video.checkVisibility({ visibilityProperty: true })) return this.release();
    const { origin, start, end, mediaStart, rate, looped } = this.timing;
    const played = (Math.min(Math.max(seconds, start), end ?? Infinity) - origin) * rate + NUDGE_SECONDS;
    const available = this.video.duration - mediaStart;
    // A clip that is shorter than its slot holds its last frame.
    const offset = looped && available > 0 ? played % available : Math.min(played, available - NUDGE_SECONDS);
    if (mediaStart + offset !== this.position) await this.copyFrame(mediaStart + offset);
    this.paint();
  }

  /** @param {number} position In seconds of the file. */
  async copyFrame(position) {
    const { video } = this;
    const presented = new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    Reflect.set(HTMLMediaElement.prototype, "currentTime", position, video);
    await until(() => !video.seeking || video.error);
    if (video.error)
      throw new Refusal(`${source(video)} is damaged near ${position.toFixed(2)} s. Replace it.`);
    await presented;

    this.release();
    Object.assign(canvas, { width: video.videoWidth, height: video.videoHeight });
    context.drawImage(video, 0, 0);
    this.frame.src = URL.createObjectURL(bitmapFile(context.getImageData(0, 0, canvas.width, canvas.height)));
    await new Promise((resolve, reject) => Object.assign(this.frame, { onload: resolve, onerror: reject }));
    this.position = position;
  }

  paint() {
    const { video } = this;
    this.style.removeProperty("object-position");
    const { objectFit, objectPosition } = getComputedStyle(video);
    const fitsAsItIs = video.videoWidth <= video.clientWidth && video.videoHeight <= video.clientHeight;
    const look = {
      "object-position": "-100000px 0",
      "background-image": `url("${this.frame.src}")`,
      "background-size":
        SIZE_FOR_FIT[objectFit] ?? (objectFit === "scale-down" && fitsAsItIs ? "auto" : "contain"),
      "background-position": objectPosition,
      "background-repeat": "no-repeat",
      "background-origin": "content-box",
      "background-clip": "content-box",
    };
    for (const [name, value] of Object.entries(look)) this.style.setProperty(name, value, "important");
  }

  release() {
    URL.revokeObjectURL(this.frame.src);
    this.frame.removeAttribute("src");
    this.style.removeProperty("background-image");
    this.position = NaN;
  }
}

/**
 * A BMP, the one image format that costs no time to encode.
 *
 * @param {ImageData} image
 */
function bitmapFile({ width, height, data }) {
  const [fileHeaderBytes, infoBytes] = [14, 108];
  const dataOffset = fileHeaderBytes + infoBytes;
  const [onePlaneOf32Bits, withMasks] = [1 | (32 << 16), 3];
  const rgbaMasks = [0xff, 0xff00, 0xff0000, 0xff000000];
  const header = new Int32Array((dataOffset - "BM".length) / 4);
  // A negative height puts the top row first.
  header.set([
    dataOffset + data.length,
    0,
    dataOffset,
    infoBytes,
    width,
    -height,
    onePlaneOf32Bits,
    withMasks,
  ]);
  header.set(rgbaMasks, 13);
  header[17] = 0x73524742; // "sRGB"
  return new Blob(["BM", header, data], { type: "image/bmp" });
}
