// Counts how often the document's content has changed, so that the caller can tell when it is at rest.

export default function changes() {
  if (globalThis.changeCount === undefined) {
    globalThis.changeCount = 0;
    const observer = new MutationObserver(() => globalThis.changeCount++);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  }
  return globalThis.changeCount;
}
