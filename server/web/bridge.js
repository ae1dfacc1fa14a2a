// Runs first in every frame, and gives its page `agentworks` and `report`. The server decides what each call may do.
(() => {
  const base = location.href.slice(0, location.href.indexOf("/page/") + 1);
  /** @type {Map<number, {resolve: (value: unknown) => void, reject: (error: Error) => void}>} */
  const pending = new Map();
  /** @type {Set<(change: {what: string}) => void>} */
  const listeners = new Set();
  // Not from 0: the page before this one in the frame may still be owed answers.
  let count = Math.floor(Math.random() * 2 ** 40);

  /**
   * @param {string} method
   * @param {object} [fields]
   */
  const call = (method, fields) =>
    new Promise((resolve, reject) => {
      pending.set(++count, { resolve, reject });
      parent.postMessage({ id: count, call: { method, ...fields } }, "*");
    });

  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.what) return listeners.forEach((listener) => queueMicrotask(() => listener(data)));
    const waiting = pending.get(data.id);
    pending.delete(data.id);
    if (data.error) waiting?.reject(Object.assign(new Error(data.error.message), { code: data.error.code }));
    else waiting?.resolve(data.result);
  });

  /** @param {unknown} fault */
  const tell = (fault) => parent.postMessage({ fault: fault instanceof Error ? fault.message : String(fault) }, "*");
  addEventListener("error", ({ message }) => tell(message));
  addEventListener("unhandledrejection", ({ reason }) => tell(reason));

  /** @param {string} path */
  const escaped = (path) => path.split("/").map(encodeURIComponent).join("/");
  const report = {
    query: (/** @type {string} */ sql, /** @type {unknown[]} */ params = []) =>
      Array.isArray(params) ? call("query", { sql, params }) : Promise.reject(new Error("Give the values of the ? marks as an array.")),
    get: (/** @type {string} */ path) => call("text", { path }).then((text) => (/\.json$/i.test(path) ? JSON.parse(String(text)) : text)),
    fileUrl: (/** @type {string} */ path) => `${base}files/${escaped(path)}`,
    /** @param {(change: {what: string}) => void} listener */
    onChange(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  // The frame's name is the one thing that its host can tell it before any script runs.
  const [surface, ...capabilities] = window.name.split(" ");
  const agentworks = {
    ...report,
    surface,
    capabilities,
    table: (/** @type {string} */ file, options = {}) => call("table", { view: { file, ...options } }),
    presentations: () => call("presentations"),
    resourceUrl: (/** @type {{sha256: string, name: string}} */ { sha256, name }) => `${base}snapshots/${sha256}/${escaped(name)}`,
    /**
     * @param {{id: string, revision: number}} presentation
     * @param {string} action_id
     */
    dispatch({ id, revision }, action_id, input = {}) {
      const idempotency_key = crypto.getRandomValues(new Uint32Array(4)).join("-");
      return call("dispatch", { request: { presentation_id: id, action_id, expected_revision: revision, input, idempotency_key } });
    },
    sendMessage: (/** @type {string} */ text) => call("send", { text }),
  };
  Object.assign(window, { agentworks, report });
})();
