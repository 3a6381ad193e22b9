// The step view: a test's calls, beside every peer's screen, state and log at the one that is chosen.

function stepView({ steps, logs = [], featured = [] }, clock) {
  const [calls, moments] = [steps.calls, steps.moments ?? []];
  const list = h(".calls", { tabindex: 0, role: "listbox", "aria-label": "The test's calls", onkeydown: onListKey });
  const items = calls.map((step, i) => h(step.failed ? ".call.failed" : ".call", { id: "step-" + i, role: "option", onclick: () => choose(i) },
    step.gap && h("span.gap", `⋯ ${count(step.gap, "call")} left out ⋯`),
    h("span.muted", step.line > 0 && `line ${step.line}`),
    h("span.muted.when", step.to > step.from ? `${step.from.toFixed(2)} to ${step.to.toFixed(2)} s` : step.from.toFixed(2) + " s"),
    step.failure ? h("b", "The failure") : h("code", step.call),
    step.result && h("code.result", step.failed ? step.result : "→ " + step.result)));
  const when = h("p.moment");
  const peers = [...Map.groupBy(moments.flatMap((m) => m.peers), (p) => p.peer)].sort(([a], [b]) => featured.indexOf(a) - featured.indexOf(b))
    .map(([peer, views]) => peerCard(peer, views, logs.filter((l) => l.peer === peer), clock)).sort((a, b) => b.hasScreen - a.hasScreen);
  let chosen, held, shown;

  // show draws the screens of one moment, for a step or a time.
  function show(what) {
    if (what === shown) return;
    const { moment: index, pointer, stale, to } = (shown = what);
    const moment = moments[index];
    fill(when, !moment ? "No screens were kept for this step."
      : [h("b", instant(moment.at)), moment.tick > 0 && ` · tick ${moment.tick}`, stale && h("span.muted", ` · the last screens kept before ${instant(to)}`)]);
    for (const card of peers) card.show(moment, pointer, to);
  }

  const momentAt = (at) => {
    const moment = Math.max(moments.findLastIndex((m) => m.at <= at), 0);
    return { moment, to: at, stale: at - moments[moment]?.at > 0.05 };
  };

  // choose shows the screens at a step's end, or at a time within it.
  function choose(i, at) {
    view.step = { i, at };
    items[chosen]?.removeAttribute("aria-selected");
    dress(items[(chosen = i)], { "aria-selected": true });
    dress(list, { "aria-activedescendant": items[i].id });
    show((held = at === undefined ? calls[i] : momentAt(at)));
    const [item, box] = [items[i], list].map((node) => node.getBoundingClientRect());
    if (item.top < box.top || item.bottom > box.bottom) centre(items[i]);
  }

  function onListKey(event) {
    const i = { ArrowUp: chosen - 1, ArrowDown: chosen + 1, Home: 0, End: calls.length - 1 }[event.key];
    if (i === undefined) return;
    event.preventDefault();
    if (calls[i]) choose(i);
  }

  clock.onScrub = (at) => show(at === undefined ? held : momentAt(at));
  const failure = calls.findIndex((step) => step.failure);
  clock.onPick = (at) => {
    // A test may go on after a finding, and what follows that is not the failure.
    const { to, moment } = calls[failure] ?? {};
    if (Math.abs(at - to) < 1e-3 || (at > to && momentAt(at).moment === moment && calls.every((step) => step.to <= to))) choose(failure);
    else choose(Math.max(calls.findLastIndex((step) => !step.failure && step.from <= at), 0), at);
  };
  fill(list, items);
  choose(view.step?.i ?? (failure < 0 ? calls.length - 1 : failure), view.step?.at);
  new ResizeObserver(() => centre(items[chosen])).observe(list); // once it is on the page
  return h(".steps", list, h(".screens", when, h(".peers", peers.map((card) => card.node))));
}

// peerCard has room for each of a peer's views, and keeps its nodes. So a change of moment moves nothing, and takes no click away.
function peerCard(peer, views, logs, clock) {
  const screens = views.filter((v) => v.path);
  const [label, none, ring, state, tail] = ["span.label", "span.muted", "i.pointer", "pre.state", "pre"].map((selector) => h(selector));
  const image = h("img", { alt: `${peer}'s screen` });
  const link = h("a.screen", { title: "Open this screen" }, image, ring);
  const stateLines = Math.max(...views.map((v) => v.state?.split("\n").reduce((n, line) => n + Math.ceil(line.length / 48), 0) ?? 0));
  let [lines, time] = [[], 0];
  const node = h("figure.peer-card",
    h("figcaption", swatch(clock.color(peer)), h("b", peer), label,
      logs.length > 0 && h("button", { type: "button", title: `Show ${peer}'s last line in the log`, onclick: () => clock.showInLog(time, lines.at(-1)) }, "Log")),
    screens.length > 0 && h(".monitor", { style: { "aspect-ratio": Math.min(...screens.map((v) => v.width / v.height)) } }, link, none),
    stateLines > 0 && dress(state, { style: { "--lines": Math.min(stateLines, 6) } }),
    logs.length > 0 && h(".tail", { style: { "--lines": screens.length > 0 ? 6 : 12 } }, tail));
  function show(moment, pointer, at) {
    const now = moment?.peers.find((p) => p.peer === peer) ?? { label: moment ? "not started" : "" };
    dress(fill(label, now.label), { title: now.label });
    fill(state, now.state);
    fill(none, !now.path && "no screen");
    link.hidden = !now.path;
    if (now.path) {
      link.href = fileURL(now.path);
      dress(image, { src: fileURL(now.path), width: now.width, height: now.height });
    }
    ring.hidden = pointer?.peer !== peer;
    if (pointer) dress(ring, { style: { left: share(pointer.x, 1), top: share(pointer.y, 1) } });
    [lines, time] = [logs.filter((l) => l.at <= at).slice(-30), at];
    fill(tail, lines.map((l) => h("div", `${l.at.toFixed(2)} ${l.text}`)));
    tail.parentElement?.scrollTo(0, 0); // it is laid out from its end
  }
  return { node, show, hasScreen: screens.length > 0 };
}
