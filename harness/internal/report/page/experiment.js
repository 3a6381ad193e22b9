// What the results say together: bounds, tallies, heatmaps, plots against parameters, and tables of rows.

const paramText = (params = {}) => Object.entries(params).map(([name, value]) => `${name}=${value}`).join(", ");
const caseTitle = ({ test, params }) => (params ? `${test} [${paramText(params)}]` : test);
const sameCase = (a, b) => a.test === b.test && a.file === b.file && paramText(a.params) === paramText(b.params);
// A result counts in every case that agrees with the parameters which it read.
const countsIn = (row, c) => row.name === c.test && row.file === c.file && Object.entries(row.params ?? {}).every(([name, value]) => c.params?.[name] === value);
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith("?") ? "" : ".");
// shareText rounds a share as the other files do: a half goes up, and only all is 100%.
const shareText = (v) => percent(Math.abs(v) > 0.999 && Math.abs(v) < 1 ? 0.999 * Math.sign(v) : v * (1 + 1e-12));
const interval = (estimate, format) => estimate.interval?.map((v) => format(v)).join(" to ");

function boundSection({ bounds = [], unjudged, warnings = [] }) {
  const failed = bounds.filter((b) => b.status === "failed");
  const held = bounds.filter((b) => b.status !== "failed");
  const list = h(".failures");
  paged(list, failed, (b) => h(".card.finding.bad",
    h(".title", h("span.badge.bad", "failed"), h("b", b.claim)),
    h("p.muted", caseTitle(b), ` · ${b.file}:${b.line}`), h("p", b.found), b.repro && command("Repeat", b.repro)), 20);
  const heldTable = () => table(["", "bound", "found"], held.map((b) => [h("span.badge.good", "holds"), [h("b", b.claim), h(".muted", caseTitle(b))], b.found]));
  return [
    warnings.map((warning) => h("p.notice.warn", sentence(warning))),
    unjudged && h("p.notice", sentence(unjudged)),
    bounds.length > 0 && section("Bounds on the sweep", list,
      held.length > 4 ? numbers(`${count(held.length, "bound")} held`, heldTable) : held.length > 0 && heldTable()),
  ];
}

const chart = (path, alt) => path && h("a.chart", { href: fileURL(path) }, h("img", { src: fileURL(path), alt, loading: "lazy" }));

// numbers folds a table away, and draws it when it is first opened.
function numbers(title, draw) {
  const details = h("details", { ontoggle: () => details.childElementCount === 1 && details.append(draw()) }, h("summary", title));
  return details;
}

function cards(selector, items, render) {
  const parent = h(selector);
  paged(parent, items, render, 24);
  return parent;
}

function trendCard(t) {
  const show = t.metric ? figure : shareText;
  const hasBefore = t.points.some((p) => p.before);
  return h(".card.trend",
    h(".title", h("b", t.metric ?? "pass rate"), h("span.muted", t.unit), h("span.muted", t.test)),
    h(".charts", t.pictures.map((path) => chart(path, `Plot of ${t.metric ?? "the pass rate"}`))),
    numbers("The numbers", () => table(["parameters", ">seeds", t.metric ? ">mean" : ">rate", ">95% interval", ...(t.metric ? [">p95"] : []), ...(hasBefore ? [">baseline"] : [])],
      t.points.map((p) => [paramText(p.params), figure(p.count), show(p.value), interval(p, show), ...(t.metric ? [figure(p.p95)] : []), ...(hasBefore ? [p.before && show(p.before.value)] : [])]))));
}

function heatmapCard(m) {
  return h(".card.heatmap", h(".title", h("b", m.name), h("span.muted", `${count(m.points, "point")} · ${caseTitle(m)}`)), chart(m.picture, `Heatmap of ${m.name}`));
}

function tallyCard(t) {
  return h(".card.tally",
    h(".title", h("b", t.name), h(t.uneven ? "span.badge.warn" : "span.badge", t.verdict)),
    h("p.muted", caseTitle(t)),
    chart(t.picture, `Shares of ${t.name}`),
    table(["label", ">count", ">share", ">95% interval"], t.labels.map((l) => [l.label, figure(l.count), shareText(l.share.value), interval(l.share, shareText)])),
    t.unseen && h("p.muted", sentence(t.unseen)));
}

function rowsCard(t) {
  const numeric = (column) => t.preview.every((row) => /^(-?\d[\d.e+-]*)?$/.test(row[column]));
  return h(".card.rows",
    h(".title", h("a", { href: fileURL(t.file) }, h("b", t.file)), h("span.muted", count(t.rows, "row"), t.rows > t.preview.length && `, the first ${t.preview.length} shown`)),
    table(t.head.map((title, i) => (numeric(i) ? ">" : " ") + title), t.preview));
}

function printedSection({ lines, omitted, file, preview }) {
  return section("Printed", h("pre.box.printed", preview.join("\n")),
    h("p.muted", h("a", { href: fileURL(file) }, "printed.txt"), ` has ${count(lines, "line")}.`, omitted > 0 && ` Not kept: ${count(omitted, "line")} past a seed's limit.`));
}

function experimentSections({ trends, heatmaps, tallies, tables, printed }) {
  return [
    trends && section("Against the parameters", cards(trends.some((t) => t.pictures.length > 1) ? ".stacked" : ".plots", trends, trendCard)),
    heatmaps && section("Heatmaps", cards(report.baseline ? ".stacked" : ".plots", heatmaps, heatmapCard)),
    tallies && section("Tallies", cards(".plots", tallies, tallyCard)),
    tables && section("Tables", cards(".stacked", tables, rowsCard)),
    printed && printedSection(printed),
  ];
}
