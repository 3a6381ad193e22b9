// Gives a promise of a sight.Page: the text that a person could read in the window, and the parts that are only pixels.
(async () => {
  const lines = [], unread = [];
  // The latest word, with what decides whether the next one joins it or its line.
  let last = null;

  const boxOf = (r, at) => ({
    min: { x: Math.max(Math.round(r.left + at.x), 0), y: Math.max(Math.round(r.top + at.y), 0) },
    max: { x: Math.min(Math.round(r.right + at.x), innerWidth), y: Math.min(Math.round(r.bottom + at.y), innerHeight) },
  });
  const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);
  const isShown = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const alphaOf = (colour) => Number(/(?:rgba\(.*,|\/) *([\d.]+)\)/.exec(colour)?.[1] ?? 1);
  const isOpaque = (element) => isShown(element) && alphaOf(styleOf(element).backgroundColor) * styleOf(element).opacity >= 0.9;

  // The middle of the box must be in the window, not clipped away, and under nothing opaque.
  function isInSight(element, r, at) {
    const x = r.left + r.width / 2, y = r.top + r.height / 2;
    if (r.width < 2 || r.height < 2 || x + at.x < 0 || y + at.y < 0 || x + at.x >= innerWidth || y + at.y >= innerHeight) return false;
    const stack = element.getRootNode().elementsFromPoint(x, y), depth = stack.indexOf(element);
    return depth >= 0 && !stack.slice(0, depth).some(isOpaque);
  }

  function add(text, r, at, block, followsSpace) {
    const box = boxOf(r, at), middle = (box.min.y + box.max.y) / 2, before = last?.word.box;
    const gap = before && Math.max(box.min.x - before.max.x, before.min.x - box.max.x);
    const beside = last?.block === block && middle > before.min.y && middle < before.max.y && gap < r.height;
    if (beside && !followsSpace && gap <= 1) {
      last.word.text += text;
      before.min.x = Math.min(before.min.x, box.min.x);
      before.max.x = Math.max(before.max.x, box.max.x);
      return;
    }
    if (!beside) lines.push([]);
    last = { word: { text, box }, block };
    lines.at(-1).push(last.word);
  }

  const cases = { uppercase: (s) => s.toUpperCase(), lowercase: (s) => s.toLowerCase(), capitalize: (s) => s.replace(/\p{L}/u, (c) => c.toUpperCase()) };
  const cased = (text, element) => cases[styleOf(element).textTransform]?.(text) ?? text;

  function readText(node, element, block, at) {
    if (!/\S/.test(node.data) || !isShown(element)) return;
    const range = node.ownerDocument.createRange();
    const read = (text, start, followsSpace) => {
      range.setStart(node, start);
      range.setEnd(node, start + text.length);
      const rects = range.getClientRects(), letters = [...text];
      if (rects.length > 1 && letters.length > 1) { // a word that wraps
        letters.reduce((from, letter) => (read(letter, from, followsSpace && from === start), from + letter.length), start);
      } else if (rects.length > 0 && isInSight(element, rects[0], at)) {
        add(cased(text, element), rects[0], at, block, followsSpace);
      }
    };
    for (const word of node.data.matchAll(/\S+/g)) read(word[0], word.index, word.index > 0);
  }

  function labelOf(field) {
    if (field.localName === "select") return field.selectedOptions[0]?.label;
    if (["checkbox", "radio", "range", "color", "file", "image"].includes(field.type)) return "";
    if (field.type === "password") return "•".repeat(field.value.length) || field.placeholder;
    return field.value || field.placeholder || (field.hasAttribute("value") ? "" : { submit: "Submit", reset: "Reset" }[field.type]);
  }

  // element is the nearest one that has a box, and block the nearest that is not inline.
  function walk(node, element, block, at) {
    if (node.nodeType === Node.TEXT_NODE) return readText(node, element, block, at);
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    const style = styleOf(node), name = node.localName;
    if (style.display === "none") return;
    if (style.display !== "contents") element = node;
    if (style.display !== "contents" && style.display !== "inline") block = node;
    if (["input", "textarea", "select"].includes(name) && !(name === "select" && (node.multiple || node.size > 1))) {
      const label = labelOf(node)?.trim(), r = node.getBoundingClientRect();
      if (label && isShown(node) && isInSight(node, r, at)) add(cased(label, node), r, at, node, true);
    } else if (name === "option") {
      const r = node.getBoundingClientRect();
      if (node.label && isInSight(node, r, at)) add(node.label, r, at, node, true);
    } else if (name === "canvas" || name === "iframe") {
      if (!isShown(node)) return;
      const r = node.getBoundingClientRect(), box = boxOf(r, at);
      if (node.contentDocument) {
        readDocument(node.contentDocument, { x: at.x + r.left + node.clientLeft + parseFloat(style.paddingLeft), y: at.y + r.top + node.clientTop + parseFloat(style.paddingTop) });
      } else if (box.min.x < box.max.x && box.min.y < box.max.y) {
        unread.push(box);
      }
    } else {
      const slotted = node.assignedNodes?.() ?? [];
      for (const child of slotted.length > 0 ? slotted : (node.shadowRoot ?? node).childNodes) walk(child, element, block, at);
    }
  }

  // A game's HUD lets clicks through, and so would not be found at any point. That is undone for as long as this takes.
  function readDocument(doc, at) {
    const sheet = new doc.defaultView.CSSStyleSheet();
    sheet.replaceSync("* { pointer-events: auto !important }");
    doc.adoptedStyleSheets.push(sheet);
    try {
      if (doc.documentElement) walk(doc.documentElement, null, null, at);
    } finally {
      doc.adoptedStyleSheets.pop();
    }
  }

  // It reads what a frame is about to show, and answers once that is on the screen. A hidden window has no frames.
  const frame = () => new Promise((resolve) => (requestAnimationFrame(resolve), setTimeout(resolve, 200)));
  await frame();
  readDocument(document, { x: 0, y: 0 });
  await frame();
  await frame();
  return { lines, unread };
})()
