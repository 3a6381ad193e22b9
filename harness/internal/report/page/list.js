// The list of results: its filters, its order and its keys.

const columns = report.columns ?? [];
const columnTitle = ({ name, unit }) => (unit ? `${name} (${unit})` : name);
// UNFILTERED is the changes to the address that bring back every row.
const UNFILTERED = { q: "", status: "", spread: "", from: "", to: "" };

let listed = [];
let firstListed, showListUpTo;
// valueText gives a row's value of the metric that the list is sorted by. It is null if there is none.
let valueText;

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
    valueText ? h("b.value", valueText(row)) : h("span.time", row.status !== "skipped" && duration(row.wall)),
    h("span.where", seeded && h("b", `seed ${row.seed} · `), row.params && h("b", `${paramText(row.params)} · `), `${row.file}:${row.line}`),
    row.error && h("span.why", row.error.split("\n")[0]));
}

// drawList takes the address. Its spread is a metric of one test, and from and to bound the values of that.
function drawList({ q, status, sort, order, spread, from, to: upTo }) {
  const metric = report.sweep?.metrics[spread];
  const [least, most] = [from === "" ? -Infinity : Number(from), upTo === "" ? Infinity : Number(upTo)];
  const found = (metric ? valuesOf(metric).filter(({ value }) => value >= least && value <= most).map(({ row }) => row) : rows).filter(matcher(q));
  const column = sort === "" && metric ? columnOf(metric) : columns.findIndex((c) => columnTitle(c) === sort);
  listed = found.filter((row) => !status || row.status === status);
  valueText = null;
  if (column >= 0) sortBy(column, order === "least" ? 1 : -1);
  refill($("statuses"), ["", ...STATUSES].map((s) => {
    const n = found.filter((row) => !s || row.status === s).length;
    return h(`a.${s || "all"}`, { href: address({ status: s, test: "" }), "aria-current": s === status, "data-count": n, "data-key": s || "all" }, s || "all", h("b", figure(n)));
  }));
  const go = (changes) => (location.hash = address(changes));
  refill($("order"), columns.length > 0 && [
    h("select", { "aria-label": "Show a metric, and sort by it", "data-key": "sort", onchange: (e) => go({ sort: e.target.selectedIndex ? columnTitle(columns[e.target.selectedIndex - 1]) : metric ? "none" : "" }) },
      h("option", column < 0 ? "Sort by a metric…" : "Failures first"), columns.map((c, i) => h("option", { selected: i === column ? "" : null }, columnTitle(c)))),
    column >= 0 && h("button", { type: "button", "data-key": "order", title: "Reverse the order", onclick: () => go({ order: order === "least" ? "" : "least" }) }, order === "least" ? "least first" : "most first"),
    metric && h("p.chip",
      h("span", h("b", metric.name, from !== "" && upTo !== "" && " " + rangeText(least, most, metric)), " · " + caseTitle(metric)),
      h("button", { type: "button", "data-key": "spread", "aria-label": "Show the other seeds too", onclick: () => go({ spread: "", from: "", to: "", sort: column < 0 ? "" : columnTitle(columns[column]) }) }, "✕")),
  ]);
  listFrom(0);
}

// sortBy puts last the rows that lack the metric.
function sortBy(column, sign) {
  const value = (row) => row.values?.[column];
  const having = listed.filter((row) => value(row) !== undefined).sort((a, b) => sign * (value(a) - value(b)) || a.at - b.at);
  const show = having.length ? apart(value(having[0]), value(having.at(-1))) : figure;
  listed = having.concat(listed.filter((row) => value(row) === undefined));
  valueText = (row) => (value(row) === undefined ? "–" : withUnit(value(row), columns[column].unit, show));
}

// listFrom leaves out the rows before first, so that a jump to a late one draws few.
function listFrom(first) {
  fill($("list"),
    h("a.row.summary", { href: address({ test: "summary" }), "data-test": "summary", tabindex: 0 }, h("span.glyph", "≡"), h("span.name", report.hunt ? "Hunt summary" : report.sweep ? "Sweep summary" : "Run summary")),
    first > 0 && h("button.more.earlier", { type: "button", onclick: () => listFrom(Math.max(first - 100, 0)) }, `Show earlier (${figure(first)} above)`),
    !listed.length && h("p.empty", rows.length ? "No test matches." : "No test ran."));
  firstListed = first;
  showListUpTo = paged($("list"), listed.slice(first), listRow);
  $("list").scrollTop = 0;
}

// markCurrent goes to the test's row if it is asked to reveal it.
function markCurrent(test, reveal) {
  const at = listed.indexOf(rowByKey.get(test));
  if (reveal && at >= 0 && (at < firstListed || at > firstListed + $("list").childElementCount + 100)) listFrom(Math.max(at - 20, 0));
  if (reveal) showListUpTo(at - firstListed + 1);
  $("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const link = $("list").querySelector(`[data-test="${CSS.escape(test)}"]`);
  link?.setAttribute("aria-current", "page");
  if (link) rove(link);
  if (reveal) link?.scrollIntoView({ block: "nearest" });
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
