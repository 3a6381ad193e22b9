// What all charts share. Their labels are the page's own text, so they keep their size and follow the theme.

const HUES = [215, 28, 150, 325, 265, 185, 55, 0];
const lineColor = (i) => `hsl(${HUES[i % HUES.length] + 14 * Math.floor(i / HUES.length)} ${i < HUES.length ? 72 : 38}% var(--peer-lightness))`;
const swatch = (background) => h("i.swatch", { style: { background } });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

// roundStep is the 1, 2 or 5 times a power of ten that cuts span into about n steps.
function roundStep(span, n) {
  const power = 10 ** Math.floor(Math.log10(span / n));
  return power * [1, 2, 5, 10].find((m) => m * power >= span / n);
}

// scaleOf covers 0 and the values. Its y is in hundredths from the top.
function scaleOf(values, format = compact) {
  const [least, most] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), 0));
  const step = roundStep(most - least || 1, 5);
  const bottom = Math.floor(least / step);
  const top = Math.max(Math.ceil(most / step), bottom + 1);
  const y = (v) => 100 - (100 * (v / step - bottom)) / (top - bottom);
  return { y, ticks: Array.from({ length: top - bottom + 1 }, (_, i) => (bottom + i) * step).map((v) => ({ at: y(v) / 100, label: format(v) })) };
}

const gridLines = ({ ticks }) => ticks.map(({ at }) => svg("line", { class: "grid", x1: 0, x2: "100%", y1: share(at, 1), y2: share(at, 1) }));

// axis takes ticks, each with a label, and at a share of the way across.
const axis = (ticks) => h(".axis", ticks.map(({ at, label }) => h("span", { style: { left: share(at, 1) } }, label)));

// axes sets a drawing between the ticks of its side, and whatever goes below it.
function axes(ticks, drawing, ...below) {
  const levels = h(".levels", { style: { width: Math.max(3, ...ticks.map((t) => t.label.length)) + 1.5 + "ch" } },
    ticks.map(({ at, label }) => h("span", { style: { top: share(at, 1) } }, label)));
  return h(".axes", levels, drawing, below);
}

// meter is a bar that is part of the whole long. It may have a line over it, between two such parts.
function meter(part, whole, tone = "", ends = null) {
  return h(".bar" + tone, h("i", { style: { width: share(part, whole), "min-width": part > 0 ? "2px" : 0 } }),
    ends && h("span", { style: { left: share(ends[0], whole), width: share(ends[1] - ends[0], whole) } }));
}
