// What the page remembers through Back and a reload: the reader's theme, ticks, and view of each test.

// stored reads a key of a storage, or writes it. A browser may deny both, and the page then forgets.
function stored(storage, key, value) {
  try {
    return value === undefined ? JSON.parse(window[storage].getItem(key)) : window[storage].setItem(key, JSON.stringify(value));
  } catch {
    return null;
  }
}

// A later run in the same folder has other frames, so it must not inherit the ticks.
const memoryKey = "treadlab " + report.run.id;
const memory = stored("sessionStorage", memoryKey) ?? { ticked: [], views: {} };

// view is how the reader left the test that is shown: the place, the step, the open folds and the like.
let view = {};

function enterView(test) {
  view = memory.views["of " + test] ??= {};
}

function keepPlace() {
  if ($("main").offsetParent) view.top = $("main").scrollTop;
}

function saveMemory() {
  keepPlace();
  stored("sessionStorage", memoryKey, memory);
}

// setUpTheme follows the system, unless the reader has chosen the other theme.
function setUpTheme() {
  const root = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const system = () => (dark.matches ? "dark" : "light");
  const follow = () => (root.dataset.theme = stored("localStorage", "treadlab theme") ?? system());
  follow();
  dark.addEventListener("change", follow);
  $("theme").addEventListener("click", () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    stored("localStorage", "treadlab theme", root.dataset.theme === system() ? null : root.dataset.theme);
  });
}
