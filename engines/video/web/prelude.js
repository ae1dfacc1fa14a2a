/**
 * Runs before the runtime and the page's scripts, and takes the wall clock away from the page. Its
 * time stands at zero until `page.js` moves it through `window.__clock`.
 */
{
  // An animation would run until the runtime found it, and keep that head start.
  const { animate } = Element.prototype;
  /** @type {Element["animate"]} */
  Element.prototype.animate = function (keyframes, options) {
    const animation = animate.call(this, keyframes, options);
    animation.pause();
    return animation;
  };

  // A short transition that a script sets off would be over before the first frame.
  const loading = new MutationObserver(() => {
    for (const animation of document.getAnimations()) {
      if (animation instanceof CSSTransition) animation.pause();
    }
  });
  loading.observe(document, { subtree: true, attributeFilter: ["class", "style"] });

  /** @type {RealClock} */
  const real = {
    setTimeout: setTimeout.bind(window),
    setInterval: setInterval.bind(window),
    clearTimeout: clearTimeout.bind(window),
    requestAnimationFrame: requestAnimationFrame.bind(window),
    cancelAnimationFrame: cancelAnimationFrame.bind(window),
    Date,
  };
  /** While the page loads, a timeout this short is a way to yield and not a cue. */
  const YIELD_MS = 4;
  /** Frame times are fractions, so a timer that is due on a frame may fall a hair after it. */
  const ROUNDING_MS = 1e-6;

  /** @typedef {{run: () => void, due: number, delay: number, repeats: boolean}} Timer */
  /** @type {Map<number, Timer>} */
  const timers = new Map();
  /** @type {Map<number, FrameRequestCallback>} */
  const frameRequests = new Map();
  // Far from the browser's own ids, so that one function can cancel both kinds.
  let lastId = 2 ** 30;
  let now = 0;
  let started = false;
  let seed = 0;

  /** @param {boolean} repeats */
  const schedule =
    (repeats) =>
    (/** @type {TimerHandler} */ handler, wait = 0, /** @type {unknown[]} */ ...values) => {
      const run = () => (typeof handler === "function" ? handler.apply(window, values) : (0, eval)(handler));
      // At least 1 ms, or a timer that sets itself again would never let time pass.
      const delay = Math.max(1, Number(wait) || 0);
      if (!started && !repeats && delay <= YIELD_MS) return real.setTimeout(run);
      timers.set(++lastId, { run, due: now + delay, delay, repeats });
      return lastId;
    };
  const cancel = (/** @type {number} */ id) => void (timers.delete(id) || real.clearTimeout(id));

  Object.assign(window, {
    setTimeout: schedule(false),
    setInterval: schedule(true),
    clearTimeout: cancel,
    clearInterval: cancel,
    requestAnimationFrame(/** @type {FrameRequestCallback} */ callback) {
      frameRequests.set(++lastId, callback);
      return lastId;
    },
    cancelAnimationFrame: (/** @type {number} */ id) =>
      void (frameRequests.delete(id) || real.cancelAnimationFrame(id)),
    Date: new Proxy(Date, {
      apply: () => new real.Date(now).toString(),
      construct: (target, values, kind) => Reflect.construct(target, values.length ? values : [now], kind),
      get: (target, key) => (key === "now" ? dateNow : Reflect.get(target, key)),
    }),
  });
  const dateNow = () => Math.floor(now + ROUNDING_MS);
  performance.now = () => now;

  // A counter through MurmurHash3's finaliser.
  Math.random = () => {
    let bits = (seed = (seed + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };

  /** Lets every promise that is ready go on. A real timeout would cost 4 ms. */
  const nextTask = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(null);
    });

  /** @param {number} until */
  const firstDue = (until) =>
    [...timers].filter(([, { due }]) => due <= until + ROUNDING_MS).sort(([, a], [, b]) => a.due - b.due)[0];

  /** @param {() => void} callback */
  const attempt = (callback) => {
    try {
      callback();
    } catch (error) {
      reportError(error);
    }
  };

  /** @param {number} until */
  const runTimers = async (until) => {
    for (let next; (next = firstDue(until)); ) {
      const [id, timer] = next;
      if (started) now = Math.min(timer.due, until);
      if (timer.repeats) timer.due += timer.delay;
      else timers.delete(id);
      attempt(timer.run);
      // Code that awaited this timer sets its next one from the same moment.
      await nextTask();
    }
  };

  const runFrameRequests = async () => {
    if (!frameRequests.size) return;
    for (const [id, callback] of [...frameRequests]) {
      if (frameRequests.delete(id)) attempt(() => callback(now));
    }
    await nextTask();
  };

  window.__clock = {
    real,
    set(milliseconds) {
      started = true;
      loading.disconnect();
      now = milliseconds;
      // Each frame has its own numbers, so that an edit to one scene does not change the others.
      seed = Math.imul(Math.round(milliseconds) + 1, 0x2c1b3c6d);
    },
    async runDue() {
      const frameTime = now;
      await runTimers(frameTime);
      now = frameTime;
      await runFrameRequests();
    },
    async hurry(milliseconds) {
      for (const timer of timers.values()) timer.due -= milliseconds;
      await runTimers(now);
      await runFrameRequests();
    },
  };
}
