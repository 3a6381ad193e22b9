// The goldens that failed, in groups. A reviewer ticks some, and copies the command that accepts them.

const ticked = new Set(memory.ticked);

const shellWord = (text) => (/^[\w./=:@%+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

function acceptCommand(goldenDir) {
  const folder = location.protocol === "file:" ? decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "").replace(/^\/(?=[A-Za-z]:)/, "") : report.folder;
  const names = [...ticked].sort();
  return ["treadlab", "accept", "--run", report.run.id,
    folder === "reports/latest" ? [] : ["--report", folder],
    goldenDir === "golden" ? [] : ["--golden", goldenDir],
    names.some((name) => name.startsWith("-")) ? ["--"] : [], names].flat().map(shellWord).join(" ");
}

// review has the goldens that are wanted. Given a test's frames it shows those in full, and otherwise a picture of each.
function review(wanted, frames) {
  const withPictures = !frames;
  const groups = (report.review ?? []).map((g) => ({ ...g, shown: g.goldens.filter(wanted) })).filter((g) => g.shown.length > 0);
  const bar = h(".accept");
  const updates = [];
  const update = () => {
    memory.ticked = [...ticked];
    for (const one of updates) one();
    fill(bar, ticked.size > 0 ? command(`Accept ${figure(ticked.size)}`, acceptCommand(groups[0].dir)) : groups.some((g) => g.shown.some((golden) => golden.acceptable)) && h("p.notice", "Tick the goldens that are right, to get the command that accepts them."));
  };
  const tick = (goldens, label) => {
    const names = goldens.filter((g) => g.acceptable).map((g) => g.name);
    const box = h("input", { type: "checkbox", disabled: names.length ? null : "", onchange() {
      for (const name of names) ticked[box.checked ? "add" : "delete"](name);
      update();
    } });
    updates.push(() => {
      const n = names.filter((name) => ticked.has(name)).length;
      Object.assign(box, { checked: n > 0 && n === names.length, indeterminate: n > 0 && n < names.length });
    });
    return h("label", box, label);
  };
  const goldens = groups.flatMap((g) => g.shown);
  const frameCards = (frames ?? []).map((d) => {
    const [golden, name] = [goldens.find((g) => g.path === d.golden), h("b", d.name)];
    return frameDiff(d, golden?.acceptable ? tick([golden], name) : name);
  });
  // A lone frame's own box is enough.
  const listed = goldens.length === 1 && goldens[0].acceptable && frames?.[0]?.golden === goldens[0].path ? [] : groups;
  const groupCards = listed.map((g) => h(".card.group",
    h(".title", tick(g.shown, h("b", withPictures ? g.title : g.change))),
    h(".members", g.shown.map((golden) => h("figure",
      withPictures && golden.picture && h("a", to({ test: golden.index }), h("img", { src: fileURL(golden.picture), width: golden.width, height: golden.height, alt: `Open the test of ${golden.name}`, loading: "lazy" })),
      h("figcaption", tick([golden], golden.name), withPictures && !golden.picture && h("a", to({ test: golden.index }), " see why")),
      golden.tainted && h("p.muted", "It cannot be accepted, since its test failed for another reason."))))));
  if (!groups.length) return frameCards.length > 0 && frameCards;
  update();
  return [groupCards, frameCards, bar];
}
