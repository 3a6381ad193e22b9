// The page of the run as a whole. It leads with what a hunt found, or with what moved since the baseline.

function summaryPage() {
  const { summary, run, sweep, hunt, baseline, experiment = {} } = report;
  const { bounds, trends, tallies, heatmaps, tables, printed } = experiment;
  const [jumps, parts] = sections([
    ["Causes", hunt?.causes?.length > 0 && cards(".failures", "causes", hunt.causes, causeCard, 50)],
    ["Against the baseline", baseline && comparison(baseline)],
    ["Bounds", bounds && boundList(bounds)],
    ["Goldens to review", review(() => true)],
    ["Failures", !seeded && summary.failed > 0 && failureList()],
    ["Failures by cause", sweep?.failures.length > 0 && groupTable(sweep.failures, true)],
    ["Allowed findings", sweep?.allowed.length > 0 && [h("p.muted", "A finding that passing seeds have too is no lead."), groupTable(sweep.allowed, false)]],
    ["What was tried", hunt && huntedTests(hunt)],
    ["Faults given", faultCounts(report.chaos)],
    [trends ? "Against the parameters" : "Metrics", figureCards(false)],
    ["Tallies", tallies && cards(".plots", "tallies", tallies, tallyCard, 6)],
    ["Heatmaps", heatmaps && cards(".plots", "heatmaps", heatmaps, heatmapCard, 4)],
    ["What each program used", figureCards(true)],
    ["Coverage", report.coverage && coverageView(report.coverage)],
    ["Tables", tables && cards(".stacked", "tables", tables, rowsCard, 4)],
    ["Printed", printed && printedLines(printed)],
    ["Goldens", report.goldens && h("pre.box.goldens", report.goldens.join("\n"))],
    ["Scripts", rows.length > 0 && !hunt && scriptTable()],
    ["Slowest", !hunt && slowest()],
  ]);
  const commandLine = run.command && command("Command", run.command);
  return [
    summaryHeading(),
    jumps,
    summary.error && h(".card.finding.bad", h(".title", h("span.badge.bad", "failed"), h("b", sentence(summary.error)))),
    (run.interrupted || run.not_run > 0) && h("p.notice.warn", `The run ${run.interrupted ? "was interrupted" : "stopped early"}${hunt ? "" : `, with ${count(run.not_run ?? 0, "test")} not run`}.`),
    Object.keys(report.omitted).length > 0 && h("p.notice", "To keep this page quick, some rows are only in report.json: ",
      Object.entries(report.omitted).map(([list, n]) => `${figure(n)} of "${list.replace("_", " ")}"`).join(", "), "."),
    experiment.warnings?.map((warning) => h("p.notice.warn", sentence(warning))),
    experiment.unjudged && h("p.notice", sentence(experiment.unjudged)),
    narrow.matches ? [parts, commandLine] : [commandLine, parts],
  ];
}

// figureCards shows the figures of what the programs used, or else the scripts' own.
function figureCards(usage) {
  const [trends, metrics] = [report.experiment?.trends, report.sweep?.metrics].map((list = []) => list.filter((m) => !!m.usage === usage));
  const spreads = () => cards(".plots", "metrics " + usage, metrics, (m) => metricCard(m));
  return trends.length + metrics.length > 0 && [
    usage && usageKey(),
    trends.length > 0 && cards(".plots", "trends " + usage, trends.sort((a, b) => !a.metric - !b.metric), trendCard, 6),
    metrics.length > 0 && (trends.length > 0 ? fold("metrics " + usage, "The spread under each set of parameters", spreads) : spreads()),
  ];
}

function summaryHeading() {
  const { summary, run, sweep, hunt } = report;
  const speed = summary.wall_seconds > 0 && summary.virtual_seconds >= summary.wall_seconds && !summary.real_seconds && `${figure(Math.round(summary.virtual_seconds / summary.wall_seconds))}× real time`;
  return h("header",
    h("h1", glyph(summary.failed || summary.failed_bounds || summary.error ? "failed" : summary.passed && !run.not_run ? "passed" : "skipped"),
      hunt ? huntTitle(hunt) : `${figure(summary.passed)} passed, ${figure(summary.failed)} failed, ${figure(summary.skipped)} skipped` +
      (summary.failed_bounds ? `; ${count(summary.failed_bounds, "bound")} failed` : "")),
    h("p.facts",
      run.started && h("span", new Date(run.started).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })),
      sweep && h("span", count(sweep.seeds, "seed")),
      hunt && h("span", `given ${duration(hunt.seconds)}`),
      run.shard && h("span", `shard ${run.shard.index}/${run.shard.count}`),
      h("span", times(summary.virtual_seconds, summary.real_seconds, summary.wall_seconds)),
      speed && h("span", speed),
      run.tool_version && h("span", `treadlab ${run.tool_version}`)));
}

const phrase = (text) => `"${text.split('"').sort((a, b) => b.length - a.length)[0]}"`;

function groupTable(groups, failures) {
  const rowsOf = (g) => rows.filter((r) => countsIn(r, g) && (failures ? r.cause === g.cause : r.kinds?.includes(g.cause)));
  const draw = (some) => h(".titled", table([failures ? "cause" : "kind", "rate", failures ? "seeds" : ">of those, failed"], some.map((g) => [
    [h("a", to({ ...UNFILTERED, q: phrase(g.cause), status: failures ? "failed" : "", test: g.index }), h("b", g.cause)), h(".muted", caseTitle(g))],
    [h("span.nowrap", h("b", shareText(g.rate)), h("span.muted", ` ${figure(g.count)} of ${figure(g.runs)}`)), meter(g.rate, 1, failures ? ".rate.bad" : ".rate")],
    failures
      ? h(".seeds", rowsOf(g).slice(0, g.seeds.length).map((r) => h("a", to({ test: r.index }), r.seed)), g.count > g.seeds.length && "…")
      : figure(g.failed),
  ])));
  const [first, rest] = [groups.slice(0, 6), groups.slice(6)];
  return [draw(first), rest.length > 0 && fold("groups " + failures, `${figure(rest.length)} more`, () => cards(".stacked", "groups " + failures, chunks(rest, 100), draw, 1))];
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
    h("a", to({ ...UNFILTERED, q: phrase(file), test: "" }), file),
    ...STATUSES.map((status) => h(s[status] ? `b.${status}` : "span.muted", figure(s[status]))),
    duration(s.virtual), duration(s.wall),
  ]));
}

function failureList() {
  return cards(".failures", "failures", rows.filter((row) => row.status === "failed"), (row) =>
    h(".card.finding.bad",
      h(".title", h("a", to({ test: row.index }), h("b", rowTitle(row))), h("span.muted", `${row.file}:${row.line}`)),
      h("pre", row.error)), 20);
}

function slowest() {
  const ran = rows.filter((row) => row.status !== "skipped").sort((a, b) => b.wall - a.wall);
  return ran.length > 1 && table(["test", ">length", ">wall"], ran.slice(0, 5).map((row) => [
    [h("a", to({ test: row.index }), rowTitle(row)), report.sweep && h("span.muted.nowrap", ` seed ${row.seed}`)],
    duration(row.virtual), duration(row.wall),
  ]));
}
