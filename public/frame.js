/** Shows an agent's page in a frame with no origin, and carries its calls to the server. */

/** @typedef {{result?: unknown, error?: {code: string, message: string}}} Answer */

/** A browser has six connections to a host, and the app needs some too. */
const CALLS_AT_ONCE = 3;
const MAX_WAITING_CALLS = 200;
const REOPEN_AFTER_MS = 5000;

/**
 * @param {HTMLElement} host Has `data-project`, `data-title`, and `data-surface`, `data-report` or `data-file`.
 * @param {AbortSignal} signal
 */
export async function show(host, signal) {
  const { project, title = "", surface, report, file } = host.dataset;
  const { result, error } = await post(`/api/ui/frames/${project}`, { surface, report, file });
  if (signal.aborted) return;
  if (error) return host.replaceChildren(element("p", { className: "problem", role: "alert", textContent: error.message }));
  const { ticket, url, capabilities } = /** @type {{ticket: string, url: string, capabilities: string[]}} */ (result);
  const frame = element("iframe", { title, name: [surface, ...capabilities].join(" "), src: url, allow: "fullscreen" });
  frame.setAttribute("sandbox", "allow-scripts allow-forms");
  host.replaceChildren(frame);

  const [ended, opened] = [new AbortController(), Date.now()];
  signal.addEventListener("abort", () => ended.abort());
  const lanes = Array.from({ length: CALLS_AT_ONCE }, () => Promise.resolve(/** @type {Answer} */ ({})));
  let [calls, waiting] = [0, 0];

  /** @param {unknown} call */
  async function answer(call) {
    if (waiting >= MAX_WAITING_CALLS) return refusal("rate_limited", `${MAX_WAITING_CALLS} calls are waiting already.`);
    const lane = calls++ % CALLS_AT_ONCE;
    waiting++;
    const first = await (lanes[lane] = lanes[lane].then(() => (frame.isConnected ? post("/api/ui/bridge", { ticket, call }) : refusal("unavailable", "The page has gone."))));
    waiting--;
    if (first.error?.code === "unauthorized" && !ended.signal.aborted && Date.now() - opened > REOPEN_AFTER_MS) {
      ended.abort();
      void show(host, signal);
    }
    if (first.error?.code !== "unconfirmed") return first;
    if (document.activeElement !== frame || !navigator.userActivation.isActive) return refusal("forbidden", "That works only after a click in the page.");
    if (!(await agrees(host, title, first.error.message))) return refusal("declined", "The user declined.");
    return post("/api/ui/bridge", { ticket, call, confirmed: true });
  }

  /** @param {MessageEvent} event */
  const receive = async ({ source, data }) => {
    if (source === frame.contentWindow && typeof data?.fault === "string" && host.firstChild === frame) {
      host.prepend(element("p", { className: "problem", role: "alert", textContent: `This page has an error: ${data.fault.slice(0, 200)}` }));
    }
    if (source === frame.contentWindow && typeof data?.id === "number") frame.contentWindow?.postMessage({ id: data.id, ...(await answer(data.call)) }, "*");
  };
  addEventListener("message", receive, { signal: ended.signal });
  for (const what of ["data", "presentations"]) {
    host.addEventListener(`${what}-changed`, () => frame.contentWindow?.postMessage({ what }, "*"), { signal: ended.signal });
  }
}

/**
 * Asks outside the frame, where its code can neither write nor click.
 *
 * @param {HTMLElement} host
 * @param {string} title
 * @param {string} text
 * @returns {Promise<boolean>}
 */
function agrees(host, title, text) {
  const heading = `“${title}” wants to send this for you`;
  const [no, yes] = [element("button", { className: "button", textContent: "Cancel", autofocus: true }), element("button", { className: "button primary", textContent: "Confirm", disabled: true })];
  const dialog = element("dialog", { className: "dialog", ariaLabel: heading });
  dialog.append(element("h2", { textContent: heading }), element("p", { className: "quoted", textContent: text }), element("div", { className: "form-end" }));
  dialog.lastElementChild?.append(no, yes);
  no.onclick = () => dialog.close();
  yes.onclick = () => dialog.close("yes");
  // The second half of a double click must not land on it.
  setTimeout(() => (yes.disabled = false), 500);
  host.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/**
 * @param {string} url
 * @param {object} body
 * @returns {Promise<Answer>}
 */
async function post(url, body) {
  try {
    const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
    const reply = await response.json();
    return response.ok ? { result: reply } : { error: reply.error };
  } catch {
    return refusal("unavailable", "The server could not be reached.");
  }
}

/**
 * @param {string} code
 * @param {string} message
 * @returns {Answer}
 */
function refusal(code, message) {
  return { error: { code, message } };
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}
