// The page's frame: its head, and the address, which says what is listed and what is read.

const STATUSES = ["failed", "passed", "skipped"];
const TAG = /((?<=^|\s)#[\p{L}\p{N}_-]+)/u;
const GLYPHS = { failed: "✕", passed: "✓", skipped: "–" };

const rows = $("rows").textContent.split("\n").slice(0, -1).map((line, at) => ({ ...JSON.parse(line), at }))
  .sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
// A link holds a test's id. Its index, which is what the summary has, finds it too.
const rowByKey = new Map(rows.flatMap((row) => [[String(row.index), row], [row.id, row]]));
const runTitle = document.title;
const seeded = !!(report.sweep || report.hunt);
const summaryFirst = seeded || !!(report.baseline || report.run.selection.params);

let resultLines;
let drawn = {};
let typing = false; // the address is that of a search which is being typed

function resultOf(row) {
  resultLines ??= $("results").textContent.split("\n");
  return JSON.parse(resultLines[row.at]);
}

function state() {
  return { ...UNFILTERED, sort: "", order: "", test: "", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

// address is never empty, since that stands for the opening view.
function address(changes) {
  const next = { ...state(), ...changes };
  next.test = rowByKey.get(String(next.test))?.id ?? next.test;
  return "#" + (String(new URLSearchParams(Object.entries(next).filter(([, value]) => value !== ""))) || "all");
}

// to gives the attributes of a link. What it does not change stays as it is when the link is followed.
const to = (changes) => ({ href: address(changes), onclick: (e) => (e.currentTarget.href = address(changes)) });

// opening is what a reader sees first: the first failure, unless the summary says more.
function opening({ q, status, spread }) {
  const manyGoldens = new Set(report.review?.flatMap((g) => g.goldens.map((golden) => golden.index))).size > 1;
  const alone = listed.length === 1 && !report.experiment;
  if (listed.length && (q || status || spread || (!summaryFirst && !manyGoldens && (listed[0].status === "failed" || alone)))) return listed[0].id;
  return "summary";
}

function drawMain(test) {
  const row = rowByKey.get(test);
  hideTip();
  enterView(test);
  document.title = row ? `${GLYPHS[row.status]} ${visible(rowTitle(row))}${seeded ? ", seed " + row.seed : ""} · treadlab` : runTitle;
  fill($("main"), h("article",
    h("nav.back", h("a", to({ test: "" }), seeded ? "← All seeds" : "← All tests"), row && summaryFirst && h("a", to({ test: "summary" }), "Summary")),
    !row && test !== "summary" && h("p.notice.warn", "This report does not have the test that the link names."),
    row ? resultPage(row, resultOf(row)) : summaryPage()));
}

function draw() {
  const now = state();
  const changed = (key) => now[key] !== drawn[key];
  keepPlace();
  if ($("search").value !== now.q) $("search").value = now.q;
  if (["sort", "order", ...Object.keys(UNFILTERED)].some(changed)) drawList(now);
  // A narrow page shows either the list or what is being read.
  now.reading = now.test !== "" || (summaryFirst && location.hash === "");
  document.body.classList.toggle("reading", now.reading);
  now.test = rowByKey.get(now.test)?.id ?? (now.test || opening(now));
  if (changed("test")) drawMain(now.test);
  if (changed("test") || changed("reading")) $("main").scrollTop = view.top ?? 0;
  if (!narrow.matches) markCurrent(now.test, changed("test"));
  // PageDown scrolls what has the focus.
  if (document.activeElement === document.body || !document.activeElement.offsetParent) ($("main").offsetParent ? $("main") : $("list")).focus({ preventScroll: true });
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

function start() {
  const { summary, run } = report;
  setUpTheme();
  setUpRegions();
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
  addEventListener("scroll", hideTipIfMoved, true);
  addEventListener("pointerdown", () => hideTip(), true);
  addEventListener("pagehide", saveMemory);
  document.addEventListener("visibilitychange", saveMemory);
  draw();
}
