/** An agent's live terminal, drawn by xterm.js. */

const RETRY_MS = 2000;
const beside = (/** @type {string} */ name) => import.meta.resolve(`./${name}`);

/** @type {[typeof import("@xterm/xterm"), typeof import("@xterm/addon-fit"), unknown]} */
const [{ Terminal }, { FitAddon }] = await Promise.all([
  import(beside("xterm.js")),
  import(beside("xterm-fit.js")),
  new Promise((onload) => {
    const link = { rel: "stylesheet", href: beside("xterm.css"), onload };
    document.head.append(Object.assign(document.createElement("link"), link));
  }),
]);

/**
 * @param {HTMLElement} element Its `data-url` is the socket's path.
 * @param {AbortSignal} removed
 */
export function show(element, removed) {
  if (removed.aborted) return;
  const [terminal, fitting] = [new Terminal({ fontSize: 13, screenReaderMode: true }), new FitAddon()];
  terminal.loadAddon(fitting);
  terminal.open(element);
  // The keyboard needs a way out.
  terminal.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === "Tab" && shiftKey));
  /** @type {WebSocket} */
  let socket;
  const send = (/** @type {string | Uint8Array<ArrayBuffer>} */ data) => socket.readyState === socket.OPEN && socket.send(data);
  const fit = () => {
    fitting.fit();
    send(JSON.stringify({ columns: terminal.cols, rows: terminal.rows }));
  };
  const connect = () => {
    if (removed.aborted) return;
    socket = new WebSocket(location.origin.replace("http", "ws") + element.dataset.url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      terminal.reset();
      fit();
    };
    socket.onmessage = ({ data }) => terminal.write(new Uint8Array(data));
    socket.onclose = () => {
      if (removed.aborted) return;
      terminal.reset();
      terminal.write("The terminal is not running. It needs a connected provider and a free assistant. Trying again…");
      setTimeout(connect, RETRY_MS);
    };
  };
  connect();
  terminal.onData((keys) => send(new TextEncoder().encode(keys)));
  const sizes = new ResizeObserver(fit);
  sizes.observe(element);
  removed.addEventListener("abort", () => {
    sizes.disconnect();
    socket.close();
    terminal.dispose();
  });
}
