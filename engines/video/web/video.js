/**
 * Runs before the page's scripts, and makes a `<video>` answer for its file. The element itself has loaded
 * only a silent stand-in, so its size and any frame that a script copies come from the driver.
 */
{
  /** @type {Map<string, FootageHeader>} */
  const headers = new Map();
  /** @type {WeakMap<HTMLVideoElement, { clip: number, wanted?: string, frame?: VideoFrame }>} */
  const copies = new WeakMap();
  /** @type {ShadowRoot[]} */
  const shadowRoots = [];
  const RealFrame = VideoFrame;
  let clips = 0;

  /**
   * A script that draws cannot be made to wait, so neither can this.
   *
   * @param {string} url
   * @param {string} question
   * @param {unknown} details
   */
  const ask = (url, question, details) => {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.setRequestHeader(question, JSON.stringify(details));
    // One character for each byte.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    return request.responseText;
  };

  /** @param {string} url */
  const header = (url) => {
    const known = headers.get(url) ?? JSON.parse(ask(url, "Footage-Header", true));
    headers.set(url, known);
    return known;
  };

  /** @param {HTMLVideoElement} video */
  const fileOf = (video) => (/^http:/.test(video.currentSrc) ? video.currentSrc : null);

  /** @param {unknown} video */
  const asPicture = (video) => {
    const url = video instanceof HTMLVideoElement && fileOf(video);
    if (!url) return video;
    const { width, height } = header(url);
    const copy = copies.get(video) ?? { clip: clips++ };
    copies.set(video, copy);
    const { currentTime: position, playbackRate: rate } = video;
    const wanted = `${url} ${position}`;
    if (copy.wanted !== wanted) {
      const text = ask(url, "Footage-Frame", { clip: copy.clip, position, rate, width, height });
      // The first character keeps the pixels from being taken for a byte order mark.
      const bytes = new Uint8Array(text.length - 1);
      for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index + 1);
      copy.frame?.close();
      copy.frame = new RealFrame(bytes, { format: "BGRA", codedWidth: width, codedHeight: height, timestamp: 0 });
      copy.wanted = wanted;
    }
    return copy.frame;
  };

  const flat = [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D].map((kind) => kind.prototype);
  const deep = [WebGLRenderingContext, WebGL2RenderingContext].map((kind) => kind.prototype);
  /** @type {ProxyHandler<Function>} */
  const substitute = {
    apply: (copy, receiver, values) => Reflect.apply(copy, receiver, values.map(asPicture)),
    construct: (copy, values) => Reflect.construct(copy, values.map(asPicture)),
  };
  for (const { owners, names } of [
    { owners: flat, names: ["drawImage", "createPattern"] },
    { owners: deep, names: ["texImage2D", "texSubImage2D"] },
    { owners: [window], names: ["createImageBitmap", "VideoFrame"] },
  ]) {
    for (const owner of owners) {
      for (const name of names) Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), substitute));
    }
  }

  for (const [property, side] of Object.entries({ videoWidth: "width", videoHeight: "height" })) {
    Object.defineProperty(HTMLVideoElement.prototype, property, {
      get() {
        const url = fileOf(this);
        return url ? header(url)[side] : 0;
      },
    });
  }
  // It would never call back. Without it, libraries copy the frame each time they draw.
  Reflect.deleteProperty(HTMLVideoElement.prototype, "requestVideoFrameCallback");

  const { attachShadow } = Element.prototype;
  /** @type {Element["attachShadow"]} */
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.push(root);
    return root;
  };

  window.__video = { header, shadowRoots };
}
