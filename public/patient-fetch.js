/** How the parts of a page's code are fetched. */

const RETRY_MS = 1000;

/**
 * Waits out a lost connection. A part that is gone belongs to the version before an upgrade, so the page is
 * loaded again; what was typed survives that.
 *
 * @param {URL} url
 * @returns {Promise<Response>}
 */
export async function fetch(url) {
  for (;;) {
    const response = await window.fetch(url).catch(() => null);
    // The copy shows that all of it has come. The response itself keeps the browser's cache of compiled code.
    if (response?.ok && (await response.clone().arrayBuffer().catch(() => null))) return response;
    if (response?.status === 404) return new Promise(() => location.reload());
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
