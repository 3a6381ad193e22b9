const form = document.querySelector("form"), canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
const cell = 40, coats = ["#d9732b", "#aab4c0"];
const squirrel = ["##......", "###..#.#", ".##..###", ".##..#e#", ".##.####", ".######.", "..#####.", "..##.##."];
const acorn = ["....c...", "..cccc..", ".cccccc.", ".cccccc.", "..####..", "..####..", "..####..", "...##..."];

function stamp(sprite, x, y, colour) {
  sprite.forEach((row, down) => [...row].forEach((dot, across) => {
    pen.fillStyle = { "#": colour, e: "#000", c: "#6b4423", ".": "transparent" }[dot];
    pen.fillRect(x * cell + 4 + across * 4, y * cell + 4 + down * 4, 4, 4);
  }));
}

// The top row has each squirrel and the acorns that it has won.
function draw(world) {
  for (let y = 0; y < 8; y++) {
    for (let x = 0; x < 12; x++) {
      pen.fillStyle = y === 0 ? "#24331f" : (x + y) % 2 ? "#3f6b35" : "#46753b";
      pen.fillRect(x * cell, y * cell, cell, cell);
    }
  }
  stamp(acorn, world.acorn.x, world.acorn.y + 1, "#e8c170");
  world.squirrels.forEach((s, i) => {
    stamp(squirrel, s.x, s.y + 1, coats[i % 2]);
    stamp(squirrel, 6 * i, 0, coats[i % 2]);
    for (let won = 1; won <= Math.min(s.score, 5); won++) stamp(acorn, 6 * i + won, 0, "#e8c170");
  });
}

form.onsubmit = (event) => {
  event.preventDefault();
  const name = encodeURIComponent(form.querySelector("input").value);
  new EventSource(`/world?name=${name}`).onmessage = ({ data }) => {
    form.hidden = true;
    canvas.hidden = false;
    window.world = JSON.parse(data);
    draw(window.world);
    console.log("treadlab-state " + JSON.stringify(window.world));
  };
  let moves = Promise.resolve(); // one at a time, so that they arrive in order
  onkeydown = ({ key }) => {
    if (!key.startsWith("Arrow")) return;
    const send = () => fetch(`/move?name=${name}&way=${key.slice(5).toLowerCase()}`, { method: "POST" });
    moves = moves.then(send).catch(() => console.log("a move was lost"));
  };
};
