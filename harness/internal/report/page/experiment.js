// What the results say together: bounds, tallies, heatmaps and tables of rows.

const paramText = (params) => Object.entries(params ?? {}).map(([name, value]) => `${name}=${value}`).join(", ");
const caseTitle = ({ test, params }) => (params ? `${test} [${paramText(params)}]` : test);
const sameCase = (a, b) => a.test === b.test && a.file === b.file && paramText(a.params) === paramText(b.params);
// A result counts in every case that agrees with the parameters which it read.
const countsIn = (row, c) => row.name === c.test && row.file === c.file && (!row.params || Object.keys(row.params).every((name) => c.params?.[name] === row.params[name]));

function boundList(bounds) {
  const held = bounds.filter((b) => b.status !== "failed");
  const heldTable = () => table(["", "bound", "found"], held.map((b) => [h("span.badge.good", "holds"), [h("b", b.claim), h(".muted", caseTitle(b))], b.found]));
  return [
    cards(".failures", "bounds", bounds.filter((b) => b.status === "failed"), (b) => h(".card.finding.bad",
      h(".title", h("span.badge.bad", "failed"), h("b", b.claim)),
      h("p.muted", caseTitle(b), ` · ${b.file}:${b.line}`), h("p", b.found), b.repro && command("Repeat", b.repro))),
    held.length > 4 ? fold("bounds", `${count(held.length, "bound")} held`, heldTable) : held.length > 0 && heldTable(),
  ];
}

// heatmapCard cuts the bare panels out of the heatmap's picture.
function heatmapCard(m) {
  const layout = report.layouts[m.picture];
  const panel = ({ caption, left, top }) => h("figure", h("figcaption", caption), axes(layout.y,
    h("a", { href: fileURL(m.picture), title: "Open this heatmap" },
      svg("svg", { viewBox: `${left} ${top} ${layout.width} ${layout.height}`, role: "img", "aria-label": `Heatmap of ${m.name}` }, svg("image", { href: fileURL(m.picture) }))),
    axis(layout.x)));
  return h(layout?.panels.length > 1 ? ".card.heatmap.wide" : ".card.heatmap",
    h(".title", h("b", m.name), h("span.muted", caseTitle(m))),
    !layout ? h("p.muted", `${count(m.points, "point")}, not drawn`) : [
      h(".fields", layout.panels.map(panel)),
      h(".ramp", h("i", { style: { background: `linear-gradient(to right, ${layout.colours})` } }), axis(layout.levels), h("p.muted.key", layout.key)),
    ]);
}

// tallyCard has the scale of all the test's tallies of that name.
function tallyCard(t) {
  const ends = report.experiment.tallies.filter((other) => other.name === t.name && other.test === t.test && other.file === t.file)
    .flatMap((other) => other.labels).flatMap((l) => [l.share, l.before]).map((e) => e?.interval?.[1] ?? e?.value ?? 0);
  const most = ends.reduce((a, b) => Math.max(a, b), 0);
  const hasBefore = t.labels.some((l) => l.before);
  const moved = (l) => report.baseline?.shares?.some((s) => s.beyond_chance && s.name === t.name && s.label === l.label && sameCase(s, t));
  const line = (l) => {
    const show = l.before ? sharesApart(l.before.value, l.share.value) : shareText;
    return [
      [h("span", l.label), h(".bars", { style: { "--even": share(1 / t.labels.length, most) } }, l.before && meter(l.before.value, most, ".before", l.before.interval), meter(l.share.value, most, ".now", l.share.interval))],
      figure(l.count),
      ...(hasBefore ? [l.before && show(l.before.value)] : []),
      [h(moved(l) ? "b.badge.warn" : "b", show(l.share.value)), h("small", interval(l.share, shareText))],
    ];
  };
  return h(".card.tally",
    h(".title", h("b", t.name), h(t.uneven ? "span.badge.warn" : "span.badge", t.verdict)),
    h("p.muted", caseTitle(t)),
    table(["label", ">count", ...(hasBefore ? [">baseline"] : []), ">share"], t.labels.map(line)),
    h("p.muted.key", hasBefore && "The grey bars are the baseline. ", t.seeds > 1 && "The ranges are 95% intervals. ", "The dotted line is an even share. ", t.unseen && sentence(t.unseen)));
}

function rowsCard(t) {
  const numeric = (column) => t.preview.every((row) => /^(-?\d[\d.e+-]*)?$/.test(row[column]));
  // The file's first apostrophe only keeps a spreadsheet from running the text.
  const text = (cell) => cell.replace(/^'/, "");
  return h(".card.rows",
    h(".title", h("a", { href: fileURL(t.file), download: t.file }, h("b", t.file)), h("span.muted", count(t.rows, "row"), t.rows > t.preview.length && `, the first ${t.preview.length} shown`)),
    table(t.head.map((title, i) => (numeric(i) ? ">" : " ") + text(title)), t.preview.map((row) => row.map(text))));
}

function printedLines({ lines, omitted, file, preview }) {
  return [h("pre.box.printed", preview.join("\n")),
    h("p.muted", h("a", { href: fileURL(file) }, "printed.txt"), ` has ${count(lines, "line")}.`, omitted > 0 && ` Not kept: ${count(omitted, "line")} past a seed's limit.`)];
}
