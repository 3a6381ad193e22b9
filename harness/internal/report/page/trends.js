// A figure against the parameters. One runs along the plots, a second gives their lines, and
// each combination of the others has a plot of its own. All of a figure's plots share one scale.

function trendCard(t) {
  const key = JSON.stringify([t.file, t.test, t.metric, t.unit]);
  const names = report.run.selection.params.map((p) => p.name).filter((name) => Object.hasOwn(report.ticks, name) && t.points.some((p) => Object.hasOwn(p.params ?? {}, name)));
  const estimates = t.points.flatMap((p) => (p.before ? [p, p.before] : [p]));
  const values = estimates.map((e) => e.value);
  const show = t.metric ? apart(Math.min(...values), Math.max(...values)) : shareText;
  const scale = t.metric ? scaleOf(estimates.flatMap((e) => [e.value, ...(e.interval ?? [])])) : scaleOf([1], shareText);
  const hasBefore = estimates.length > t.points.length;
  const body = h("div");
  function draw(along) {
    view["along " + key] = along;
    const [lined, ...others] = names.filter((name) => name !== along);
    const panels = others.reduce((all, name) => all.flatMap((fixed) => report.ticks[name].map(({ label }) => ({ ...fixed, [name]: label }))), [{}])
      .flatMap((fixed) => chunks(lined ? report.ticks[lined].map(({ label }) => ({ [lined]: label })) : [{}], HUES.length).map((lines) => ({ fixed, lines })));
    refill(body,
      names.length > 1 && h(".legend", "against", names.map((name) => h("button.choice", { type: "button", "data-key": name, "aria-pressed": name === along, onclick: () => draw(name) }, name))),
      cards(".panels", key, panels, (panel) => trendPlot(t, along, panel, scale, show)),
      h("p.muted.key", estimates.some((e) => e.interval) && "The upright lines are 95% intervals.", hasBefore && " The dashed lines are the baseline."));
  }
  if (!t.metric && values.every((v) => v === 1)) fill(body, h("p", `Every seed passed, under each of ${count(t.points.length, "set")} of parameters.`));
  else if (names.length > 0) draw(view["along " + key] ?? names[0]);
  return h(names.length > 2 ? ".card.trend.wide" : ".card.trend",
    h(".title", h("b", t.metric ?? "pass rate"), h("span.muted", t.unit), steadiness(t), h("span.muted", t.test)),
    body, fold(key, "The numbers", () => trendTable(t, show, hasBefore)));
}

const chunks = (list, size) => Array.from({ length: Math.ceil(list.length / size) }, (_, i) => list.slice(i * size, (i + 1) * size));

// placed gives each value of a parameter its place across a plot, and its label a width. They are spaced by their size if the labels fit.
function placed(ticks) {
  const [first, span] = [ticks[0].at, ticks.at(-1).at - ticks[0].at];
  const nearest = Math.min(...ticks.slice(1).map((t, i) => (t.at - ticks[i].at) / span));
  const letters = Math.max(...ticks.map((t) => t.label.length));
  const width = nearest / (1 + nearest);
  if (40 * width >= letters + 1) return ticks.map(({ at, label }) => ({ label, width, at: width / 2 + ((1 - width) * (at - first)) / span }));
  const every = Math.ceil((ticks.length * Math.min(letters + 1, 7)) / 40);
  return ticks.map(({ label }, i) => ({ label, width: i % every === 0 ? every / ticks.length : 0, at: (i + 0.5) / ticks.length }));
}

function trendPlot(t, along, { fixed, lines }, scale, show) {
  const ticks = placed(report.ticks[along]);
  // A point that lacks a parameter stands for each value of it.
  const pointAt = (wanted) => t.points.find((p) => Object.entries(wanted).every(([name, value]) => (p.params?.[name] ?? value) === value));
  const series = lines.map((line, i) => ({ label: paramText(line), color: lineColor(i), points: ticks.map(({ label }) => pointAt({ ...fixed, ...line, [along]: label })) }));
  const [x, y] = [(i) => share(ticks[i].at, 1), (v) => scale.y(v) + "%"];
  const stroke = (estimates, name) => svg("g", { class: name }, estimates.map((e, i) => e && [
    estimates[i - 1] && svg("line", { class: "link", x1: x(i - 1), y1: y(estimates[i - 1].value), x2: x(i), y2: y(e.value) }),
    e.interval && svg("line", { x1: x(i), x2: x(i), y1: y(e.interval[0]), y2: y(e.interval[1]) }),
    svg("circle", { cx: x(i), cy: y(e.value), r: 3 }),
  ]));
  const tell = (event) => {
    const box = area.getBoundingClientRect();
    const distance = (i) => Math.abs(box.left + ticks[i].at * box.width - event.clientX);
    const i = ticks.reduce((best, _, n) => (distance(n) < distance(best) ? n : best), 0);
    showTip(area, event, h("b", paramText({ ...fixed, [along]: ticks[i].label })), series.map(({ label, color, points: { [i]: p } }) => p &&
      h("div", swatch(color), label && label + "  ", h("b", withUnit(p.value, t.unit, show)), p.interval && h("span.muted", `  ${interval(p, show)}`), p.before && `  was ${show(p.before.value)}`)));
  };
  const area = h(".area", { onpointermove: tell, onpointerup: tell, onpointerleave: (e) => e.pointerType === "mouse" && hideTip(area) },
    svg("svg", { role: "img", "aria-label": `${t.metric ?? "pass rate"} against ${along}` }, gridLines(scale),
      // Lines stand a little apart, or one's interval would hide another's.
      series.map(({ color, points }, i) => svg("g", { style: { color }, transform: `translate(${4 * (i - (series.length - 1) / 2)})` }, stroke(points.map((p) => p?.before), "before"), stroke(points, "now")))));
  return h("figure.panel",
    h("figcaption", h("b", paramText(fixed))),
    axes(scale.ticks, area,
      h(".values", ticks.map(({ at, width, label }) => width > 0 && h("span", { style: { "margin-left": share(at - width / 2, 1), width: share(width, 1) } }, label))),
      h(".along", along)),
    series[0].label && h(".legend", series.map(({ label, color }) => h("span", swatch(color), label))));
}

function trendTable(t, show, hasBefore) {
  return table(["parameters", ">seeds", t.metric ? ">mean" : ">rate", ">95% interval", ...(hasBefore ? [">baseline"] : []), ...(t.metric ? [">p95"] : []), ...(t.metric && report.sweep ? [">least", ">most"] : [])],
    t.points.map((p) => {
      const spread = t.metric ? spreadOf({ ...t, name: t.metric, params: p.params }) : -1;
      const m = report.sweep?.metrics[spread];
      const both = p.before && show(p.value) === show(p.before.value) ? (t.metric ? apart : sharesApart)(p.value, p.before.value) : show;
      return [
        h("a", m ? toSeeds(spread) : to({ ...UNFILTERED, q: phrase(caseTitle({ ...t, params: p.params })), test: "" }), paramText(p.params) || "any"),
        figure(p.count), both(p.value), interval(p, show), ...(hasBefore ? [p.before && both(p.before.value)] : []), ...(t.metric ? [show(p.p95)] : []),
        ...(m ? [extreme(m.min, show, spread, "least"), extreme(m.max, show, spread, "")] : []),
      ];
    }));
}
