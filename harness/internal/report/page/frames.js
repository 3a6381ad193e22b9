// The viewer of a frame that differs from its golden.

// frameDiff takes the frame's name, with any box that accepts it.
function frameDiff(d, name) {
  const title = h(".title", name, h("span.muted", d.expected ? count(d.pixels, "pixel") + " changed" : "no golden to compare with", ` · at ${duration(d.at)} · `, h("code", d.golden)));
  if (!d.expected) return h(".card.frame", title, h(".stage", framed(d), sheet(d, d.actual, "actual")));
  const views = {
    Diff: () => sheet(d, d.diff, "diff", outlines(d)),
    Actual: () => sheet(d, d.actual, "actual"),
    Expected: () => sheet(d, d.expected, "expected"),
    "Side by side": () => h(".pair", labelled("expected", sheet(d, d.expected, "expected")), labelled("actual", sheet(d, d.actual, "actual"))),
    Slider: () => slider(d),
  };
  const stage = h(".stage", { tabindex: 0, ...framed(d) });
  const tabs = Object.keys(views).map((name) => h("button", { type: "button", role: "tab", "data-view": name, onclick: () => show(name) }, name));
  function show(name) {
    view["frame " + d.name] = name;
    for (const tab of tabs) tab.setAttribute("aria-selected", tab.dataset.view === name);
    fill(stage, views[name]());
  }
  show(view["frame " + d.name] ?? "Diff");
  const enlarge = (on) => (view["full " + d.name] = stage.classList.toggle("full", on));
  const zoom = h("label.zoom", h("input", { type: "checkbox", checked: enlarge(!!view["full " + d.name]) ? "" : null, onchange: (e) => enlarge(e.target.checked) }), "Full size");
  return h(".card.frame", title, panelChanges(d.panels), h(".tabs", { role: "tablist" }, tabs, zoom), stage, closeUps(d));
}

const picture = (path, alt) => h("img", { src: fileURL(path), alt, draggable: "false" });
const labelled = (label, content) => h("figure", h("figcaption", label), content);

// sheet reserves the frame's room, so that the page does not jump between views.
function sheet(d, path, alt, overlay) {
  return h(".stack", dress(picture(path, alt), { width: d.width, height: d.height, onload: fitToFile }), overlay);
}

// fitToFile corrects the guess when the golden has another size than the frame.
function fitToFile({ target }) {
  dress(target, { width: target.naturalWidth, height: target.naturalHeight });
}

function outlines(d) {
  const boxes = svg("svg", { class: "outlines", viewBox: `0 0 ${d.width} ${d.height}` },
    (d.regions ?? []).map((r) => svg("rect", { x: r.x - 4, y: r.y - 4, width: r.w + 8, height: r.h + 8, rx: 3 })));
  const probe = picture(d.diff, "");
  probe.addEventListener("load", () => dress(boxes, { viewBox: `0 0 ${probe.naturalWidth} ${probe.naturalHeight}` }));
  return boxes;
}

// slider lays both pictures over the diff, which is as large as the two together.
function slider(d) {
  const ground = dress(picture(d.diff, ""), { class: "ground", width: d.width, height: d.height, onload: fitToFile });
  const [actual, expected] = [picture(d.actual, "actual"), picture(d.expected, "expected")];
  const fit = () => [actual, expected].forEach((img) => (img.style.width = share(img.naturalWidth, ground.naturalWidth)));
  for (const img of [ground, actual, expected]) img.addEventListener("load", fit);
  const box = h(".stack.slider", { style: { "--at": "50%" } },
    ground, h(".layer.right", actual), h(".layer.left", expected), h(".handle"),
    h("input", {
      type: "range", min: 0, max: 100, step: 0.5, value: 50, "aria-label": "Expected on the left, actual on the right",
      oninput: (e) => box.style.setProperty("--at", e.target.value + "%"),
    }));
  return h("figure.compared", h("figcaption", h("span", "← expected"), h("span", "actual →")), box);
}

function panelChanges(panels) {
  return panels && h(".titled", table(["panel", "expected", "actual"], panels.flatMap((p) => {
    const name = [h("b", p.name), p.pixels > 0 && h("span.muted.nowrap", ` ${figure(p.pixels)} px`)];
    if (!p.text) return [[name, h("span.muted", "the same text"), ""]];
    return p.text.map((c, i) => [i === 0 && name, marked("del", c.was, c.now), c.moved ? h("span.badge.warn", c.moved) : marked("ins", c.now, c.was)]);
  })));
}

// marked highlights the words of text between those that it shares with other at either end.
function marked(tag, text, other) {
  const [words, others] = [text, other].map((s) => s.split(/(\s+)/));
  const most = Math.min(words.length, others.length);
  let [head, tail] = [0, 0];
  while (head < most && words[head] === others[head]) head++;
  while (head + tail < most && words.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const middle = words.slice(head, words.length - tail).join("");
  return h("code", words.slice(0, head).join(""), middle && h(tag, middle), words.slice(words.length - tail).join(""));
}

// closeUps magnifies the changes that are too small to see in the whole frame.
function closeUps(d) {
  const small = (d.regions ?? []).filter((r) => r.w < d.width / 3 && r.h < d.height / 4).slice(0, 3);
  return small.map((r) => {
    const width = Math.min(d.width, Math.max(r.w + 40, 3 * (r.h + 16), 120));
    const height = Math.min(d.height, Math.round(width / 3));
    const corner = (centre, extent, limit) => Math.round(Math.max(0, Math.min(centre - extent / 2, limit - extent)));
    const [x, y] = [corner(r.x + r.w / 2, width, d.width), corner(r.y + r.h / 2, height, d.height)];
    return h(".closeup", { style: { "--real-width": width + 2 + "px" } }, ["expected", "actual", "diff"].map((side) =>
      labelled(side === "diff" ? `diff at ${r.x}, ${r.y}` : side,
        svg("svg", { viewBox: `${x} ${y} ${width} ${height}`, role: "img", "aria-label": `${side}, close up` }, svg("image", { href: fileURL(d[side]) })))));
  });
}
