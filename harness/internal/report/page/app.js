// The page's frame: the filters, the list of tests, and the address, which holds all its state.

const STATUSES = ["failed", "passed", "skipped"];
const TAG = /((?<=^|\s)#[\p{L}\p{N}_-]+)/u;
const GLYPHS = { failed: "✕", passed: "✓", skipped: "–" };

const report = JSON.parse($("head").textContent);
const rows = $("rows").textContent.split("\n").slice(0, -1).map((line, at) => ({ ...JSON.parse(line), at }))
  .sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
// A link holds a test's id. Its index, which is what the summary has, finds it too.
const rowByKey = new Map(rows.flatMap((row) => [[String(row.index), row], [row.id, row]]));
const runTitle = document.title;
const narrow = matchMedia("(max-width: 860px)");

let resultLines;
let listed = [];
let firstListed, showListUpTo;
let drawn = {};
let typing = false; // the address is that of a search which is being typed

function resultOf(row) {
  resultLines ??= $("results").textContent.split("\n");
  return JSON.parse(resultLines[row.at]);
}

function state() {
  return { q: "", status: "", test: "", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

function address(changes) {
  const next = { ...state(), ...changes };
  next.test = rowByKey.get(String(next.test))?.id ?? next.test;
  return "#" + new URLSearchParams(Object.entries(next).filter(([, value]) => value !== ""));
}

// matcher wants every word, or "quoted phrase", and none that starts with a minus.
function matcher(query) {
  const terms = [...query.toLowerCase().matchAll(/(-?)(?:"([^"]+)"|(\S+))/g)].map(([, not, phrase, word]) => ({ not: not !== "", text: phrase ?? word }));
  return (row) => {
    row.text ??= [rowTitle(row), `${row.file}:${row.line}`, row.error, row.cause, row.kinds?.join(" ")].join("\n").toLowerCase();
    const has = (text) => {
      if (/^seed:\d+$/.test(text)) return text === "seed:" + row.seed;
      return text.match(TAG)?.[0] === text ? row.name.toLowerCase().split(TAG).includes(text) : row.text.includes(text);
    };
    return terms.every(({ not, text }) => not !== has(text));
  };
}

const rowTitle = (row) => caseTitle({ test: row.name, params: row.params });
const glyph = (status) => h(`span.glyph.${status}`, { role: "img", "aria-label": status }, GLYPHS[status]);

function listRow(row) {
  return h(`a.row.${row.status}`, { href: address({ test: row.index }), "data-test": row.id, tabindex: -1 },
    glyph(row.status),
    h("span.name", row.name),
    h("span.time", row.status !== "skipped" && duration(row.wall)),
    h("span.where", row.params && h("b", `${paramText(row.params)} · `), report.sweep && h("b", `seed ${row.seed} · `), `${row.file}:${row.line}`),
    row.error && h("span.why", row.error.split("\n")[0]));
}

function drawList({ q, status }) {
  const found = rows.filter(matcher(q));
  listed = found.filter((row) => !status || row.status === status);
  refill($("statuses"), ["", ...STATUSES].map((s) => {
    const n = found.filter((row) => !s || row.status === s).length;
    return h(`a.${s || "all"}`, { href: address({ status: s, test: "" }), "aria-current": s === status, "data-count": n, "data-key": s || "all" }, s || "all", h("b", figure(n)));
  }));
  listFrom(0);
}

// listFrom leaves out the rows before first, so that a jump to a late one draws few.
function listFrom(first) {
  fill($("list"),
    h("a.row.summary", { href: address({ test: "summary" }), "data-test": "summary", tabindex: 0 }, h("span.glyph", "≡"), h("span.name", report.sweep ? "Sweep summary" : "Run summary")),
    first > 0 && h("button.more.earlier", { type: "button", onclick: () => listFrom(Math.max(first - 100, 0)) }, `Show earlier (${figure(first)} above)`),
    !listed.length && h("p.empty", rows.length ? "No test matches." : "No test ran."));
  firstListed = first;
  showListUpTo = paged($("list"), listed.slice(first), listRow);
  $("list").scrollTop = 0;
}

// opening is what a reader sees first: the first failure, unless the summary says more.
function opening({ q, status }) {
  const manyGoldens = new Set(report.review?.flatMap((g) => g.goldens.map((golden) => golden.index))).size > 1;
  const alone = listed.length === 1 && !report.experiment;
  if (listed.length && (q || status || (!report.sweep && !report.baseline && !report.run.selection.params && !manyGoldens && (listed[0].status === "failed" || alone)))) {
    return listed[0].id;
  }
  return "summary";
}

function drawMain(test) {
  const row = rowByKey.get(test);
  hideTip();
  document.title = row ? `${GLYPHS[row.status]} ${visible(rowTitle(row))}${report.sweep ? ", seed " + row.seed : ""} · treadlab` : runTitle;
  refill($("main"), h("article",
    h("a.back", { href: "#", "data-key": "back", onclick: (e) => (e.currentTarget.href = address({ test: "" })) }, "← All tests"),
    !row && test !== "summary" && h("p.notice.warn", "This report does not have the test that the link names."),
    row ? resultPage(row, resultOf(row)) : summaryPage()));
  $("main").scrollTop = 0;
}

function markCurrent(test) {
  const at = listed.indexOf(rowByKey.get(test));
  if (at >= 0 && (at < firstListed || at > firstListed + $("list").childElementCount + 100)) listFrom(Math.max(at - 20, 0));
  showListUpTo(at - firstListed + 1);
  $("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const link = $("list").querySelector(`[data-test="${CSS.escape(test)}"]`);
  link?.setAttribute("aria-current", "page");
  if (link) rove(link);
  link?.scrollIntoView({ block: "nearest" });
}

// rove makes one row the list's only tab stop. The arrow keys reach the others.
function rove(link) {
  const focused = document.activeElement.matches("#list .row");
  $("list").querySelector('.row[tabindex="0"]').tabIndex = -1;
  link.tabIndex = 0;
  if (focused) link.focus();
}

function onListKey(event) {
  const links = [...$("list").querySelectorAll(".row")];
  const next = links[links.indexOf(event.target) + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  rove(next);
}

function draw() {
  const now = state();
  if ($("search").value !== now.q) $("search").value = now.q;
  if (now.q !== drawn.q || now.status !== drawn.status) drawList(now);
  document.body.classList.toggle("reading", now.test !== "");
  now.test = rowByKey.get(now.test)?.id ?? (now.test || opening(now));
  if (now.test !== drawn.test) drawMain(now.test);
  if (!narrow.matches) markCurrent(now.test);
  drawn = now;
  // A button that was really disabled would drop the focus.
  $("previous").ariaDisabled = !neighbour(-1);
  $("next").ariaDisabled = !neighbour(1);
}

const neighbour = (step) => listed[listed.indexOf(rowByKey.get(drawn.test)) + step];

function stepBy(step) {
  if (neighbour(step)) location.hash = address({ test: neighbour(step).index });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    $("search").focus();
  } else if (step) {
    stepBy(step);
  }
}

function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (root.dataset.theme = system.matches ? "dark" : "light");
  follow();
  system.addEventListener("change", follow);
  $("theme").addEventListener("click", () => (root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark"));
}

function start() {
  const { summary, run } = report;
  setUpTheme();
  fill($("times"), summary.failed_bounds > 0 && h("span.badge.bad", `${count(summary.failed_bounds, "bound")} failed`), run.interrupted && h("span.badge.warn", "interrupted"), ` ${times(summary.virtual_seconds, summary.real_seconds, summary.wall_seconds)}`);
  fill($("tally"), STATUSES.map((s) => summary[s] > 0 && h(`span.${s}`, { style: { "flex-grow": summary[s] } })));
  $("search").addEventListener("input", (event) => {
    history[typing ? "replaceState" : "pushState"](null, "", address({ q: event.target.value, test: "" }));
    typing = true;
    draw();
  });
  $("previous").addEventListener("click", () => stepBy(-1));
  $("next").addEventListener("click", () => stepBy(1));
  $("list").addEventListener("keydown", onListKey);
  addEventListener("hashchange", () => {
    typing = false;
    draw();
  });
  addEventListener("keydown", onKey);
  addEventListener("scroll", hideTip, true);
  draw();
}
