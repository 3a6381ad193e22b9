// The plots of figures over time.

function plots(series, clock) {
  if (!series.length) return null;
  const names = [...new Set(series.map((s) => s.name))];
  const hidden = new Set(view["hidden " + names[0]]);
  const node = h("div");
  const render = () => [
    h(".legend", [...new Set(series.map((s) => s.peer))].map((peer) =>
      h("button", { type: "button", "data-key": "peer " + peer, "aria-pressed": !hidden.has(peer), onclick: () => toggle(peer) }, swatch(clock.color(peer)), peer)),
      series.some((s) => s.ranges) && h("span", "The others have their median, and a band from the least to the most. Outliers keep their own lines."),
      h("span.hint", zoomOut(clock))),
    h(".plots", names.flatMap((name) => byScale(series.filter((s) => s.name === name)))
      .map(({ whose, lines }) => plot(lines.find((s) => s.noisy) ?? lines[0], whose, lines.filter((s) => !hidden.has(s.peer)), clock))),
  ];
  function toggle(peer) {
    if (!hidden.delete(peer)) hidden.add(peer);
    view["hidden " + names[0]] = [...hidden];
    refill(node, render());
  }
  return clock.follow(node, render);
}

// byScale gives a plot of their own to lines that would flatten a crowd's band, as its server's do.
function byScale(lines) {
  const median = ({ points }) => points.map(([, v]) => v).sort((a, b) => a - b)[points.length >> 1];
  const crowd = lines.find((s) => s.ranges);
  const high = lines.filter((s) => crowd && median(crowd) > 0 && median(s) > 10 * median(crowd));
  return high.length ? [{ whose: high.map((s) => s.peer).join(", "), lines: high }, { whose: "the rest", lines: lines.filter((s) => !high.includes(s)) }] : [{ lines }];
}

// strokes cuts a line where a sample is missing, and in the phases in which its peer has nothing to measure.
function strokes({ peer, name, points: plain, ranges }, clock) {
  const points = ranges ? plain.map((point, i) => [...point, ...ranges[i]]) : plain;
  const idle = clock.spansOf(peer).filter((s) => s.to > s.from && (name === "rtt" ? ["down", "frozen", "lobby", "joining"] : ["down"]).includes(s.phase));
  // The last gap is left out, since the test's end may cut it short.
  const gaps = points.slice(1, Math.max(points.length - 1, 2)).map(([at], i) => at - points[i][0]).sort((a, b) => a - b);
  const usual = gaps[gaps.length >> 2] ?? 1;
  // The recorder thins a line of over 240 points, which leaves uneven gaps.
  const longest = Math.max(1.9 * usual, (6 * (points.at(-1)?.[0] - points[0]?.[0])) / 240);
  const all = [];
  for (const point of points.filter(([at]) => !idle.some((s) => s.from < at && at < s.to))) {
    const last = all.at(-1)?.at(-1)[0];
    if (point[0] - last < longest && !idle.some((s) => s.from < point[0] && s.to > last)) all.at(-1).push(point);
    else all.push([point]);
  }
  // reading is what a tooltip says of a time.
  const reading = (at, unit) => {
    const phase = idle.find((s) => s.from <= at && at <= s.to)?.phase;
    if (phase) return phase === "down" ? phase : `not measured (${phase})`;
    const near = all.find((stroke) => at >= stroke[0][0] - usual && at <= stroke.at(-1)[0] + usual / 2);
    if (!near) return "not measured";
    const [, value, least, most] = near.reduce((a, b) => (Math.abs(b[0] - at) < Math.abs(a[0] - at) ? b : a));
    return withUnit(value, unit) + (ranges ? ` (${figure(least)} to ${figure(most)})` : "");
  };
  // A stroke in view keeps the point on either side, since the view may be narrower than their gap.
  const inView = all.filter((stroke) => stroke[0][0] <= clock.to && stroke.at(-1)[0] >= clock.from)
    .map((stroke) => stroke.filter((_, i) => (stroke[i + 1] ?? stroke[i])[0] >= clock.from && (stroke[i - 1] ?? stroke[i])[0] <= clock.to));
  return { peer, inView, reading, isBand: !!ranges };
}

function plot(kind, whose, series, clock) {
  const { name, unit } = kind;
  const lines = series.map((s) => strokes(s, clock));
  const scale = scaleOf(lines.flatMap((s) => s.inView.flat().flatMap((point) => point.slice(1))));
  const path = (stroke, column) => stroke.map((point) => `${clock.x(point[0]).toFixed(2)},${scale.y(point[column]).toFixed(2)}`).join(" ");
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": `${name} over time` },
    gridLines(scale),
    lines.filter((s) => s.isBand).map((s) => s.inView.map((stroke) => svg("polygon", { points: `${path(stroke, 2)} ${path(stroke.toReversed(), 3)}` }))),
    clock.findings.filter((m) => clock.holds(m.at)).map((m) => svg("line", { class: "found", x1: clock.x(m.at), x2: clock.x(m.at), y1: 0, y2: 100 })),
    lines.toSorted((a, b) => b.isBand - a.isBand).map((s) => s.inView.map((stroke) =>
      svg("polyline", { class: stroke.length > 1 ? null : "lone", style: { stroke: clock.color(s.peer) }, points: path([stroke[0], ...stroke], 1) }))));
  const title = whose ? `${name}: ${whose}` : name;
  const area = scrubbed(h(".area", drawing), { label: `Plot of ${title}`, marks: clock.findings, toLog: true }, clock,
    (at) => lines.map((s) => h("div", swatch(clock.color(s.peer)), `${s.peer}  ${s.reading(at, unit)}`)));
  return h(".card.plot", h(".title", h("b", title), h("span.muted", unit), steadiness(kind)), axes(scale.ticks, area, timeAxis(clock, 5)));
}
