// A metric's spread over the seeds. Each of its figures leads to the seeds that gave it.

const columnOf = (m) => columns.findIndex((c) => c.name === m.name && c.unit === m.unit);
// spreadOf is the place of a test's metric among the sweep's, or -1.
const spreadOf = (m) => report.sweep?.metrics.findIndex((other) => other.name === m.name && sameCase(other, m)) ?? -1;
const toSeeds = (spread, changes) => to({ ...UNFILTERED, spread, sort: "", order: "", test: "", ...changes });

// valuesOf gives the rows that have one of the sweep's metrics, each with its value.
function valuesOf(m) {
  const column = columnOf(m);
  return (m.values ??= rows.filter((row) => row.values?.[column] !== undefined && countsIn(row, m)).sort((a, b) => a.at - b.at).map((row) => ({ row, value: row.values[column] })));
}

const binFormat = ({ bins }) => apart(bins.start, bins.start + bins.width);
const rangeText = (from, upTo, m) => (from === upTo ? "" : binFormat(m)(from) + " to ") + withUnit(upTo, m.unit, binFormat(m));

// histogram draws each bin as a share of m's seeds, up to the share that is tallest. A baseline's seeds are in another report.
function histogram(m, tallest, spread) {
  const { start, width, whole } = m.bins;
  const ranges = m.histogram.map(() => null);
  for (const { value } of spread < 0 ? [] : valuesOf(report.sweep.metrics[spread])) {
    const i = ranges.length === 1 ? 0 : Math.min(Math.trunc((value - start) / width), ranges.length - 1);
    ranges[i] = { from: Math.min(ranges[i]?.from ?? value, value), to: Math.max(ranges[i]?.to ?? value, value) };
  }
  return h(".bins", m.histogram.map((n, i) => {
    if (n === 0) return h("span");
    const [seeds, range] = [count(n, "seed"), " with " + rangeText(start + i * width, start + (i + 1) * width - (whole ? 1 : 0), m)];
    const bin = h(ranges[i] ? "a" : "span", ranges[i] ? toSeeds(spread, ranges[i]) : { role: "img" },
      h(n < 100 ? "b.short" : "b", figure(n)), h("i", { style: { "--share": n / m.count / tallest } }));
    return dress(bin, { "aria-label": seeds + range, onpointermove: (e) => showTip(bin, e, h("b", seeds), range), onpointerleave: () => hideTip(bin) });
  }));
}

// binAxis labels the middles of bins that each hold one number, and otherwise their edges.
function binAxis(m) {
  const [{ start, width, whole }, { length }] = [m.bins, m.histogram];
  const single = length === 1 && !width || (whole && width === 1);
  const ticks = Array.from({ length: single ? length : length + 1 }, (_, i) => ({ at: (single ? i + 0.5 : i) / length, label: binFormat(m)(start + i * width) }));
  const every = Math.ceil((ticks.length * (Math.max(...ticks.map((t) => t.label.length)) + 2)) / 40);
  return axis(ticks.filter((_, i) => i % every === 0));
}

// extreme shows the least or the most value, and leads to the first seed that gave it.
function extreme(value, show, spread, order) {
  const row = spread >= 0 && valuesOf(report.sweep.metrics[spread]).find((v) => v.value === value)?.row;
  return row ? h("a.extreme", toSeeds(spread, { order, test: row.index }), show(value), h("small", `seed ${row.seed}`)) : show(value);
}

// distribution shows a metric, and above it any baseline's, which has the same bins.
function distribution(now, before) {
  const runs = before ? [[before, -1, "before"], [now, spreadOf(now), "now"]] : [[now, spreadOf(now)]];
  const tallest = Math.max(...runs.map(([m]) => Math.max(...m.histogram) / m.count));
  const format = (key) => (before && before[key] !== now[key] && binFormat(now)(before[key]) === binFormat(now)(now[key]) ? apart(before[key], now[key]) : binFormat(now));
  return [
    h(".histogram", runs.map(([m, spread, label]) => h(label === "before" ? ".before" : "div", histogram(m, tallest, spread))), binAxis(now)),
    table([...(before ? [""] : []), ">mean", ">least", ">p95", ">most"], runs.map(([m, spread, label]) => [
      ...(label ? [h("span.nowrap", h("i.swatch." + label), label)] : []), format("mean")(m.mean),
      extreme(m.min, format("min"), spread, "least"), format("p95")(m.p95), extreme(m.max, format("max"), spread, ""),
    ])),
  ];
}

// metricCard may have a remark after its title.
function metricCard(m, before, remark) {
  return h(".card.metric", h(".title", h("b", m.name), h("span.muted", m.unit), steadiness(m), remark),
    h("p.muted", `${caseTitle(m)} · ${count(m.count, "seed")}`, before && before.count !== m.count && `, and ${figure(before.count)} before`), distribution(m, before));
}
