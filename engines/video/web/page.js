/** What the driver calls in the page: `load` once, then `seek` for each frame. */

import { refuseStrayAnime, seekOverlooked } from "./animations.js";
import { openFootage, placeFootage } from "./footage.js";
import { sounds } from "./media.js";
import { Refusal, until, within } from "./waiting.js";

/** The places where the runtime catches an error thrown by the author's animation, and carries on. */
const AUTHORS_CODE = /^runtime\.(adapters\.animejs|init\.transport)\./;

export async function load() {
  await within(
    until(() => window.__hfStartupError || (document.readyState === "complete" && window.__renderReady)),
    "The page did not become ready",
    "Look for a script that waits for something that never happens.",
  );
  if (window.__hfStartupError) throw new Refusal(window.__hfStartupError);

  // The runtime counts a build that failed as finished.
  await Promise.all(Object.values(window.__hf.buildReady ?? {}));
  window.__hf.onSwallowed = ({ label, error }) => AUTHORS_CODE.test(label) && reportError(error);

  await openFootage();
  await Promise.all([loadFonts(), ...[...document.images].map(decode)]);
  // Once the page gets animation frames, the browser has begun to draw it.
  await new Promise(requestAnimationFrame);
  return { seconds: window.__player.getDuration(), sounds: sounds() };
}

/** @param {number} seconds */
export async function seek(seconds) {
  window.__player.renderSeek(seconds);
  refuseStrayAnime();
  seekOverlooked(seconds);
  const settled = async () => {
    await window.__hfWaitForSeekCompletion();
    await placeFootage(seconds);
    // A script may have written new text or swapped a picture. Layout is what asks for a font.
    document.documentElement.getBoundingClientRect();
    if (document.fonts.status === "loading") await document.fonts.ready;
    await Promise.all([...document.images].filter((image) => !image.complete).map(decode));
  };
  await within(
    settled(),
    `The frame at ${seconds.toFixed(2)} s was not ready`,
    "Look for an hf-seek listener whose promise never settles, or footage that needs more frequent keyframes.",
  );
}

/** Loads every face, used yet or not: a hidden clip or a canvas asks for its font too late. */
async function loadFonts() {
  // A face may fail harmlessly, as `local()` does. A missing file has already failed the render.
  await Promise.allSettled([...document.fonts].map((face) => face.load()));
}

/** @param {HTMLImageElement} image */
async function decode(image) {
  if (!image.getAttribute("src") && !image.srcset) return;
  image.loading = "eager";
  // Decoding also fails for want of memory, which is no fault of the picture.
  await image.decode().catch(() => {
    if (image.naturalWidth > 0) return;
    const source = (image.currentSrc || image.src).slice(0, 200);
    throw new Refusal(`${source} is not a picture that a browser can show. Use PNG, JPEG, WebP or SVG.`);
  });
}
