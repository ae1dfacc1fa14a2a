/** Draws a PDF's pages as they scroll into view. A browser's own viewer does not run in a sandbox, or on a phone. */

const MAX_PIXELS_WIDE = 2400;

/**
 * @param {HTMLElement} host Has `data-url`.
 * @param {AbortSignal} signal
 */
export async function show(host, signal) {
  const beside = (/** @type {string} */ name) => new URL(name, import.meta.url).href;
  try {
    const { getDocument, GlobalWorkerOptions } = await import(beside("pdf.js"));
    GlobalWorkerOptions.workerSrc = beside("pdf-worker.js");
    const extras = { cMapUrl: beside("./"), standardFontDataUrl: beside("./"), wasmUrl: beside("./") };
    const loading = getDocument({ url: host.dataset.url, ...extras, disableAutoFetch: true, disableStream: true, verbosity: 0 });
    signal.addEventListener("abort", () => loading.destroy());
    const file = await loading.promise;
    const { width, height } = (await file.getPage(1)).getViewport({ scale: 1 });
    const watcher = new IntersectionObserver(
      (changes) => {
        // One that is out of sight gives its memory back.
        for (const { target, isIntersecting } of changes) {
          if (isIntersecting) draw(file, /** @type {HTMLElement} */ (target)).catch(() => (target.textContent = "This page cannot be shown."));
          else target.replaceChildren();
        }
      },
      { root: host, rootMargin: "100%" },
    );
    for (let number = 1; number <= file.numPages; number++) {
      const sheet = Object.assign(host.appendChild(document.createElement("div")), { role: "img", ariaLabel: `Page ${number} of ${file.numPages}` });
      [sheet.dataset.number, sheet.style.aspectRatio] = [String(number), `${width}/${height}`];
      watcher.observe(sheet);
    }
  } catch (error) {
    const isLocked = error instanceof Error && error.name === "PasswordException";
    host.textContent = `This PDF ${isLocked ? "has a password" : "cannot be shown"}. Download it to open it.`;
  }
}

/**
 * @param {any} file
 * @param {HTMLElement} sheet
 */
async function draw(file, sheet) {
  const page = await file.getPage(Number(sheet.dataset.number));
  const viewport = page.getViewport({ scale: Math.min(sheet.clientWidth * devicePixelRatio, MAX_PIXELS_WIDE) / page.getViewport({ scale: 1 }).width });
  const canvas = Object.assign(document.createElement("canvas"), { width: viewport.width, height: viewport.height });
  await page.render({ canvas, viewport }).promise;
  sheet.style.aspectRatio = `${viewport.width}/${viewport.height}`;
  sheet.replaceChildren(canvas);
}
