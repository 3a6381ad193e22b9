// The step view: a test's calls, beside every peer's screen, state and log at the one that is chosen.

function stepView({ steps, logs = [] }, clock) {
  const [calls, moments] = [steps.calls, steps.moments ?? []];
  const list = h(".calls", { tabindex: 0, role: "listbox", "aria-label": "The test's calls", onkeydown: onListKey });
  const screens = h(".screens");
  const items = calls.map((step, i) => h(step.failed ? ".call.failed" : ".call", { id: "step-" + i, role: "option", onclick: () => choose(i) },
    step.gap && h("span.gap", `⋯ ${count(step.gap, "call")} left out ⋯`),
    h("span.muted", step.line > 0 && `line ${step.line}`),
    h("span.muted.when", step.to > step.from ? `${step.from.toFixed(2)} to ${step.to.toFixed(2)} s` : step.from.toFixed(2) + " s"),
    step.failure ? h("b", "The failure") : h("code", step.call),
    step.result && h("code.result", step.failed ? step.result : "→ " + step.result)));
  let chosen, held;

  // show draws the screens of one moment, for a step or a time.
  function show({ moment: index, pointer, stale, to }) {
    const moment = moments[index];
    if (!moment) return fill(screens, h("p.empty", "No screens were kept for this step."));
    const peers = [...moment.peers].sort((a, b) => !a.path - !b.path);
    fill(screens,
      h("p.moment", h("b", instant(moment.at)), moment.tick > 0 && ` · tick ${moment.tick}`, stale && h("span.muted", ` · the last screens kept before ${instant(to)}`)),
      h(".peers", peers.map((peer) => peerCard(peer, pointer?.peer === peer.peer && pointer, logs.filter((l) => l.peer === peer.peer && l.at <= to).slice(-4), clock))));
  }

  const momentAt = (at) => {
    const moment = Math.max(moments.findLastIndex((m) => m.at <= at), 0);
    return { moment, to: at, stale: at - moments[moment]?.at > 0.05 };
  };

  function choose(i, view = calls[i]) {
    items[chosen]?.removeAttribute("aria-selected");
    dress(items[(chosen = i)], { "aria-selected": true });
    dress(list, { "aria-activedescendant": items[i].id });
    show((held = view));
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
  clock.onPick = (at) => choose(Math.max(calls.findLastIndex((step) => step.from <= at), 0), momentAt(at));
  fill(list, items);
  const failure = calls.findIndex((step) => step.failure);
  choose(failure < 0 ? calls.length - 1 : failure);
  new ResizeObserver(() => centre(items[chosen])).observe(list); // once it is on the page
  return h(".steps", list, screens);
}

function peerCard({ peer, label, state, path, width, height }, pointer, lines, clock) {
  return h("figure.peer-card",
    h("figcaption", swatch(clock, peer), h("b", peer), " " + label),
    path && h("a.screen", { href: fileURL(path), title: "Open this screen" },
      h("img", { src: fileURL(path), alt: `${peer}'s screen`, width, height }),
      pointer && h("i.pointer", { style: { left: share(pointer.x, 1), top: share(pointer.y, 1) } })),
    state && h("pre.state", state),
    lines.length > 0 && h("pre.tail", lines.map((l) => `${l.at.toFixed(2)} ${l.text}`).join("\n")));
}
