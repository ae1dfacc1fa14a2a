// The page's visible text, with a number before everything that can be clicked or filled in.
// An element keeps its number for as long as its document lives.

export default function read() {
  const LONGEST = 2_000_000;
  const DEEPEST = 600;
  const CONTROLS = "a[href], button, input, select, textarea, summary, [onclick]";
  const ROLES = /^(button|link|checkbox|radio|switch|tab|option|combobox|textbox|treeitem|menuitem\w*)$/;
  const { numbers, elements } = (globalThis.numbering ??= { numbers: new WeakMap(), elements: [] });
  const pieces = [];
  let length = 0;
  let gap = "";

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 200);
  const breakLine = () => (gap = "\n");
  const space = () => (gap ||= " ");

  // After a marker, which belongs with whatever follows it, a line does not break.
  let marked = false;
  function write(text, marker = false) {
    if (!text) return;
    pieces.push(marked ? " " : gap, text);
    length += text.length + 1;
    gap = "";
    marked = marker;
  }

  function number(element) {
    if (!numbers.has(element)) numbers.set(element, elements.push(new WeakRef(element)));
    return numbers.get(element);
  }

  function name(element) {
    const names = ["aria-label", "placeholder", "title", "name"].map((key) => element.getAttribute(key));
    return tidy(element.labels?.[0]?.innerText) || tidy(names.find(Boolean));
  }

  function field(element) {
    const { localName, type, value } = element;
    if (["submit", "button", "reset", "image"].includes(type)) {
      return `button: ${tidy(value || element.alt) || name(element) || type}`;
    }
    const title = `${localName === "input" ? type : localName} field: ${name(element)}`.trim();
    if (type === "checkbox" || type === "radio") {
      return `${type}: ${name(element)} (${element.checked ? "checked" : "not checked"})`;
    }
    if (localName === "select") {
      const labels = (options) => [...options].slice(0, 50).map((option) => tidy(option.label));
      const more = element.length > 50 ? " | …" : "";
      return `${title} = "${labels(element.selectedOptions)}" (${labels(element.options).join(" | ")}${more})`;
    }
    return `${title} = "${type === "password" && value ? "••••" : tidy(value)}"`;
  }

  function kind(element, style, parentStyle) {
    const role = element.getAttribute("role");
    if (ROLES.test(role)) return role;
    if (element.isContentEditable && !element.parentElement?.isContentEditable) return "text field";
    if (element.matches(CONTROLS)) return element.localName === "a" ? "link" : "button";
    // Many sites make buttons from plain elements, and only the pointer gives them away.
    if (style.cursor === "pointer" && parentStyle?.cursor !== "pointer") return "button";
  }

  function children(element) {
    if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  function visitText(text, style) {
    if (style.visibility !== "visible") return;
    if (style.whiteSpaceCollapse !== "collapse") return write(text);
    if (/^\s/.test(text)) space();
    write(text.replace(/\s+/g, " ").trim());
    if (/\s$/.test(text)) space();
  }

  function visitContent(element, style, depth) {
    const visible = style.visibility === "visible";
    if (element.matches("iframe, frame")) {
      const root = element.contentDocument?.documentElement;
      if (root) visit(root, style, depth + 1);
      else if (visible && element.src) write(`(frame: ${element.src.slice(0, 500)})`);
    } else if (element.localName === "img") {
      if (visible && tidy(element.alt)) write(`(image: ${tidy(element.alt)})`);
    } else {
      for (const child of children(element)) visit(child, style, depth + 1);
    }
  }

  function visitControl(element, control, style, depth) {
    space();
    if (element.matches("input, select, textarea")) {
      write(`[${number(element)}] ${field(element)}`);
    } else {
      write(`[${number(element)}] ${control}:`, true);
      visitContent(element, style, depth);
      if (marked) write(name(element) || "(no label)");
      if (element.getAttribute("aria-checked") === "true") write(" (checked)");
    }
    if (element.matches(":disabled")) write(" (disabled)");
    space();
  }

  function visit(node, parentStyle, depth) {
    if (length > LONGEST || depth > DEEPEST) return;
    if (node.nodeType === Node.TEXT_NODE) return visitText(node.data, parentStyle);
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const style = getComputedStyle(node);
    if (style.display !== "contents" && !node.checkVisibility()) return;

    const cell = style.display === "table-cell";
    const block = node.localName === "br" || !(cell || /^(inline|contents|ruby)/.test(style.display));
    if (block) breakLine();
    else if (style.display.startsWith("inline-")) space();
    if (cell && node.previousElementSibling) {
      gap = " ";
      write("|", true);
    }
    if (/^h[1-6]$/.test(node.localName)) write("#".repeat(node.localName[1]), true);
    if (style.display === "list-item" && node.localName === "li") write("-", true);

    const control = style.visibility === "visible" && kind(node, style, parentStyle);
    if (control) visitControl(node, control, style, depth);
    else visitContent(node, style, depth);
    if (block) {
      marked &&= node.localName !== "li" && node.localName !== "tr";
      breakLine();
    }
  }

  if (document.documentElement) visit(document.documentElement, undefined, 0);
  const text = pieces.join("").trim();
  const cut = length > LONGEST ? "\n(The rest of the page is too long to read.)" : "";
  return {
    url: location.href.slice(0, 1000),
    title: tidy(document.title).toWellFormed(),
    text: text.slice(0, LONGEST).toWellFormed() + cut,
  };
}
