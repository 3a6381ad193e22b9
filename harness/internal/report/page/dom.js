// Building blocks. The page's scripts are joined into one module, which then calls start().
// Text reaches the page only as text nodes and attributes, never as markup.

const $ = (id) => document.getElementById(id);
const report = JSON.parse($("head").textContent);
const narrow = matchMedia("(max-width: 860px)");
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith("?") ? "" : ".");

// visible spells out the characters that would be unseen or would reorder the text.
function visible(text) {
  return String(text).replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (c) => {
    const hex = c.codePointAt(0).toString(16);
    return hex.length > 2 ? "\\u" + hex.padStart(4, "0") : "\\x" + hex.padStart(2, "0");
  });
}

// fill replaces a node's content, leaving out whatever is null, false or empty.
function fill(node, ...children) {
  const kept = children.flat(Infinity).filter((c) => c != null && c !== false && c !== "");
  node.replaceChildren(...kept.map((c) => (c instanceof Node ? c : visible(c))));
  return node;
}

// refill is fill for content that may have the focus, which goes to the new node of the same data-key.
function refill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(node, children);
  if (key) (node.querySelector(`[data-key="${CSS.escape(key)}"]`) ?? node.querySelector("[data-key]"))?.focus({ preventScroll: true });
  return node;
}

// centre scrolls a box to one of its children, and leaves the page where it is.
function centre(child) {
  const box = child.parentElement;
  box.scrollTop += child.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
}

function dress(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, v]) => node.style.setProperty(key, v));
    else if (value != null) node.setAttribute(name, visible(value));
  }
  return node;
}

// h("a.row.failed", { href }, children...) makes an element; the attributes are optional.
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  // Or the browser would set it, after Back, to what some other control had.
  if (tag === "input" || tag === "select") node.autocomplete = "off";
  if (rest[0]?.constructor === Object) dress(node, rest.shift());
  return fill(node, rest);
}

function svg(tag, attributes, ...children) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

// sections takes pairs of a title and its content, which may be none. It gives a bar that leads to each, and the sections.
function sections(parts) {
  const all = parts.filter(([, content]) => content).map(([title, content]) => [title, h("section", { tabindex: -1, "aria-label": title }, h("h2", title), content)]);
  const jump = (node) => {
    node.focus({ preventScroll: true });
    node.scrollIntoView();
  };
  return [
    all.length > 2 && h("nav.jumps", { "aria-label": "Sections" }, all.map(([title, node]) => h("button", { type: "button", onclick: () => jump(node) }, title))),
    all.map(([, node]) => node),
  ];
}

// table aligns to the right the columns whose heading starts with ">".
function table(head, rows) {
  const cell = (tag, i, content) => h(head[i].startsWith(">") ? tag + ".number" : tag, content);
  return h(".scroll", h("table", { style: { "--others": head.length - 1 } },
    h("thead", h("tr", head.map((title, i) => cell("th", i, title.replace(/^>/, ""))))),
    h("tbody", rows.map((row) => h("tr", row.map((content, i) => cell("td", i, content)))))));
}

// paged adds items to a parent a batch at a time, as the reader nears the last one.
function paged(parent, items, render, batch = 100) {
  let shown = 0;
  const more = h("button.more", { type: "button", onclick: () => showUpTo(shown + batch) });
  const watcher = new IntersectionObserver((seen) => seen.some((s) => s.isIntersecting) && showUpTo(shown + batch));
  function showUpTo(n) {
    watcher.disconnect();
    for (; shown < Math.min(n, items.length); shown++) more.before(render(items[shown], shown));
    if (shown === items.length) return more.remove();
    watcher.observe(fill(more, `Show more (${figure(items.length - shown)} left)`));
  }
  parent.append(more);
  showUpTo(batch);
  return showUpTo;
}

// cards shows a few items, and more when asked. The key names the list in the view.
function cards(selector, key, items, render, batch = 12) {
  const parent = h(selector);
  const more = h("button.more", { type: "button", onclick() {
    const first = parent.childElementCount - 1;
    showUpTo((view["cards " + key] = first + 2 * batch));
    dress(parent.children[first], { tabindex: -1 }).focus({ preventScroll: true });
  } });
  function showUpTo(n) {
    more.before(...items.slice(parent.childElementCount - 1, n).map((item) => render(item)));
    if (n < items.length) fill(more, `Show more (${figure(items.length - n)} left)`);
    else more.remove();
  }
  parent.append(more);
  showUpTo(view["cards " + key] ?? batch);
  return parent;
}

// fold hides some content, and draws it when it is first opened. The key names it in the view.
function fold(key, title, draw) {
  const [own, summary] = [view, h("summary", title)];
  const update = () => {
    own["fold " + key] = details.open;
    if (details.open && details.childElementCount === 1) details.append(h("div", draw()));
  };
  const details = h("details", { open: own["fold " + key] ? "" : null, ontoggle: update }, summary);
  if (details.open) update();
  return details;
}

function command(label, text) {
  const code = h("code", text.split(/(?<= )(--[\w-]+)/).map((part, i) => (i % 2 ? h("span.nowrap", part) : part)));
  const button = h("button", { type: "button", onclick: copy }, "Copy");
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(button, "Copied");
    } catch {
      getSelection().selectAllChildren(code); // no clipboard over plain http
      fill(button, "Selected");
    }
    setTimeout(() => fill(button, "Copy"), 1500);
  }
  return h(".command", h("span.label", label), code, button);
}

// tipOwner is the node that the tooltip tells of, and where that was.
let tipOwner;

function showTip(node, { clientX, clientY, pointerType }, ...content) {
  const tip = fill($("tip"), content);
  tipOwner = { node, top: node.getBoundingClientRect().top };
  tip.hidden = false;
  tip.style.left = 0; // its width must not depend on where it last stood
  const [width, height] = [tip.offsetWidth, tip.offsetHeight];
  const place = (at, size, room) => Math.max(4, at + 14 + size > room ? at - 14 - size : at + 14) + "px";
  tip.style.left = place(clientX, width, innerWidth);
  // A finger would hide what is below it.
  tip.style.top = pointerType === "touch" && clientY > height + 32 ? clientY - height - 28 + "px" : place(clientY, height, innerHeight);
}

// hideTip, given a node, leaves the tooltip of any other.
function hideTip(node) {
  if (!node || node === tipOwner?.node) $("tip").hidden = true;
}

function hideTipIfMoved() {
  if (tipOwner && Math.abs(tipOwner.node.getBoundingClientRect().top - tipOwner.top) > 1) hideTip();
}

// fileURL always leads into the report's folder, whatever the path holds. Over HTTP
// it names the run, or a browser's cache could show an earlier run's frame for review.
const fileURL = (path) => "./" + path.split("/").map(encodeURIComponent).join("/") + (location.protocol === "file:" ? "" : "?" + report.run.id);
