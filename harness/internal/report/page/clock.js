// The timeline and the plots. They share one stretch of virtual time with the log.

const PHASES = ["lobby", "joining", "playing", "hosting", "frozen", "over", "down"];
const MARKS = ["input", "warning", "fault", "game", "finding"];
// markClass draws every kind of a game's own in one way.
const markClass = (kind) => (MARKS.includes(kind) ? kind : "game");

function clockOf(result) {
  const { timeline = [], series = [], logs = [], featured } = result;
  // Of a crowd, only the peers that have lines of their own have colours.
  const peers = [...new Set(featured ? [...featured, ...series.filter((s) => !s.ranges).map((s) => s.peer)] : [...timeline, ...series, ...logs].map((item) => item.peer))].filter(Boolean);
  const end = Math.max(result.virtual_seconds, logs.at(-1)?.at ?? 0, ...series.map((s) => s.points.at(-1)?.[0] ?? 0), ...timeline.map((l) => l.spans?.at(-1).to ?? 0)) || 1;
  const clock = {
    from: 0, to: end, end, zoomed: false, ...view.zoom, listeners: [], hasLog: logs.length > 0,
    // The step view and the log set these. A scrub with no time has ended.
    onScrub: () => {}, onPick: null, findInLog: () => {}, showInLog: () => {},
    // pick gives the line of the log that is nearest, and scrolls to it if asked.
    pick(at, reveal) {
      clock.onPick?.(at);
      return clock.findInLog(at, reveal);
    },
    spansOf: (peer) => timeline.find((lane) => lane.peer === peer)?.spans ?? [],
    findings: timeline.flatMap((lane) => lane.marks ?? []).filter((m) => m.kind === "finding").slice(0, 20),
    x: (at) => (100 * (at - clock.from)) / (clock.to - clock.from),
    holds: (at) => at >= clock.from && at <= clock.to,
    color: (peer) => (peers.includes(peer) ? lineColor(peers.indexOf(peer)) : "var(--muted)"),
    zoom(from = 0, to = end) {
      Object.assign(clock, (view.zoom = { from, to, zoomed: from > 0 || to < end }));
      for (const listener of clock.listeners) listener();
    },
    // follow keeps a node filled with what render gives for the stretch in view.
    follow(node, render) {
      clock.listeners.push(() => refill(node, render()));
      return fill(node, render());
    },
  };
  return clock;
}

function timeAxis(clock, n) {
  const step = roundStep(clock.to - clock.from, n);
  const ticks = [];
  for (let i = Math.ceil(clock.from / step); i * step <= clock.to; i++) ticks.push({ at: clock.x(i * step) / 100, label: `${Number((i * step).toFixed(4))} s` });
  return axis(ticks);
}

// scrubbed lets the pointer or the keys read a track, zoom to a stretch of it, and pick a moment.
// The arrow keys stop at each of its marks. A pick scrolls to the log if toLog is set.
function scrubbed(track, { label, marks, toLog }, clock, describe) {
  const cursor = h(".cursor");
  let anchor = null;
  const within = (at) => Math.min(Math.max(at, clock.from), clock.to);
  const perPixel = () => (clock.to - clock.from) / track.clientWidth;
  const timeAt = (event) => within(clock.from + (event.clientX - track.getBoundingClientRect().left) * perPixel());
  // A pointer cannot hit a finding's very time.
  const snapped = (at) => marks.find((m) => m.kind === "finding" && Math.abs(m.at - at) < 7 * perPixel())?.at ?? at;
  const point = (at, place, line) => {
    const [left, right] = [at, anchor ?? at].map(clock.x).sort((a, b) => a - b);
    if (clock.cursor !== cursor) clock.cursor?.remove();
    track.append(dress((clock.cursor = cursor), { style: { left: left + "%", width: right - left + "%" } }));
    showTip(track, place, h("b", instant(at)), describe(at, perPixel()), line && h(".logged", `${line.at.toFixed(3)} ${line.peer} ${line.text}`));
    dress(track, { "aria-valuenow": at, "aria-valuetext": $("tip").textContent });
    clock.onScrub(at);
  };
  const leave = () => {
    anchor = null;
    cursor.remove();
    hideTip(track);
    if (clock.cursor === cursor) clock.onScrub();
  };
  return dress(track, {
    tabindex: 0, role: "slider", "data-key": label, "aria-label": label, "aria-valuemin": clock.from, "aria-valuemax": clock.to, "aria-valuenow": clock.from,
    onpointerdown(event) {
      anchor = timeAt(event);
      track.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => point(timeAt(event), event),
    onpointerup(event) {
      const [from, to] = [anchor ?? timeAt(event), timeAt(event)].sort((a, b) => a - b);
      const mouse = event.pointerType === "mouse";
      leave();
      // A finger slips a little as it taps.
      if ((to - from) / perPixel() > (mouse ? 6 : 16) && to - from > 0.005) return clock.zoom(from, to);
      const at = (clock.keyed = snapped(to));
      const line = clock.pick(at, toLog && mouse);
      if (!mouse) point(at, event, toLog && line);
    },
    onpointerleave: (event) => event.pointerType === "mouse" && leave(),
    onpointercancel: leave,
    onblur: leave,
    onkeydown(event) {
      const [at, span] = [within(clock.keyed ?? 0), clock.to - clock.from];
      const go = (to) => {
        const box = track.getBoundingClientRect();
        clock.keyed = within(to);
        point(clock.keyed, { clientX: box.left + (box.width * clock.x(clock.keyed)) / 100, clientY: box.bottom });
      };
      const stride = (sign) => go(marks.reduce((to, m) => (!event.shiftKey && sign * (m.at - at) > 0 && sign * (m.at - to) < 1e-9 ? m.at : to), at + (sign * span) / 50));
      const around = (half) => clock.zoom(Math.max(at - half, 0), Math.min(at + half, clock.end));
      const action = {
        ArrowLeft: () => stride(-1), ArrowRight: () => stride(1), Home: () => go(clock.from), End: () => go(clock.to),
        Enter: () => clock.pick(at, toLog), "+": () => around(Math.max(span / 4, 0.005)), "-": () => around(span), 0: () => clock.zoom(),
      }[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    },
  });
}

function zoomOut(clock) {
  return clock.zoomed && h("button", { type: "button", "data-key": "all", onclick: () => clock.zoom() }, "Show all the time");
}

const known = (names, name) => (names.includes(name) ? "." + name : "");

// lanes leads to the log only if no step view stands under it.
function lanes({ timeline, featured }, clock, toLog) {
  const own = featured?.flatMap((peer) => timeline.filter((lane) => lane.peer === peer)) ?? timeline;
  const others = timeline.filter((lane) => !own.includes(lane));
  const draw = (some, ...more) => h(".lanes", some.map((lane) => [h("span.peer", { title: lane.peer }, lane.peer), laneTrack(lane, clock, toLog)]), more, h("span"), timeAxis(clock, narrow.matches ? 4 : 10));
  const phases = new Set(timeline.flatMap((lane) => lane.spans ?? []).map((s) => s.phase));
  const kinds = new Set(timeline.flatMap((lane) => lane.marks ?? []).map((m) => m.kind));
  return [
    draw(own, others.length > 0 && [h("span.others", count(others.length, "other")), crowdTrack(others, clock, toLog)]),
    h(".legend",
      [...phases].map((phase) => h("span", h("i.span" + known(PHASES, phase)), phase)),
      [...kinds].sort().map((kind) => h("span", h("i.mark." + markClass(kind)), kind)),
      h("span.hint", zoomOut(clock) || ["Drag to zoom, click to pick a moment.", h("span.keys", "Keys: ← → Enter + − 0")])),
    others.length > 0 && fold("lanes", "A lane for each of the others", () => h(".crowd-lanes", draw(others))),
  ];
}

const spansInView = (spans = [], clock) => spans.filter((s) => s.to > clock.from && s.from < clock.to)
  .map((s) => ({ phase: s.phase, left: Math.max(clock.x(s.from), 0), width: Math.min(clock.x(s.to), 100) - Math.max(clock.x(s.from), 0) }));
const phaseAt = (spans = [], at) => spans.find((s) => s.from <= at && at <= s.to)?.phase;

function laneTrack({ peer, spans, marks = [] }, clock, toLog) {
  const bars = spansInView(spans, clock).map((s) => h("i.span" + known(PHASES, s.phase), { style: { left: s.left + "%", width: s.width + "%" } }));
  return markedTrack(h(".track", bars), { label: `Timeline of ${peer}`, marks, toLog }, clock, (at) => phaseAt(spans, at) ?? "");
}

// crowdTrack has a thin stripe for each lane, and all their marks.
function crowdTrack(timeline, clock, toLog) {
  const stripes = timeline.flatMap((lane, i) => spansInView(lane.spans, clock).map((s) => ({ ...s, top: i / timeline.length })))
    .map((s) => h("i.span" + known(PHASES, s.phase), { style: { left: s.left + "%", width: s.width + "%", top: `calc((100% - 3px) * ${s.top})` } }));
  const marks = timeline.flatMap(({ peer, marks = [] }) => marks.map((m) => ({ ...m, text: `${peer}: ${m.text}` }))).sort((a, b) => a.at - b.at);
  return markedTrack(h(".track.crowd", stripes), { label: "Timeline of the others", marks, toLog }, clock, (at) =>
    [...Map.groupBy(timeline, (lane) => phaseAt(lane.spans, at) ?? "not started")].map(([phase, all]) => `${all.length} ${phase}`).join(", "));
}

// markedTrack draws marks that would cover each other only once. Its tooltip has what phase says of a time, and the marks near that.
function markedTrack(track, options, clock, phase) {
  const { marks } = options;
  const apart = Map.groupBy(marks.filter((m) => clock.holds(m.at)), (m) => `${markClass(m.kind)} ${Math.round(10 * clock.x(m.at))}`);
  track.append(...[...apart.values()].map(([m]) => h("i.mark." + markClass(m.kind), { style: { left: clock.x(m.at) + "%" } })));
  return scrubbed(track, options, clock, (at, secondsPerPixel) => {
    const near = marks.filter((m) => Math.abs(m.at - at) < 7 * secondsPerPixel)
      .sort((a, b) => (b.at === at) - (a.at === at) || MARKS.indexOf(markClass(b.kind)) - MARKS.indexOf(markClass(a.kind)));
    return [
      " " + phase(at),
      near.slice(0, 8).map((m) => h("div", h("i.mark." + markClass(m.kind)), `${instant(m.at)}  ${m.text}`)),
      near.length > 8 && h(".muted", `and ${near.length - 8} more`),
    ];
  });
}
