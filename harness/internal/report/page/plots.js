// The plots of the network.

function plots(series, clock) {
  const names = [...new Set(series.map((s) => s.name))];
  const hidden = new Set();
  const node = h("div");
  const render = () => [
    h(".legend", [...new Set(series.map((s) => s.peer))].map((peer) =>
      h("button", { type: "button", "data-key": "peer " + peer, "aria-pressed": !hidden.has(peer), onclick: () => toggle(peer) }, swatch(clock, peer), peer)),
      h("span.hint", zoomOut(clock))),
    h(".plots", names.map((name) => plot(series.find((s) => s.name === name), series.filter((s) => s.name === name && !hidden.has(s.peer)), clock))),
  ];
  function toggle(peer) {
    if (!hidden.delete(peer)) hidden.add(peer);
    refill(node, render());
  }
  return clock.follow(node, render);
}

const swatch = (clock, peer) => h("i.swatch", { style: { background: clock.color(peer) } });

// strokes cuts a line where its peer was down, or had nothing to measure for a while.
function strokes({ peer, points }, clock) {
  const down = clock.downSpans(peer);
  const gaps = points.slice(1).map(([at], i) => at - points[i][0]).sort((a, b) => a - b);
  const usual = gaps[gaps.length >> 1] ?? 1;
  const all = [];
  for (const point of points.filter(([at]) => !down.some((s) => s.from < at && at <= s.to))) {
    const last = all.at(-1)?.at(-1)[0];
    if (point[0] - last <= 6 * usual && !down.some((s) => s.from < point[0] && s.to > last)) all.at(-1).push(point);
    else all.push([point]);
  }
  // reading is what a tooltip says of a time.
  const reading = (at, unit) => {
    if (down.some((s) => s.from <= at && at <= s.to)) return "down";
    const near = all.find((stroke) => at >= stroke[0][0] - usual && at <= stroke.at(-1)[0] + usual);
    return near ? withUnit(near.reduce((a, b) => (Math.abs(b[0] - at) < Math.abs(a[0] - at) ? b : a))[1], unit) : "not measured";
  };
  // A stroke in view keeps the point on either side, since the view may be narrower than their gap.
  const inView = all.filter((stroke) => stroke[0][0] <= clock.to && stroke.at(-1)[0] >= clock.from)
    .map((stroke) => stroke.filter((_, i) => (stroke[i + 1] ?? stroke[i])[0] >= clock.from && (stroke[i - 1] ?? stroke[i])[0] <= clock.to));
  return { peer, inView, reading };
}

function plot({ name, unit }, series, clock) {
  const lines = series.map((s) => strokes(s, clock));
  const values = lines.flatMap((s) => s.inView.flat().map(([, v]) => v));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const step = roundStep(most - least || 1, 4);
  const [bottom, top] = [Math.floor(least / step), Math.max(Math.ceil(most / step), 1)];
  const y = (v) => 100 - (100 * (v / step - bottom)) / (top - bottom);
  const levels = Array.from({ length: top - bottom + 1 }, (_, i) => (bottom + i) * step);
  const drawing = svg("svg", { viewBox: "0 -1 100 102", preserveAspectRatio: "none", role: "img", "aria-label": `${name} over time` },
    levels.map((v) => svg("line", { class: "grid", x1: 0, x2: 100, y1: y(v), y2: y(v) })),
    clock.findings.map((m) => svg("line", { class: "found", x1: clock.x(m.at), x2: clock.x(m.at), y1: 0, y2: 100 })),
    lines.map((s) => s.inView.map((stroke) =>
      svg("polyline", { style: { stroke: clock.color(s.peer) }, points: [stroke[0], ...stroke].map(([at, v]) => `${clock.x(at).toFixed(2)},${y(v).toFixed(2)}`).join(" ") }))));
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return h(".card.plot",
    h(".title", h("b", name), h("span.muted", unit)),
    h(".levels", levels.map((v) => h("span", { style: { top: y(v) + "%" } }, compact.format(v)))),
    scrubbed(h(".area", drawing), `Plot of ${name}`, clock, (at) => lines.map((s) => h("div", swatch(clock, s.peer), `${s.peer}  ${s.reading(at, unit)}`))),
    timeAxis(clock, 5));
}
