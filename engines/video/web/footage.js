/**
 * Shows the right frame of each `<video>`.
 *
 * The element itself has loaded only a stand-in. A seek notes which frame each clip is at. When the frame
 * is shot, the driver decodes it and we paint it as the element's background, where the element's own
 * layout, transforms and filters still apply.
 */

import { backgroundSize, neededSize, plainPlace } from "./footage-layout.js";
import { source, timing } from "./media.js";
import { Refusal, until, within } from "./waiting.js";

/** Keeps a position that is a whole number of loops, but for rounding, from landing on the last frame. */
const ROUNDING_SECONDS = 1e-7;
const LAYER = ["image", "size", "position", "repeat", "origin", "clip", "attachment", "blend-mode"];

/** Holds all that depends on which frames were shot, and so is no part of a frame's fingerprint. */
const sheet = Object.assign(new CSSStyleSheet(), { renderPrivate: true });

/** @type {Footage[]} */
let footage = [];

export async function openFootage() {
  findShadowRoots(document);
  footage = [...document.querySelectorAll("video")].filter(source).map((video, clip) => new Footage(video, clip));
  if (footage.length === 0) return;
  await Promise.all(footage.map((clip) => clip.load()));
  document.adoptedStyleSheets.push(sheet);
  Object.assign(window, { __footage: { shots, show, blank } });
}

/** @param {number} seconds */
export function placeFootage(seconds) {
  refuseNested();
  // All are asked before any is marked, because each change would have styles worked out again.
  const visible = [...document.querySelectorAll("video")].filter(
    (video) => video.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && source(video),
  );
  const late = visible.find((video) => !footage.some((clip) => clip.video === video && clip.url === source(video)));
  if (late) {
    throw new Refusal(
      `${source(late).slice(0, 200)} was put in a <video> after the page became ready. Give each file its own element from the start.`,
    );
  }
  for (const clip of footage) {
    if (visible.includes(clip.video)) clip.seek(seconds);
    else clip.leave();
  }
}

/**
 * Tells the driver what to decode for the frame that was sought last.
 *
 * @param {boolean} mayBlend Whether a plain clip may stay out of the browser.
 * @param {boolean} isWhite The colour in which such a clip is then painted.
 */
function shots(mayBlend, isWhite) {
  const visible = footage.filter((clip) => clip.position !== null);
  for (const clip of footage) if (clip.position === null) clip.release();
  const all = visible.map((clip) => clip.shot(mayBlend && visible.length === 1));
  if (all.some((shot) => "corner" in shot)) blank(isWhite);
  return all;
}

/** @param {Record<number, string>} pictures The address of each visible clip's frame. */
async function show(pictures) {
  await Promise.all(Object.entries(pictures).map(([clip, url]) => footage[Number(clip)].show(url)));
  // Styles ask for their pictures only when they are worked out.
  document.documentElement.getBoundingClientRect();
}

/**
 * Paints the plain clip in one colour.
 *
 * @param {boolean} isWhite
 */
function blank(isWhite) {
  footage.find((clip) => clip.position !== null)?.fill(isWhite ? "#fff" : "#000");
}

/**
 * Notes those that the markup declares. `video.js` sees the ones that scripts attach.
 *
 * @param {Document | ShadowRoot} tree
 */
function findShadowRoots(tree) {
  for (const { shadowRoot } of tree.querySelectorAll("*")) {
    if (!shadowRoot) continue;
    window.__video.shadowRoots.push(shadowRoot);
    findShadowRoots(shadowRoot);
  }
}

/** Footage is placed only in the page's own tree. Anywhere else it would stay blank. */
function refuseNested() {
  /** @type {(Document | ShadowRoot)[]} */
  const trees = [document, ...window.__video.shadowRoots];
  for (const tree of trees) {
    for (const { contentDocument } of tree.querySelectorAll("iframe")) if (contentDocument) trees.push(contentDocument);
    if (tree !== document && tree.querySelector("video")) {
      throw new Refusal("A <video> in an iframe or a shadow root cannot be shown. Put it in the page itself.");
    }
  }
}

class Footage {
  /**
   * @param {HTMLVideoElement} video
   * @param {number} clip
   */
  constructor(video, clip) {
    this.video = video;
    this.clip = clip;
    this.url = source(video);
    if (/^(data|blob):/.test(this.url)) throw new Refusal("The picture of a <video> is not in a file. Save it as one.");
    this.header = window.__video.header(this.url);
    this.timing = timing(video);
    /** @type {number | null} In seconds of the file; null while the clip is out of sight. */
    this.position = null;
    /** @type {HTMLImageElement | null} Keeps the frame loaded for the style that names it. */
    this.frame = null;
    /** @type {Record<string, string>} The frame's background layer, without its picture. */
    this.layer = {};
    /** Whether the picture leaves nothing of the element's own background in sight. */
    this.covers = false;
    this.painted = "";
    // The author's own background goes under the frame. Later our rule would hide it.
    const own = getComputedStyle(video);
    this.under = Object.fromEntries(LAYER.map((name) => [name, own.getPropertyValue(`background-${name}`)]));
    // A rule of its own, so that the element's inline style stays the author's.
    video.setAttribute("data-footage", String(clip));
    sheet.insertRule(`[data-footage="${clip}"] {}`, clip);
    this.style = /** @type {CSSStyleRule} */ (sheet.cssRules[clip]).style;
  }

  async load() {
    const { video, header } = this;
    Object.assign(video, { preload: "auto", autoplay: false });
    video.pause();
    // An empty poster gives the element the size of its file.
    const poster = new Image();
    poster.src = `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="${header.width}" height="${header.height}"/>`;
    video.poster = poster.src;
    await poster.decode();
    const loaded = () =>
      video.error || video.networkState === video.NETWORK_NO_SOURCE || video.readyState >= video.HAVE_METADATA;
    await within(until(loaded), `${this.url} did not load`, "Look for a script that keeps reloading it.");
    // The runtime would seek and play the stand-in, as for a preview, and wait for it.
    Object.assign(video, { load() {}, async play() {} });
    Object.defineProperties(video, {
      currentTime: { get: () => this.positionAt(performance.now() / 1000), set() {} },
      playbackRate: { get: () => this.timing.rate, set() {} },
      duration: { value: header.seconds },
    });
  }

  /** @param {number} seconds On the film's clock. */
  positionAt(seconds) {
    const { origin, start, end, mediaStart, rate, looped } = this.timing;
    const played = (Math.min(Math.max(seconds, start), end ?? Infinity) - origin) * rate;
    const available = this.header.seconds - mediaStart;
    // A clip that is shorter than its slot holds its last frame.
    return mediaStart + (looped && available > 0 ? (played + ROUNDING_SECONDS) % available : Math.min(played, available));
  }

  /** @param {number} seconds On the film's clock. */
  seek(seconds) {
    this.position = this.positionAt(seconds);
    this.video.setAttribute("data-footage-frame", `${this.url} ${this.position.toFixed(6)}`);
  }

  leave() {
    this.position = null;
    this.video.removeAttribute("data-footage-frame");
  }

  /** @param {boolean} mayBlend */
  shot(mayBlend) {
    const { video, header, clip, url, position } = this;
    const place = mayBlend && !header.hasAlpha ? plainPlace(video, header) : null;
    this.layer = {
      size: place ? `${place.width}px ${place.height}px` : backgroundSize(video, header),
      position: place ? `${place.left}px ${place.top}px` : getComputedStyle(video).objectPosition,
      repeat: "no-repeat",
      origin: "content-box",
      clip: "content-box",
      attachment: "scroll",
      "blend-mode": "normal",
    };
    this.covers = place?.covers ?? false;
    const size = place ? { ...place, isEnlarged: false } : neededSize(video, header);
    return { clip, url, position, rate: this.timing.rate, ...size };
  }

  /** @param {string} url */
  async show(url) {
    if (this.frame?.src !== url) {
      const frame = new Image();
      await new Promise((resolve, reject) => {
        const onerror = () => reject(new Refusal(`A frame of ${this.url} did not reach the page.`));
        Object.assign(frame, { onload: resolve, onerror, src: url });
      });
      this.frame?.removeAttribute("src");
      this.frame = frame;
    }
    this.paint(`url("${url}")`);
  }

  /** @param {string} colour */
  fill(colour) {
    // A plain colour costs the browser far less than a gradient.
    if (this.covers) this.restyle(`background: ${colour} !important;`);
    else this.paint(`linear-gradient(${colour}, ${colour})`);
  }

  /** @param {string} image */
  paint(image) {
    const layers = Object.entries({ ...this.layer, image }).map(
      ([name, value]) => `background-${name}: ${value}, ${this.under[name]} !important;`,
    );
    this.restyle(layers.join(""));
  }

  release() {
    this.frame?.removeAttribute("src");
    this.frame = null;
    this.restyle("");
  }

  /** @param {string} declarations */
  restyle(declarations) {
    // Any change to a style sheet has every element's style worked out again.
    if (declarations === this.painted) return;
    this.painted = declarations;
    this.style.cssText = declarations && `${declarations} transition-property: none !important`;
  }
}
