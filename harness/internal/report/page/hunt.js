// What a hunt found, and what it or any other chaos tried.

const huntRunText = ({ kind, length }) => `a ${kind} run of ${duration(length)}`;
const huntedTitle = (t) => caseTitle({ test: t.name, params: t.params });
const huntRuns = (hunt) => hunt.tests.reduce((n, t) => n + t.runs, 0);

function huntTitle(hunt) {
  const causes = (hunt.causes?.length ?? 0) + (report.omitted.hunt_causes ?? 0);
  return `The hunt found ${causes ? count(causes, "cause") : "nothing"} in ${count(huntRuns(hunt), "run")}`;
}

function shrunkScript({ size, steps, path }) {
  return h(".shrunk",
    h("p.muted", `Shrunk to ${size}. `, h("a", { href: fileURL(path), download: "shrunk.lua" }, "shrunk.lua"), " is the whole script."),
    steps?.length > 0 && h("pre.box", steps.map((step) => h(".line", h("code", lua(step))))));
}

function causeCard(c) {
  const row = rowByKey.get(String(c.index));
  return h(".card.finding.bad.cause",
    h(".title", h("a", to({ test: c.index }), h("b", c.cause)), h("span.badge.bad", `${figure(c.count)} of ${count(c.runs, "run")}`)),
    h("p.muted", `${huntedTitle(c)} · ${c.file} · first after ${duration(c.after)}, in ${huntRunText(c.run)}`),
    row?.error && [h("pre", row.error.match(/^.*:\n.*|^.*/)[0]), fold("error " + row.id, "The whole error", () => h("pre.box", resultOf(row).error))],
    c.shrunk ? shrunkScript(c.shrunk) : h("p.muted", "It has no shrunk script. Its error says why."),
    c.repro && command("Repeat", c.repro));
}

function huntedTests({ tests, unfit }) {
  return [
    h(".titled", table(["test", ">runs", ">failed", ">played", ">longest calm"], tests.map((t) => [
      [h("b", huntedTitle(t)), h(".muted", [t.file, ...Object.entries(t.kinds ?? {}).map(([kind, n]) => `${figure(n)} ${kind}`)].join(" · "))],
      figure(t.runs), h(t.failed ? "b.failed" : "span.muted", figure(t.failed)), duration(t.seconds), t.longest_calm > 0 ? duration(t.longest_calm) : "–",
    ]))),
    unfit > 0 && h("p.muted", `Left out: ${count(unfit, "test")} with a fixed seed or no call of lab:chaos.`),
  ];
}

function faultCounts({ faults = {}, exits = {}, excused = {} } = {}) {
  const kinds = Object.entries(faults).sort(([, a], [, b]) => b - a);
  const again = Object.entries(exits).map(([peer, n]) => `${peer} ${count(n, "time")}`);
  if (again.length > 32) again.splice(6, Infinity, `and ${count(again.length - 6, "other")}`);
  return kinds.length + again.length + Object.keys(excused).length > 0 && [
    h(".counts", kinds.map(([kind, n]) => h("div", h("span", kind), meter(n, kinds[0][1], ".now"), h("b", figure(n))))),
    again.length > 0 && h("p.muted", `Started again, after an exit on losing a peer: ${again.join(", ")}.`),
    Object.entries(excused).map(([why, n]) => h("p.notice.warn", `In ${count(n, "run")} the game did not come back to life, and was not called stuck, since ${why}.`)),
  ];
}
