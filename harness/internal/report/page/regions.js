// A drag over a frame, which gives the region's numbers and saves its pixels for find_image.

// A shorter drag is a click.
const LEAST_DRAG = 4;

// framed marks a node whose pictures show a part of a frame. A region counts from the whole frame's corner.
const framed = ({ left, top, actual }) => ({ "data-corner": `${left ?? 0},${top ?? 0}`, "data-actual": actual && fileURL(actual), title: "Drag to choose a region" });

function setUpRegions() {
  let dragged = false;
  addEventListener("click", (event) => dragged && event.detail > 0 && event.preventDefault(), true);
  addEventListener("pointerdown", (down) => {
    dragged = false;
    const image = down.target.closest?.("[data-corner] .stack:not(.slider), a[data-corner], a.screen")?.querySelector("img");
    if (down.pointerType !== "mouse" || down.button !== 0 || !image?.naturalWidth) return;
    down.preventDefault();
    const [band, over] = [h(".band"), new AbortController()];
    const on = (name, handle) => addEventListener(name, handle, { signal: over.signal });
    const end = () => (over.abort(), band.remove());
    const from = pixelAt(image, down);
    const regionTo = (event) => {
      const [x, y, right, bottom] = [Math.min, Math.max].flatMap((pick) => pixelAt(image, event).map((to, i) => pick(to, from[i])));
      return { x, y, w: right - x + 1, h: bottom - y + 1 };
    };
    on("dragstart", (event) => event.preventDefault());
    on("pointercancel", end);
    on("pointermove", (event) => {
      if (!(dragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= LEAST_DRAG)) return;
      const [r, box] = [regionTo(event), image.getBoundingClientRect()];
      const px = (n) => (n * box.width) / frameSize(image)[0];
      const style = { left: box.left + px(r.x) + "px", top: box.top + px(r.y) + "px", width: px(r.w) + "px", height: px(r.h) + "px" };
      document.body.append(fill(dress(band, { style }), h("code", regionText(image, r))));
    });
    on("pointerup", (event) => (end(), dragged && showRegion(image, regionTo(event))));
  });
}

// isRough says that a picture is one of the step view's, which are JPEGs and may be smaller than the frame.
const isRough = (image) => image.parentElement.matches("a.screen");
const frameSize = (image) => (isRough(image) ? ["width", "height"].map((side) => Number(image.getAttribute(side))) : [image.naturalWidth, image.naturalHeight]);

function pixelAt(image, { clientX, clientY }) {
  const box = image.getBoundingClientRect();
  const shares = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  return frameSize(image).map((side, i) => Math.max(0, Math.min(side - 1, Math.floor(shares[i] * side))));
}

function regionText(image, r) {
  const [left, top] = (image.closest("[data-corner]")?.dataset.corner ?? "0,0").split(",").map(Number);
  return `{ ${left + r.x}, ${top + r.y}, ${r.w}, ${r.h} }`;
}

async function showRegion(image, r) {
  const url = new URL(image.alt === "diff" ? image.closest("[data-actual]").dataset.actual : image.src, location);
  const path = decodeURIComponent(url.pathname).slice(decodeURIComponent(new URL(".", location).pathname).length);
  const [name, frameWidth] = [path.split("/").at(-1), isRough(image) && frameSize(image)[0]];
  const cut = async (src, canvas = h("canvas", { width: r.w, height: r.h })) => {
    const source = Object.assign(new Image(), { src });
    await source.decode();
    const scale = frameWidth ? source.naturalWidth / frameWidth : 1;
    canvas.getContext("2d").drawImage(source, r.x * scale, r.y * scale, r.w * scale, r.h * scale, 0, 0, r.w, r.h);
    return canvas;
  };
  const save = async (src) => h("a", { href: (await cut(src)).toDataURL("image/png"), download: `${name.replace(/\.\w+$/, "")}-part.png` }).click();

  // A page from disk may show the files beside it, but not read them. So it carries some, and asks for the others.
  const readable = location.protocol === "file:" ? JSON.parse($("carried").textContent)[path] : url.href;
  const problem = h("p.muted", { role: "alert" });
  const chooser = h("input", { type: "file", accept: "image/*", hidden: "", onchange: () => {
    const [file] = chooser.files;
    chooser.value = "";
    if (file.name !== name) return fill(problem, `That is ${file.name}. The frame is ${name}.`);
    Object.assign(new FileReader(), { onload: ({ target }) => save(target.result) }).readAsDataURL(file);
    fill(problem);
  } });
  const zoom = Math.max(1, Math.floor(Math.min(8, 400 / r.w, 200 / r.h)));
  const preview = h("canvas", { width: r.w, height: r.h, style: { width: r.w * zoom + "px" } });
  const dialog = h("dialog.region", { "aria-label": "The region", onclose: () => dialog.remove(), onkeydown: (event) => event.stopPropagation() },
    preview,
    command("Region", `region = ${regionText(image, r)}`),
    frameWidth && h("p.muted", "A step's screen is a rough copy. For a picture that matches exactly, drag over a frame from ", h("code", "capture"), "."),
    !readable && [h("p.muted", "A page from disk may not read this frame, so Save PNG asks you for its file."), command("Its file", decodeURIComponent(url.pathname))],
    problem, chooser,
    h(".buttons",
      h("button.save", { type: "button", autofocus: "", onclick: () => (readable ? save(readable) : chooser.click()) }, "Save PNG"),
      h("button", { type: "button", onclick: () => dialog.close() }, "Close")));
  document.body.append(dialog);
  dialog.showModal();
  await cut(url.href, preview);
}
