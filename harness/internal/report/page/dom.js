// Building blocks. The page's scripts are joined into one module, which then calls start().
// Text reaches the page only as text nodes and attributes, never as markup.

const $ = (id) => document.getElementById(id);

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
  if (rest[0]?.constructor === Object) dress(node, rest.shift());
  return fill(node, rest);
}

function svg(tag, attributes, ...children) {
  return fill(dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);
}

function section(title, ...content) {
  return h("section", h("h2", title), content);
}

// table aligns to the right the columns whose heading starts with ">".
function table(head, rows) {
  const cell = (tag, i, content) => h(head[i].startsWith(">") ? tag + ".number" : tag, content);
  return h(".scroll", h("table",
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

function showTip(event, ...content) {
  const tip = fill($("tip"), content);
  tip.hidden = false;
  const place = (at, size, room) => Math.max(4, at + 14 + size > room ? at - 14 - size : at + 14) + "px";
  tip.style.left = place(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = place(event.clientY, tip.offsetHeight, innerHeight);
}

function hideTip() {
  $("tip").hidden = true;
}

// fileURL always leads into the report's folder, whatever the path holds. Over HTTP
// it names the run, or a browser's cache could show an earlier run's frame for review.
const fileURL = (path) => "./" + path.split("/").map(encodeURIComponent).join("/") + (location.protocol === "file:" ? "" : "?" + report.run.id);

const share = (part, whole) => (100 * part) / (whole || 1) + "%";

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const figure = (v) => (Math.abs(v) >= 1000 ? wholeNumbers : fourDigits).format(v);
const withUnit = (v, unit, format = figure) => format(v) + (!unit ? "" : unit === "%" ? unit : " " + unit);
const count = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (rate) => Number((100 * rate).toPrecision(3)) + "%";
const instant = (seconds) => seconds.toFixed(3) + " s";

function duration(seconds) {
  if (seconds < 1) return Math.round(seconds * 1000) + " ms";
  if (seconds < 60) return Number(seconds.toFixed(1)) + " s";
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min` + (whole % 60 ? ` ${whole % 60} s` : "");
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

function size(bytes) {
  if (bytes < 1000) return bytes + " B";
  return bytes < 1e6 ? (bytes / 1e3).toFixed(1) + " kB" : (bytes / 1e6).toFixed(1) + " MB";
}

function times(virtual, real, wall) {
  const parts = [(virtual > 0 || !real) && `${duration(virtual)} virtual`, real > 0 && `${duration(real)} of real time`];
  return `${parts.filter(Boolean).join(" and ")} in ${duration(wall)}`;
}
