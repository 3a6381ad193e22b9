// How the run differs from its baseline.

function change({ delta, margin, beyond_chance, within_noise }, show, from = 0, unit = "") {
  const sign = delta > 0 ? "+" : "";
  const relative = ((100 * delta) / Math.abs(from)) * (1 + 1e-12);
  return h(beyond_chance ? "span.badge.warn" : "span.badge",
    sign + show(delta), margin > 0 && ` ± ${show(margin)}`, unit,
    from !== 0 && ` (${sign}${Math.abs(relative) < 0.1 ? Number(relative.toPrecision(1)) : relative.toFixed(1)}%)`,
    !beyond_chance && (within_noise ? ", within noise" : margin > 0 ? ", within chance" : ", too few seeds to tell"));
}

// changes shows the figures that moved beyond chance, or else those that differ within it.
function changes(b, beyond) {
  const [metrics, shares] = [b.metrics, b.shares ?? []].map((list) => list.filter((c) => c.beyond_chance === beyond));
  const swept = (m) => m.before.count + m.after.count > 2;
  const lines = [
    ...metrics.filter((m) => !swept(m)).map((m) =>
      [[h("b", m.after.name), steadiness(m.after), h(".muted", caseTitle(m.after))], ...[m.before, m.after].map(({ mean, unit }) => withUnit(mean, unit, apart(m.before.mean, m.after.mean))), change(m, figure, m.before.mean)]),
    ...shares.map((s) => [[h("b", `${s.name}: ${s.label}`), h(".muted", caseTitle(s))], ...[s.before, s.after].map((v) => sharesApart(s.before, s.after)(v)), change(s, (v) => shareText(v).replace("%", ""), 0, " points")]),
  ];
  return h(beyond ? ".moved" : ".unmoved",
    cards(".plots", "moved " + beyond, metrics.filter(swept), (m) => metricCard(m.after, m.before, change(m, figure, m.before.mean)), 6),
    lines.length > 0 && h(".titled.changes", table(["figure", ">before", ">now", ">change"], lines)));
}

function comparison(b) {
  const tests = [["newly failing", ".bad", b.newly_failing], ["fixed", ".good", b.fixed], ["still failing", "", b.still_failing],
    ["failing seeds not run again", ".warn", b.not_retried ?? []]].flatMap(([what, tone, list]) =>
    list.map((s) => [[h("span.badge" + tone, what, s.other_seeds && ", under other seeds"), " ", h("a", to({ test: s.index }), caseTitle(s))],
      s.runs_before ? `${figure(s.failed_before)} of ${figure(s.runs_before)}` : "not run", `${figure(s.failed)} of ${figure(s.runs)}`]));
  const total = (list, name) => list.length + (report.omitted[name] ?? 0);
  const within = total(b.metrics, "metrics_moved") + total(b.shares ?? [], "shares_moved") - b.moved;
  const tally = (name, tone) => h(b[name].length > 0 ? "span.badge" + tone : "span.muted", `${figure(total(b[name], name))} ${name.replace("_", " ")}`);
  return [
    h("p.verdict", h("b", `${figure(b.moved)} of ${count(b.compared, "figure")} moved beyond chance`), tally("newly_failing", ".bad"), tally("fixed", ".good"), tally("still_failing", "")),
    (b.warnings ?? []).map((warning) => h("p.notice.warn", sentence(warning))),
    changes(b, true),
    tests.length > 0 && table(["test", ">failed before", ">failed now"], tests),
    within > 0 && fold("unmoved", `${count(within, "difference")} that chance can explain`, () => changes(b, false)),
    h("p.muted", "The baseline is ", h("code", b.file), b.added_tests + b.removed_tests > 0 && ` · ${count(b.added_tests, "test")} only here, ${b.removed_tests} only there`),
  ];
}
