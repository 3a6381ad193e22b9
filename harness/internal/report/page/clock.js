// The timeline and the plots. They share one stretch of virtual time with the log.

const PHASES = ["lobby", "joining", "playing", "hosting", "frozen", "over", "down"];
const MARKS = ["input", "fault", "game", "finding"];
// markClass draws every kind of a game's own in one way.
const markClass = (kind) => (MARKS.includes(kind) ? kind : "game");
const PEER_HUES = [215, 28, 150, 325, 265, 185, 55, 0];

function clockSections(result) {
  const { timeline = [], series = [], logs = [], tables = [] } = result;
  const peers = [...new Set([...timeline, ...series, ...logs].map((item) => item.peer))];
  const end = Math.max(result.virtual_seconds, logs.at(-1)?.at ?? 0, ...series.map((s) => s.points.at(-1)?.[0] ?? 0), ...timeline.map((l) => l.spans?.at(-1).to ?? 0)) || 1;
  const clock = {
    from: 0, to: end, zoomed: false, listeners: [], onPick: () => {},
    findings: timeline.flatMap((lane) => lane.marks ?? []).filter((m) => m.kind === "finding").slice(0, 20),
    x: (at) => (100 * (at - clock.from)) / (clock.to - clock.from),
    holds: (at) => at >= clock.from && at <= clock.to,
    color(peer) {
      const i = peers.indexOf(peer);
      return `hsl(${PEER_HUES[i % PEER_HUES.length] + 14 * Math.floor(i / PEER_HUES.length)} ${i < PEER_HUES.length ? 72 : 38}% var(--peer-lightness))`;
    },
    zoom(from = 0, to = end) {
      Object.assign(clock, { from, to, zoomed: from > 0 || to < end });
      for (const listener of clock.listeners) listener();
    },
    // follow keeps a node filled with what render gives for the stretch in view.
    follow(node, render) {
      clock.listeners.push(() => fill(node, render()));
      return fill(node, render());
    },
  };
  return [
    ["Timeline", timeline.length > 0 && clock.follow(h(".card.timeline"), () => lanes(timeline, clock))],
    ["Network", series.length > 0 && plots(series, clock)],
    ...tables.map((t) => [t.title, gameTable(t)]),
    ["Logs", logs.length > 0 && logView(logs, clock)],
  ];
}

// roundStep is the 1, 2 or 5 times a power of ten that cuts span into about n steps.
function roundStep(span, n) {
  const power = 10 ** Math.floor(Math.log10(span / n));
  return power * [1, 2, 5, 10].find((m) => m * power >= span / n);
}

function timeAxis(clock, n) {
  const step = roundStep(clock.to - clock.from, n);
  const labels = [];
  for (let i = Math.ceil(clock.from / step); i * step <= clock.to; i++) {
    labels.push(h("span", { style: { left: clock.x(i * step) + "%" } }, `${Number((i * step).toFixed(4))} s`));
  }
  return h(".axis", labels);
}

// scrubbed lets the pointer read a track, drag a stretch to zoom to, and click a moment.
function scrubbed(track, clock, describe) {
  const cursor = h(".cursor");
  let anchor = null;
  const timeAt = (event) => {
    const box = track.getBoundingClientRect();
    return clock.from + Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1) * (clock.to - clock.from);
  };
  const leave = () => {
    anchor = null;
    cursor.remove();
    hideTip();
  };
  return dress(track, {
    onpointerdown(event) {
      anchor = timeAt(event);
      track.setPointerCapture(event.pointerId);
    },
    onpointermove(event) {
      const at = timeAt(event);
      const [left, right] = [at, anchor ?? at].map(clock.x).sort((a, b) => a - b);
      track.append(dress(cursor, { style: { left: left + "%", width: right - left + "%" } }));
      showTip(event, h("b", instant(at)), describe(at, (clock.to - clock.from) / track.clientWidth));
    },
    onpointerup(event) {
      const [from, to] = [anchor ?? timeAt(event), timeAt(event)].sort((a, b) => a - b);
      leave();
      if (clock.x(to) - clock.x(from) > 1.5 && to - from > 0.005) clock.zoom(from, to);
      else if (event.pointerType === "mouse") clock.onPick(to);
      else showTip(event, h("b", instant(to)), describe(to, (clock.to - clock.from) / track.clientWidth));
    },
    onpointerleave: (event) => event.pointerType === "mouse" && leave(),
    onpointercancel: leave,
  });
}

function zoomOut(clock) {
  return clock.zoomed && h("button", { type: "button", onclick: () => clock.zoom() }, "Show all the time");
}

const known = (names, name) => (names.includes(name) ? "." + name : "");

function lanes(timeline, clock) {
  const phases = new Set(timeline.flatMap((lane) => lane.spans ?? []).map((s) => s.phase));
  const kinds = new Set(timeline.flatMap((lane) => lane.marks ?? []).map((m) => m.kind));
  return [
    h(".lanes", timeline.map((lane) => [h("span.peer", { title: lane.peer }, lane.peer), laneTrack(lane, clock)]), h("span"), timeAxis(clock, narrow.matches ? 4 : 10)),
    h(".legend",
      [...phases].map((phase) => h("span", h("i.span" + known(PHASES, phase)), phase)),
      [...kinds].sort().map((kind) => h("span", h("i.mark." + markClass(kind)), kind)),
      h("span.hint", zoomOut(clock) || "Drag to zoom; click to find that moment in the log")),
  ];
}

function laneTrack({ spans = [], marks = [] }, clock) {
  const bars = spans.filter((s) => s.to > clock.from && s.from < clock.to).map((s) => {
    const [left, right] = [Math.max(clock.x(s.from), 0), Math.min(clock.x(s.to), 100)];
    return h("i.span" + known(PHASES, s.phase), { style: { left: left + "%", width: right - left + "%" } });
  });
  const dots = marks.filter((m) => clock.holds(m.at)).map((m) => h("i.mark." + markClass(m.kind), { style: { left: clock.x(m.at) + "%" } }));
  return scrubbed(h(".track", bars, dots), clock, (at, secondsPerPixel) => {
    const near = marks.filter((m) => Math.abs(m.at - at) < 7 * secondsPerPixel).sort((a, b) => MARKS.indexOf(markClass(b.kind)) - MARKS.indexOf(markClass(a.kind)));
    return [
      " " + (spans.find((s) => s.from <= at && at <= s.to)?.phase ?? ""),
      near.slice(0, 8).map((m) => h("div", h("i.mark." + markClass(m.kind)), `${instant(m.at)}  ${m.text}`)),
      near.length > 8 && h(".muted", `and ${near.length - 8} more`),
    ];
  });
}

function plots(series, clock) {
  const names = [...new Set(series.map((s) => s.name))];
  const hidden = new Set();
  const node = h("div");
  const render = () => [
    h(".legend", [...new Set(series.map((s) => s.peer))].map((peer) =>
      h("button", { type: "button", "aria-pressed": !hidden.has(peer), onclick: () => toggle(peer) }, swatch(clock, peer), peer)),
      h("span.hint", zoomOut(clock))),
    h(".plots", names.map((name) => plot(series.find((s) => s.name === name), series.filter((s) => s.name === name && !hidden.has(s.peer)), clock))),
  ];
  function toggle(peer) {
    if (!hidden.delete(peer)) hidden.add(peer);
    fill(node, render());
  }
  return clock.follow(node, render);
}

const swatch = (clock, peer) => h("i.swatch", { style: { background: clock.color(peer) } });

function plot({ name, unit }, lines, clock) {
  const values = lines.flatMap((s) => s.points.filter(([at]) => clock.holds(at)).map(([, v]) => v));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const step = roundStep(most - least || 1, 4);
  const [bottom, top] = [Math.floor(least / step), Math.max(Math.ceil(most / step), 1)];
  const y = (v) => 100 - (100 * (v / step - bottom)) / (top - bottom);
  const levels = Array.from({ length: top - bottom + 1 }, (_, i) => (bottom + i) * step);
  const drawing = svg("svg", { viewBox: "0 -1 100 102", preserveAspectRatio: "none", role: "img", "aria-label": `${name} over time` },
    levels.map((v) => svg("line", { class: "grid", x1: 0, x2: 100, y1: y(v), y2: y(v) })),
    clock.findings.map((m) => svg("line", { class: "found", x1: clock.x(m.at), x2: clock.x(m.at), y1: 0, y2: 100 })),
    lines.map((s) => svg("polyline", { style: { stroke: clock.color(s.peer) }, points: [s.points[0], ...s.points].map(([at, v]) => `${clock.x(at).toFixed(2)},${y(v).toFixed(2)}`).join(" ") })));
  const nearest = (s, at) => s.points.reduce((a, b) => (Math.abs(b[0] - at) < Math.abs(a[0] - at) ? b : a))[1];
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  return h(".card.plot",
    h(".title", h("b", name), h("span.muted", unit)),
    h(".levels", levels.map((v) => h("span", { style: { top: y(v) + "%" } }, compact.format(v)))),
    scrubbed(h(".area", drawing), clock, (at) => lines.map((s) => h("div", swatch(clock, s.peer), `${s.peer}  ${withUnit(nearest(s, at), unit)}`))),
    timeAxis(clock, 5));
}
