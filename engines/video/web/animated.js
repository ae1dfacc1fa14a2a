/** Shows the right frame of each animated picture in an `<img>`, which the browser would play on its own clock. */

import { clipTime } from "./animations.js";

/** How a file of each kind begins, if it may be animated. A file's name may lie about that. */
const OPENINGS = Object.entries({
  "image/gif": /^GIF8/,
  "image/png": /^.PNG.*acTL/s,
  "image/webp": /^RIFF.{4}WEBP.*ANIM/s,
  "image/avif": /^.{4}ftypavis/s,
});
const OPENING_BYTES = 4096;

/**
 * @typedef {object} Animated
 * @property {HTMLImageElement} image
 * @property {string} source
 * @property {ImageDecoder} decoder
 * @property {number[]} ends When each frame ends, in microseconds.
 * @property {number} plays
 * @property {number} shown
 */

/** @type {Set<Animated>} */
const pictures = new Set();

/** @param {string} url */
async function animatedType(url) {
  const response = await fetch(url, { headers: { Range: `bytes=0-${OPENING_BYTES - 1}` } });
  const opening = new TextDecoder("latin1").decode((await response.arrayBuffer()).slice(0, OPENING_BYTES));
  return OPENINGS.find(([, pattern]) => pattern.test(opening))?.[0];
}

export async function openAnimated() {
  for (const image of [...document.images].filter(({ src, currentSrc }) => src === currentSrc && /^(https?|data):/.test(src))) {
    const type = await animatedType(image.src);
    if (!type) continue;
    const decoder = new ImageDecoder({ data: await (await fetch(image.src)).arrayBuffer(), type });
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const { frameCount, repetitionCount } = /** @type {ImageTrack} */ (decoder.tracks.selectedTrack);
    const ends = [];
    for (let frameIndex = 0, end = 0; frameIndex < frameCount; frameIndex++) {
      // A file that is cut short plays as far as it goes, as in a browser.
      const frame = await decoder.decode({ frameIndex }).catch(() => null);
      if (!frame) break;
      ends.push((end += frame.image.duration ?? 0));
      frame.image.close();
    }
    if (ends.length < 2) decoder.close();
    else pictures.add({ image, source: image.src, decoder, ends, plays: repetitionCount + 1, shown: -1 });
  }
}

/**
 * Like a CSS animation, a picture counts from the start of its clip.
 *
 * @param {number} seconds
 */
export async function placeAnimated(seconds) {
  for (const picture of pictures) {
    const { image, decoder, ends, plays } = picture;
    if (image.src !== picture.source) {
      // A script has put another picture there.
      image.removeAttribute("srcset");
      pictures.delete(picture);
      continue;
    }
    if (!image.checkVisibility({ visibilityProperty: true })) continue;
    const length = ends[ends.length - 1];
    const time = Math.min(Math.round(clipTime(image, seconds) * 1e6), length * plays - 1) % length;
    const frameIndex = ends.findIndex((end) => end > time);
    if (frameIndex === picture.shown) continue;
    picture.shown = frameIndex;
    image.srcset = pictureOf((await decoder.decode({ frameIndex })).image);
  }
}

/**
 * A data URL, since a blob's address differs on each run and the segment cache would never match it.
 *
 * @param {VideoFrame} frame
 */
function pictureOf(frame) {
  const size = { width: frame.displayWidth, height: frame.displayHeight };
  const canvas = Object.assign(document.createElement("canvas"), size);
  canvas.getContext("2d", { willReadFrequently: true })?.drawImage(frame, 0, 0);
  frame.close();
  return canvas.toDataURL();
}
