// The page of one result.

function resultPage(row, result) {
  const clock = clockOf(result);
  const hasSteps = result.steps?.calls?.length > 0;
  const timeline = result.timeline && clock.follow(h(".card.timeline"), () => lanes(result, clock, !hasSteps));
  const [jumps, parts] = sections([
    ["Goldens to review", review((golden) => golden.index === row.index, result.frame_diffs ?? [])],
    ["Findings", findingList(result.findings, clock)],
    ["Shrunk script", result.shrunk && shrunkScript(result.shrunk)],
    ["Steps", result.steps && [result.steps.note && h("p.notice.warn", result.steps.note), hasSteps && [timeline, stepView(result, clock)]]],
    ["Notes", result.story ? story(result.story) : metricTiles(Object.entries(result.metrics).filter(([, m]) => !m.usage), row)],
    ["Timeline", !hasSteps && timeline],
    ["What each program used", usageView(result, clock)],
    ["Network", plots((result.series ?? []).filter((s) => LINK_PLOTS.includes(s.name)), clock)],
    ["Logs", result.logs && logView(result.logs, clock)],
    ...(result.tables ?? []).map((t) => [t.title, gameTable(t)]),
    ["Faults given", faultCounts(result.chaos)],
    ["Output", result.output && h("pre.box", result.output)],
    ["Files", fileList(result)],
  ]);
  return [
    resultHeading(row, result),
    jumps,
    result.error && errorBox(result),
    result.notice && h("p.notice.warn", sentence(result.notice)),
    result.featured && h("p.notice", `Of these ${result.timeline.length} peers, the timeline, steps and plots single out ${result.featured.join(", ")}.`),
    result.skip_reason && h("p.notice", "Skipped: ", result.skip_reason),
    seeded && row.status === "passed" && h("p.notice", "A passing seed keeps no frames, plots or logs. Repeat it alone to see them."),
    result.repro && command("Repeat", result.repro),
    parts,
    omissions(result.omitted),
  ];
}

function resultHeading(row, result) {
  const words = row.name.split(TAG);
  return h("header",
    h("h1", glyph(row.status), h("span", words.map((word, i) => (i % 2 ? h("a.tag", to({ ...UNFILTERED, q: word, test: "" }), word) : word)))),
    h("p.facts",
      h("span", `${row.file}:${row.line}`),
      row.params && h("span", paramText(row.params)),
      h("span", `seed ${row.seed}`),
      result.hunt && h("span", huntRunText(result.hunt)),
      row.status !== "skipped" && h("span", row.real ? times(0, row.virtual, row.wall) : times(row.virtual, 0, row.wall)),
      row.runs && h("span", row.runs),
      result.digest && h("span", "digest ", h("code", result.digest))));
}

function errorBox({ error, excerpt, traceback }) {
  return h(".error",
    h("pre.message", error),
    excerpt && h(".excerpt", h(".lines", excerpt.lines.map((text, i) =>
      h(excerpt.first + i === excerpt.line ? ".line.failing" : ".line", h("span.number", excerpt.first + i), h("code", lua(text)))))),
    traceback && fold("traceback", "Traceback", () => h("pre", traceback)));
}

const LUA_TOKENS = /(--.*)|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|\b(and|break|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|repeat|return|then|true|until|while)\b|\b(\d[\w.]*)/;

function lua(line) {
  const classes = [null, "comment", "string", "keyword", "figure"];
  return line.split(LUA_TOKENS).map((text, i) => (text && classes[i % 5] ? h(`span.${classes[i % 5]}`, text) : text));
}

function findingList(findings, clock) {
  const shown = 5;
  const all = [...findings].sort((a, b) => !!a.allowed - !!b.allowed).map((f) =>
    h(f.allowed ? ".card.finding" : ".card.finding.bad",
      h(".title",
        h(f.allowed ? "span.badge" : "span.badge.bad", f.kind),
        h("b", f.peer),
        h("span.muted", f.tick > 0 ? `tick ${f.tick}` : `at ${instant(f.at ?? 0)}`, f.sections && ` · in ${f.sections.join(", ")}`, f.allowed && " · allowed"),
        clock.hasLog && h("button.to-log", { type: "button", onclick: () => clock.showInLog(f.at ?? 0) }, "Show in the log")),
      f.message && h("p", f.message),
      f.fields && table(["field", "host", f.peer || "peer"], f.fields.map((d) => [h("code", d.path), h("code", h("del", d.host)), h("code", h("ins", d.peer))]))));
  return all.length > 0 && [all.slice(0, shown), all.length > shown && fold("findings", count(all.length - shown, "more finding"), () => all.slice(shown))];
}

// story sets each run of metrics, and of frames, side by side.
function story(entries) {
  const runs = [];
  for (const entry of entries) {
    if (runs.at(-1)?.[0].kind === entry.kind) runs.at(-1).push(entry);
    else runs.push([entry]);
  }
  const render = {
    note: (run) => run.map((e) => h("p.note", e.text)),
    metric: (run) => metricTiles(run.map((e) => [e.text, e.metric])),
    frame: (run) => h(".gallery", run.map((e) => h("figure",
      h("a", { href: fileURL(e.path), ...(e.path.endsWith(".png") && framed(e)) }, h("img", { src: fileURL(e.path), alt: e.text, width: e.width, height: e.height, loading: "lazy" })),
      h("figcaption", h("b", e.text), ` at ${duration(e.at)}`)))),
  };
  return h(".story", runs.map((run) => render[run[0].kind]?.(run)));
}

// metricTiles, given the row of a sweep's seed, shows the digits that tell it from the other seeds.
function metricTiles(metrics, row) {
  return metrics.length > 0 && h(".tiles", metrics.map(([name, metric]) => {
    const { value, unit, min, max } = metric;
    const spread = row && report.sweep?.metrics.find((m) => m.name === name && countsIn(row, m));
    // Rounding must not make the value look like a bound that it is not.
    const show = [min, max].some((b) => b != null && b !== value && figure(b) === figure(value)) ? String : spread ? binFormat(spread) : figure;
    const bounds = min != null && max != null ? `${show(min)} to ${show(max)}` : min != null ? `at least ${show(min)}` : max != null && `at most ${show(max)}`;
    return h(value < min || value > max ? ".tile.bad" : ".tile",
      h("span.muted", name, " ", steadiness(metric)), h("b", withUnit(value, unit, show)), bounds && h("span.muted", bounds));
  }));
}

// gameTable draws a table that a game has supplied. Its columns of shaded cells are centred.
function gameTable({ caption, head, rows }) {
  const hottest = Math.max(1, ...rows.flat().map((cell) => cell.heat ?? 0));
  const shaded = (cell) => cell?.bad || cell?.heat !== undefined;
  const draw = (cell, column) => {
    const parts = [column ? cell.text : h("b", cell.text), cell.note && h("small", cell.note), cell.badge && h("span.badge.good", cell.badge)];
    return shaded(cell) ? h(cell.bad ? "span.shaded.bad" : "span.shaded", { style: { "--heat": share(0.4 * (cell.heat ?? 0), hottest) } }, parts) : parts;
  };
  const titles = head.map((title, i) => (rows.some((row) => shaded(row[i])) ? ">" : " ") + title);
  return h(".matrix", caption && h("p", caption), table(titles, rows.map((row) => row.slice(0, head.length).map(draw))));
}

function fileList({ artifacts, goldens = [] }) {
  const tone = { differs: ".bad", missing: ".bad", created: ".good", updated: ".good", skipped: ".warn" };
  const files = [
    ...artifacts.filter((a) => a.kind !== "step").map((a) => [h("a", { href: fileURL(a.path) }, a.name), a.kind, size(a.bytes)]),
    ...goldens.map((g) => [[h("code", g.path), g.note && h(".muted", g.note)], ["golden ", h("span.badge" + (tone[g.state] ?? ""), g.state)], ""]),
  ];
  return files.length > 0 && table(["file", "kind", ">size"], files);
}

function omissions(omitted) {
  if (omitted?.page) return h("p.notice", "To keep this page quick, this result is shortened. report.json has all of it.");
  return omitted && h("p.notice", "Left out to bound this result: ",
    Object.entries(omitted).map(([list, n]) => `${figure(n)} from its ${list.replace("_", " ")}`).join(", "), ".",
    omitted.logs && " peers.log has the whole log.");
}
