// Numbers as text. Figures and shares are rounded as in analysis/figures.go.

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const figure = (v) => (Math.abs(v) >= 1000 ? wholeNumbers : fourDigits).format(v);
const withUnit = (v, unit, format = figure) => format(v) + (!unit ? "" : unit === "%" ? unit : " " + unit);
const count = (n, noun) => `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;
const instant = (seconds) => seconds.toFixed(3) + " s";
const interval = (estimate, format) => estimate.interval?.map((v) => format(v)).join(" to ");
// share is a length for a style.
const share = (part, whole) => (100 * part) / (whole || 1) + "%";

// apart gives a format with as many more digits as it takes to show how a and b differ.
function apart(a, b) {
  const decimals = Math.ceil(-Math.log10(Math.abs(a - b)) - 1e-6);
  const digits = Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b)))) + 1 + decimals;
  return a === b || decimals <= 0 || digits <= 4 ? figure : new Intl.NumberFormat("en", { maximumSignificantDigits: Math.min(digits, 17) }).format;
}

// shareText rounds a half up, and only all is 100%.
function shareText(v) {
  const nearlyAll = Math.abs(v) > 0.999 && Math.abs(v) < 1;
  return (nearlyAll ? apart(100 * Math.abs(v), 100)(100 * v) : Number((100 * v * (1 + 1e-12)).toPrecision(3))) + "%";
}

const sharesApart = (a, b) => (a === b || shareText(a) !== shareText(b) ? shareText : (v) => apart(100 * a, 100 * b)(100 * v) + "%");

function duration(seconds) {
  if (seconds < 1) return Math.round(seconds * 1000) + " ms";
  if (seconds < 60) return Number(seconds.toFixed(1)) + " s";
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min` + (whole % 60 ? ` ${whole % 60} s` : "");
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

function size(bytes) {
  if (bytes < 1000) return bytes + " B";
  return bytes < 1e6 ? (bytes / 1e3).toFixed(1) + " kB" : (bytes / 1e6).toFixed(1) + " MB";
}

function times(virtual, real, wall) {
  const parts = [(virtual > 0 || !real) && `${duration(virtual)} virtual`, real > 0 && `${duration(real)} of real time`];
  return `${parts.filter(Boolean).join(" and ")} in ${duration(wall)}`;
}
