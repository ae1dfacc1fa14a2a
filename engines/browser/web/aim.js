// Finds a target and readies it: for a click, or for `text` if there is any. Answers with an `Aim`.

export default function aim({ target, text }) {
  const problem = (message) => ({ problem: message.toWellFormed() });

  function find() {
    const number = /^\s*\[?(\d+)\]?\s*$/.exec(target)?.[1];
    if (number) return globalThis.numbering?.elements[number - 1]?.deref();
    try {
      const matches = [...document.querySelectorAll(target)];
      return matches.find((match) => match.checkVisibility()) ?? matches[0];
    } catch {
      return undefined;
    }
  }

  function point(element) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const view = element.ownerDocument.defaultView;
    let cover;
    // A link that wraps has a box on each line, and a styled checkbox is often clicked by its label.
    for (const part of [element, ...(element.labels ?? []), ...element.children]) {
      for (const box of part.getClientRects()) {
        const x = (Math.max(box.left, 0) + Math.min(box.right, view.innerWidth)) / 2;
        const y = (Math.max(box.top, 0) + Math.min(box.bottom, view.innerHeight)) / 2;
        const hits = element.getRootNode().elementsFromPoint(x, y);
        if (reaches(hits[0], part)) return { point: inTopFrame(view, x, y) };
        if (hits.includes(part)) cover ??= hits[0];
      }
    }
    if (!cover) return problem("That element is not visible. Read the page and choose another.");
    const words = (cover.innerText ?? "").replace(/\s+/g, " ").trim().slice(0, 80);
    return problem(`That element is covered by a <${cover.localName}> "${words}". Close that first.`);
  }

  function reaches(hit, element) {
    for (let node = hit; node; node = node.assignedSlot ?? node.parentNode ?? node.host) {
      if (node === element) return true;
    }
    // Text that is slotted into a component's button counts as a hit on the component.
    return Boolean(hit) && hit === element.getRootNode().host;
  }

  function inTopFrame(view, x, y) {
    const frame = view.frameElement;
    if (!frame) return { x, y };
    const { left, top } = frame.getBoundingClientRect();
    return inTopFrame(view.parent, x + left + frame.clientLeft, y + top + frame.clientTop);
  }

  // Lists and pickers open native widgets, which a headless browser does not have.
  function choose(element, value) {
    const before = element.value;
    element.value = value;
    if (value && !element.value) {
      element.value = before;
      return problem(`That ${element.type} field takes ISO 8601 values, such as 2030-12-31 or 23:59.`);
    }
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return "chosen";
  }

  function fill(element) {
    const { localName, type } = element;
    const keyless = /^(button|submit|reset|image|checkbox|radio|file|hidden)$/.test(type);
    const isField = element.matches("input, textarea, select") ? !keyless : element.isContentEditable;
    if (!isField) return problem("That element takes no text. Click it, or choose a field.");
    if (element.readOnly) return problem("That field is read-only. Try clicking it.");
    element.focus();
    if (element.getRootNode().activeElement !== element) {
      return problem("That field is hidden or behind a dialog. Read the page and choose another.");
    }
    if (localName === "select") {
      const wanted = text.trim().toLowerCase();
      const options = [...element.options].filter((option) => !option.disabled);
      const option =
        options.find(({ label }) => label.trim().toLowerCase() === wanted) ??
        options.find(({ value }) => value === text);
      if (!option) return problem("That list has no such option. Type one of its labels.");
      return choose(element, option.value);
    }
    if (/^(date|time|datetime-local|month|week|color|range)$/.test(type)) return choose(element, text);
    if (element.select) element.select();
    else element.ownerDocument.getSelection().selectAllChildren(element);
    return "focused";
  }

  const element = find();
  if (!element?.isConnected || !element.ownerDocument.defaultView) {
    return problem("Nothing on the page matches that target. Read the page and use one of its numbers.");
  }
  if (element.matches(":disabled")) return problem("That element is disabled. Complete the steps before it.");
  if (text !== undefined) return fill(element);
  if (element.localName === "select") return problem("That is a list. Type the label of an option into it.");
  return point(element);
}
