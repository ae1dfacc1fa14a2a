/** Shows the right frame of each animated GIF in an `<img>`, which the browser would play on its own clock. */

import { clipTime } from "./animations.js";

const GIF = /^data:image\/gif|\.gif($|[?#])/i;

/**
 * @typedef {object} Gif
 * @property {HTMLImageElement} image
 * @property {string} source
 * @property {ImageDecoder} decoder
 * @property {number[]} ends When each frame ends, in microseconds.
 * @property {number} plays
 * @property {number} shown
 */

/** @type {Set<Gif>} */
const gifs = new Set();

export async function openGifs() {
  for (const image of [...document.images].filter(({ src }) => GIF.test(src))) {
    const data = await (await fetch(image.src)).arrayBuffer();
    // The name may lie about the format.
    if (new TextDecoder().decode(data.slice(0, 3)) !== "GIF") continue;
    const decoder = new ImageDecoder({ data, type: "image/gif" });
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
    else gifs.add({ image, source: image.src, decoder, ends, plays: repetitionCount + 1, shown: -1 });
  }
}

/**
 * Like a CSS animation, a GIF counts from the start of its clip.
 *
 * @param {number} seconds
 */
export async function placeGifs(seconds) {
  for (const gif of gifs) {
    const { image, decoder, ends, plays } = gif;
    if (image.src !== gif.source) {
      // A script has put another picture there.
      image.removeAttribute("srcset");
      gifs.delete(gif);
      continue;
    }
    if (!image.checkVisibility({ visibilityProperty: true })) continue;
    const length = ends[ends.length - 1];
    const time = Math.min(Math.round(clipTime(image, seconds) * 1e6), length * plays - 1) % length;
    const frameIndex = ends.findIndex((end) => end > time);
    if (frameIndex === gif.shown) continue;
    gif.shown = frameIndex;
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
