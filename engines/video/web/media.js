/** When each `<audio>` and `<video>` plays. The driver mixes the sound; the picture is sought here. */

import { Refusal, until, within } from "./waiting.js";

const AUDIBLE = 'audio:not([muted]), video:not([muted]):is(:not([data-has-audio]), [data-has-audio="true"])';
const UNSUPPORTED = ["data-automation", "data-fx-chain", "data-audio-group"];
/** Containers round timestamps, WebM to the millisecond, and a seek just short of one shows the frame before. */
const NUDGE_SECONDS = 0.001;

export function sounds() {
  const elements = /** @type {HTMLMediaElement[]} */ ([...document.querySelectorAll(AUDIBLE)]);
  return elements
    .filter((element) => source(element) && !element.closest("[data-hidden]"))
    .map((element) => {
      const url = source(element);
      if (/^(data|blob):/.test(url)) {
        throw new Refusal(`The sound of ${name(element)} is not in a file. Save it as one, or mute the element.`);
      }
      return {
        url,
        optional: element instanceof HTMLVideoElement,
        ...timing(element),
        volume: number(element, "data-volume") ?? 1,
        fadeIn: number(element, "data-fade-in") ?? 0,
        fadeOut: number(element, "data-fade-out") ?? 0,
      };
    });
}

/** A `<video>` whose position only we set. */
export class Footage {
  /** @param {HTMLVideoElement} video */
  static async open(video) {
    const fix = "Convert it to H.264 in MP4, or VP9 in WebM.";
    if (source(video)) {
      video.preload = "auto";
      video.autoplay = false;
      video.pause();
      const loaded = () =>
        video.error || video.networkState === video.NETWORK_NO_SOURCE || video.readyState >= video.HAVE_CURRENT_DATA;
      await within(until(loaded), `${source(video)} did not load`, fix);
      if (!video.videoWidth) throw new Refusal(`The browser cannot decode the picture of ${source(video)}. ${fix}`);
    }
    return new Footage(video);
  }

  /** @param {HTMLVideoElement} video */
  constructor(video) {
    this.video = video;
    this.timing = timing(video);
    this.position = NaN;
    // The runtime seeks as for a preview, tolerating drift, and would undo our seeks.
    Object.defineProperty(video, "currentTime", {
      get: () => Reflect.get(HTMLMediaElement.prototype, "currentTime", video),
      set: () => {},
    });
  }

  /** @param {number} seconds On the film's clock. */
  async seek(seconds) {
    const { video } = this;
    const { origin, start, end, mediaStart, rate, looped } = this.timing;
    if (!video.videoWidth) return;
    const played = (Math.min(Math.max(seconds, start), end ?? Infinity) - origin) * rate + NUDGE_SECONDS;
    const available = video.duration - mediaStart;
    // A clip that is shorter than its slot holds its last frame.
    const offset = looped && available > 0 ? played % available : Math.min(played, available - NUDGE_SECONDS);
    if (mediaStart + offset === this.position) return;

    this.position = mediaStart + offset;
    const presented = new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    Reflect.set(HTMLMediaElement.prototype, "currentTime", this.position, video);
    await Promise.all([presented, until(() => !video.seeking || video.error)]);
    if (video.error) throw new Refusal(`${source(video)} is damaged near ${this.position.toFixed(2)} s. Replace it.`);
  }
}

/** @param {HTMLMediaElement} element */
function timing(element) {
  const unsupported = UNSUPPORTED.find((attribute) => element.hasAttribute(attribute));
  if (unsupported) {
    throw new Refusal(
      `${unsupported} on ${name(element)} is not supported. Use data-volume, data-fade-in and data-fade-out.`,
    );
  }
  const origin = window.__hfResolveMediaStartSeconds(element);
  let start = Math.max(0, origin);
  let end = origin + (number(element, "data-duration") ?? Infinity);
  // A sub-composition plays only within its host's slot.
  for (let host = enclosing(element); host; host = enclosing(host)) {
    const hostStart = window.__hfResolveMediaStartSeconds(host);
    start = Math.max(start, hostStart);
    end = Math.min(end, hostStart + (number(host, "data-duration", "data-hf-authored-duration") ?? Infinity));
  }
  return {
    origin,
    start,
    end: Number.isFinite(end) ? end : null,
    mediaStart: number(element, "data-playback-start", "data-media-start") ?? 0,
    rate: Math.min(Math.max(number(element, "data-playback-rate") || 1, 0.1), 10),
    looped: element.loop,
  };
}

/** @param {Element} element */
function enclosing(element) {
  return element.parentElement?.closest("[data-composition-id][data-start]");
}

/** @param {HTMLMediaElement} element */
function source(element) {
  const given = element.getAttribute("src") ? element.src : "";
  return given || element.currentSrc || element.querySelector("source")?.src || "";
}

/**
 * The first of `attributes` that holds a number, zero or more.
 *
 * @param {Element} element
 * @param {string[]} attributes
 */
function number(element, ...attributes) {
  const values = attributes.map((attribute) => parseFloat(element.getAttribute(attribute) ?? ""));
  return values.find((value) => Number.isFinite(value) && value >= 0);
}

/** @param {Element} element */
function name(element) {
  return element.id ? `<${element.localName} id="${element.id}">` : `<${element.localName}>`;
}
