// All peers' logs, merged by virtual time.

const LEVELS = ["debug", "info", "warn", "error"];

function logView(logs, clock) {
  const lines = h(".log", { tabindex: 0, role: "log", "aria-label": "The log" });
  const tally = h("span.muted.nowrap");
  const search = h("input", { type: "search", placeholder: "Filter the log", "aria-label": "Filter the log", oninput: update });
  const choice = (label, options) => h("select", { "aria-label": label, onchange: update }, options.map((text) => h("option", text)));
  const peers = [...new Set(logs.map((l) => l.peer))].filter(Boolean);
  const peer = choice("Peer", ["all peers", ...peers]);
  const level = choice("Level", ["all levels", "info and up", "warn and up", "errors"]);
  let shown, showUpTo;
  [search.value, peer.selectedIndex, level.selectedIndex] = view.log ?? ["", 0, 0];

  const rank = (l) => LEVELS.indexOf(l.level.toLowerCase());
  const wanted = (l, i) => l.gap ? l.at <= clock.to && (logs[i + 1]?.at ?? l.at) >= clock.from : clock.holds(l.at) &&
    (peer.selectedIndex === 0 || l.peer === peers[peer.selectedIndex - 1]) &&
    (level.selectedIndex === 0 || rank(l) >= level.selectedIndex) &&
    l.text.toLowerCase().includes(search.value.toLowerCase());
  const render = (l) => l.gap ? h(".gap", `⋯ ${count(l.gap, "line")} left out from ${instant(l.at)} on. peers.log has more. ⋯`) : h(".entry" + known(LEVELS, LEVELS[rank(l)]),
    h("span.at", l.at.toFixed(3)), h("span.peer", { style: { color: clock.color(l.peer) } }, l.peer), h("span.level", l.level), h("span.text", l.text));

  function update() {
    view.log = [search.value, peer.selectedIndex, level.selectedIndex];
    shown = logs.filter(wanted);
    showUpTo = paged(fill(lines, !shown.length && h("p.empty", "No line matches.")), shown, render, 200);
    fill(tally, shown.length < logs.length && `${figure(shown.filter((l) => !l.gap).length)} of `, count(logs.filter((l) => !l.gap).length, "line"), clock.zoomed && `, ${instant(clock.from)} to ${instant(clock.to)}`);
  }

  clock.listeners.push(update);
  const mark = (i) => {
    showUpTo(i + 50);
    lines.querySelector(".picked")?.classList.remove("picked");
    lines.children[i].classList.add("picked");
    centre(lines.children[i]);
  };
  clock.findInLog = (at, reveal) => {
    if (!shown.length) return null;
    // A time with no line near it may lie in a gap.
    const distance = (n) => (shown[n].gap && at > shown[n].at && at < shown[n + 1]?.at ? 0 : Math.abs(shown[n].at - at));
    const i = shown.reduce((best, _, n) => (distance(n) < distance(best) ? n : best), 0);
    mark(i);
    if (reveal) lines.children[i].scrollIntoView({ block: "nearest" });
    return !shown[i].gap && shown[i];
  };
  // showInLog goes to a time, or to the line that it is given.
  clock.showInLog = (at, line) => {
    [search.value, peer.selectedIndex, level.selectedIndex] = ["", 0, 0];
    clock.zoom();
    if (line) mark(shown.indexOf(line));
    else clock.findInLog(at);
    lines.scrollIntoView({ block: "center" });
    lines.focus({ preventScroll: true });
  };
  update();
  lines.style.setProperty("--peer-width", Math.min(14, Math.max(...peers.map((name) => name.length))) + "ch");
  return [h(".controls", search, peer, level, tally), lines];
}
