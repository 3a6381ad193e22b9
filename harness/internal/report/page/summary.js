// The page of the run as a whole: a sweep's causes and metrics, the baseline, the goldens, the scripts.

function summaryPage() {
  const { summary, run, sweep, baseline, experiment = {} } = report;
  const speed = summary.wall_seconds > 0 && !summary.real_seconds && `${figure(Math.round(summary.virtual_seconds / summary.wall_seconds))}× real time`;
  const compared = (m) => baseline?.metrics.some(({ after }) => sameCase(after, m) && after.name === m.name);
  const metrics = sweep?.metrics.filter((m) => !compared(m)) ?? [];
  return [
    h("header",
      h("h1", glyph(summary.failed || summary.failed_bounds || summary.error ? "failed" : summary.passed && !run.not_run ? "passed" : "skipped"),
        `${figure(summary.passed)} passed, ${figure(summary.failed)} failed, ${figure(summary.skipped)} skipped` +
        (summary.failed_bounds ? `; ${count(summary.failed_bounds, "bound")} failed` : "")),
      h("p.facts",
        run.started && h("span", new Date(run.started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })),
        sweep && h("span", count(sweep.seeds, "seed")),
        run.shard && h("span", `shard ${run.shard.index}/${run.shard.count}`),
        h("span", times(summary.virtual_seconds, summary.real_seconds, summary.wall_seconds)),
        speed && h("span", speed),
        run.tool_version && h("span", `treadlab ${run.tool_version}`))),
    summary.error && h(".card.finding.bad", h(".title", h("span.badge.bad", "failed"), h("b", sentence(summary.error)))),
    (run.interrupted || run.not_run > 0) && h("p.notice.warn", `The run ${run.interrupted ? "was interrupted" : "stopped early"}, with ${count(run.not_run ?? 0, "test")} not run.`),
    Object.keys(report.omitted).length > 0 && h("p.notice", "To keep this page quick, some rows are only in report.json: ",
      Object.entries(report.omitted).map(([list, n]) => `${figure(n)} of "${list.replace("_", " ")}"`).join(", "), "."),
    run.command && command("Command", run.command),
    boundSection(experiment),
    report.review && section("Goldens to review", reviewList(() => true, true)),
    !sweep && summary.failed > 0 && section("Failures", failureList()),
    sweep?.failures.length > 0 && section("Failures by cause", groupTable(sweep.failures, true)),
    sweep?.allowed.length > 0 && section("Allowed findings", h("p.muted", "A finding that passing seeds have too is no lead."), groupTable(sweep.allowed, false)),
    baseline && baselineSections(baseline),
    experimentSections(experiment),
    metrics.length > 0 && section(baseline ? "Other metrics" : "Metrics", run.selection.params
      ? numbers("The spread under each set of parameters", () => cards(".plots", metrics, metricCard))
      : h(".plots", metrics.map(metricCard))),
    report.goldens && section("Goldens", h("pre.box.goldens", report.goldens.join("\n"))),
    rows.length > 0 && section("Scripts", scriptTable()),
    slowest(),
  ];
}

const phrase = (text) => `"${text.split('"').sort((a, b) => b.length - a.length)[0]}"`;

function groupTable(groups, failures) {
  const rowsOf = (g) => rows.filter((r) => countsIn(r, g) && (failures ? r.cause === g.cause : r.kinds?.includes(g.cause)));
  return table([failures ? "cause" : "kind", "rate", failures ? "seeds" : ">of those, failed"], groups.slice(0, 100).map((g) => [
    [h("a", { href: address({ q: phrase(g.cause), status: failures ? "failed" : "", test: g.index }) }, h("b", g.cause)), h(".muted", caseTitle(g))],
    [h("span.nowrap", h("b", shareText(g.rate)), h("span.muted", ` ${figure(g.count)} of ${figure(g.runs)}`)), h(failures ? ".bar.bad" : ".bar", h("i", { style: { width: share(g.rate, 1) } }))],
    failures
      ? h(".seeds", rowsOf(g).slice(0, g.seeds.length).map((r) => h("a", { href: address({ test: r.index }) }, r.seed)), g.count > g.seeds.length && "…")
      : figure(g.failed),
  ]));
}

function binText({ start, width, whole }, i, unit) {
  const [from, to] = [start + i * width, start + (i + 1) * width - (whole ? 1 : 0)];
  return from === to ? ` at ${withUnit(from, unit)}` : ` from ${figure(from)} to ${withUnit(to, unit)}`;
}

// histogram draws each bin as a share of m's seeds, up to the share that is tallest.
function histogram(m, tallest, tone) {
  return h(".histogram" + tone, h(".bins", m.histogram.map((n, i) =>
    h("span", { onpointermove: (e) => showTip(e, h("b", count(n, "seed")), binText(m.bins, i, m.unit)), onpointerleave: hideTip },
      n > 0 && h("i", { style: { height: share(n / m.count, tallest) } })))));
}

// distribution takes runs whose bins are the same.
function distribution(runs) {
  const [{ bins: { start, width, whole }, histogram: { length } }] = runs[0];
  const tallest = Math.max(...runs.map(([m]) => Math.max(...m.histogram) / m.count));
  const labels = length === 1 ? [start] : whole && width === 1 && length <= 12 ? Array.from({ length }, (_, i) => start + i) : null;
  return [
    runs.map(([m, label]) => histogram(m, tallest, label === "before" ? ".before" : "")),
    h(labels ? ".ends.each.muted" : ".ends.muted", (labels ?? [start, start + length * width - (whole ? 1 : 0)]).map((v) => h("span", figure(v)))),
    table([...(runs.length > 1 ? [""] : []), ">count", ">mean", ">least", ">p95", ">most"], runs.map(([m, label]) =>
      [...(label ? [[h("i.swatch." + label), label]] : []), ...[m.count, m.mean, m.min, m.p95, m.max].map(figure)])),
  ];
}

function metricCard(m) {
  return h(".card", h(".title", h("b", m.name), h("span.muted", m.unit)), h("p.muted", caseTitle(m)), distribution([[m]]));
}

function change({ delta, margin, beyond_chance }, show, from = 0) {
  const sign = delta > 0 ? "+" : "";
  return h(beyond_chance ? "span.badge.warn" : "span.badge",
    sign + show(delta), margin > 0 && ` ± ${show(margin)}`,
    from !== 0 && ` (${sign}${(100 * delta / Math.abs(from) * (1 + 1e-12)).toFixed(1)}%)`,
    !beyond_chance && (margin > 0 ? ", within chance" : ", too few seeds to tell"));
}

// changes shows the figures that moved beyond chance, or else those that differ within it.
function changes(b, beyond) {
  const [metrics, shares] = [b.metrics, b.shares ?? []].map((list) => list.filter((c) => c.beyond_chance === beyond));
  const swept = (m) => m.before.count + m.after.count > 2;
  const lines = [
    ...metrics.filter((m) => !swept(m)).map((m) =>
      [[h("b", m.after.name), h(".muted", caseTitle(m.after))], withUnit(m.before.mean, m.before.unit), withUnit(m.after.mean, m.after.unit), change(m, figure, m.before.mean)]),
    ...shares.map((s) => [[h("b", `${s.name}: ${s.label}`), h(".muted", caseTitle(s))], shareText(s.before), shareText(s.after), change(s, (v) => shareText(v).replace("%", " points"))]),
  ];
  return h(beyond ? ".moved" : ".unmoved",
    h(".plots", metrics.filter(swept).map((m) =>
      h(".card", h(".title", h("b", m.after.name), h("span.muted", m.after.unit), change(m, figure, m.before.mean)), h("p.muted", caseTitle(m.after)), distribution([[m.before, "before"], [m.after, "now"]])))),
    lines.length > 0 && table(["figure", ">before", ">now", ">change"], lines));
}

function baselineSections(b) {
  const tests = [["newly failing", ".bad", b.newly_failing], ["fixed", ".good", b.fixed], ["still failing", "", b.still_failing],
    ["failing seeds not run again", ".warn", b.not_retried ?? []]].flatMap(([what, tone, list]) =>
    list.map((s) => [h("span.badge" + tone, what, s.other_seeds && ", under other seeds"), h("a", { href: address({ test: s.index }) }, caseTitle(s)),
      s.runs_before ? `${figure(s.failed_before)} of ${figure(s.runs_before)}` : "not run", `${figure(s.failed)} of ${figure(s.runs)}`]));
  const total = (list, name) => list.length + (report.omitted[name] ?? 0);
  const within = total(b.metrics, "metrics_moved") + total(b.shares ?? [], "shares_moved") - b.moved;
  return section("Against the baseline",
    h("p.muted", h("code", b.file), b.added_tests + b.removed_tests > 0 && ` · ${count(b.added_tests, "test")} only here, ${b.removed_tests} only there`),
    h(".tiles", tile("moved beyond chance", `${figure(b.moved)} of ${count(b.compared, "figure")}`), tile("newly failing", total(b.newly_failing, "newly_failing"), "", b.newly_failing.length > 0),
      tile("fixed", total(b.fixed, "fixed")), tile("still failing", total(b.still_failing, "still_failing"))),
    (b.warnings ?? []).map((warning) => h("p.notice.warn", sentence(warning))),
    changes(b, true),
    tests.length > 0 && table(["change", "test", ">failed before", ">failed now"], tests),
    within > 0 && numbers(`${count(within, "difference")} that chance can explain`, () => changes(b, false)));
}

function scriptTable() {
  const scripts = new Map();
  for (const row of rows) {
    if (!scripts.has(row.file)) scripts.set(row.file, { failed: 0, passed: 0, skipped: 0, virtual: 0, wall: 0 });
    const s = scripts.get(row.file);
    s[row.status]++;
    s.virtual += row.virtual;
    s.wall += row.wall;
  }
  return table(["script", ">failed", ">passed", ">skipped", ">length", ">wall"], [...scripts].map(([file, s]) => [
    h("a", { href: address({ q: phrase(file), status: "", test: "" }) }, file),
    ...STATUSES.map((status) => h(s[status] ? `b.${status}` : "span.muted", figure(s[status]))),
    duration(s.virtual), duration(s.wall),
  ]));
}

function failureList() {
  const list = h(".failures");
  paged(list, rows.filter((row) => row.status === "failed"), (row) =>
    h(".card.finding.bad",
      h(".title", h("a", { href: address({ test: row.index }) }, h("b", rowTitle(row))), h("span.muted", `${row.file}:${row.line}`)),
      h("pre", row.error)), 20);
  return list;
}

function slowest() {
  const ran = rows.filter((row) => row.status !== "skipped").sort((a, b) => b.wall - a.wall);
  return ran.length > 1 && section("Slowest", table(["test", ">length", ">wall"], ran.slice(0, 5).map((row) => [
    [h("a", { href: address({ test: row.index }) }, rowTitle(row)), report.sweep && h("span.muted.nowrap", ` seed ${row.seed}`)],
    duration(row.virtual), duration(row.wall),
  ])));
}
