// What the programs used, and how much of their code ran.

// The plots of a peer's link. Any other is of what its program used.
const LINK_PLOTS = ["rtt", "loss", "bandwidth in", "bandwidth out"];

// steadiness says whether a seed repeats a figure. Of a script's own figures, it marks only the noisy.
const steadiness = ({ noisy, usage }) => (noisy ? h("span.badge.noisy", "noisy") : usage && h("span.badge.good", "exact"));
const usageKey = () => h("p.muted", "An exact figure is the same in every run of a seed. A noisy one depends on the machine and its load.");

function usageView(result, clock) {
  const metrics = Object.entries(result.metrics).filter(([, m]) => m.usage);
  const series = (result.series ?? []).filter((s) => !LINK_PLOTS.includes(s.name)).map((s) => ({ ...s, usage: true }));
  return metrics.length + series.length > 0 && [usageKey(), metrics.length > 0 && usageTable(metrics), plots(series, clock)];
}

// usageTable has a row for each peer. A metric's name is its peer's, and then one word for the figure.
function usageTable(metrics) {
  const cells = metrics.map(([name, m]) => ({ ...m, peer: name.slice(0, name.lastIndexOf(" ")), what: name.split(" ").at(-1) }));
  const figures = [...new Set(cells.map((c) => c.what))];
  return h(".usage", table(["peer", ...figures.map((what) => ">" + what)], [...Map.groupBy(cells, (c) => c.peer)].map(([peer, own]) =>
    [h("b", peer), ...figures.map((what) => own.filter((c) => c.what === what).map((c) => [withUnit(c.value, c.unit), h("small", c.noisy ? "noisy" : "exact")]))])));
}

function coverageView({ profile, statements, covered, packages }) {
  const part = (p) => p.covered / (p.statements || 1);
  return [
    h("p", h("b", shareText(part({ statements, covered }))), ` of ${count(statements, "statement")} ran. `,
      h("code", "go tool cover -html"), " opens ", h("a", { href: fileURL(profile), download: "" }, profile.split("/").at(-1)), "."),
    h(".coverage", table(["package", ">statements", ">not run", ">ran"], (packages ?? []).map((p) =>
      [[h("code", p.path), meter(p.covered, p.statements, ".rate.now")], figure(p.statements), figure(p.statements - p.covered), h("b", shareText(part(p)))]))),
  ];
}
