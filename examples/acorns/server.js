// Acorns: squirrels race for an acorn. This serves the page, takes moves by POST, and sends the world as server-sent events.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const columns = 12, rows = 7, port = 8080;
const steps = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };
const files = { "/": ["index.html", "text/html; charset=utf-8"], "/game.js": ["game.js", "text/javascript"] };

const world = { round: Date.now(), tick: 0, acorn: { x: 4, y: 3 }, squirrels: [] };
const watchers = new Set();

function join(name, stream) {
  if (!world.squirrels.some((s) => s.name === name)) {
    world.squirrels.push({ name, x: world.squirrels.length % 2 ? columns - 2 : 1, y: 3, score: 0 });
  }
  stream.writeHead(200, { "content-type": "text/event-stream" });
  watchers.add(stream.on("close", () => watchers.delete(stream)));
  console.log(name, "joined");
}

function move(squirrel, [dx, dy]) {
  squirrel.x = Math.max(0, Math.min(columns - 1, squirrel.x + dx));
  squirrel.y = Math.max(0, Math.min(rows - 1, squirrel.y + dy));
  if (squirrel.x === world.acorn.x && squirrel.y === world.acorn.y) {
    squirrel.score++;
    world.acorn = { x: (world.acorn.x + 5) % columns, y: (world.acorn.y + 5) % rows };
  }
}

setInterval(() => {
  world.tick++;
  const text = JSON.stringify(world);
  console.log("treadlab-state " + text);
  for (const stream of watchers) stream.write(`data: ${text}\n\n`);
}, 100);

http.createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://server");
  const name = searchParams.get("name"), way = searchParams.get("way");
  const squirrel = world.squirrels.find((s) => s.name === name);
  if (pathname === "/world" && name) {
    join(name, response);
  } else if (pathname === "/move" && request.method === "POST" && squirrel && Object.hasOwn(steps, way)) {
    move(squirrel, steps[way]);
    response.writeHead(204).end();
  } else if (files[pathname]) {
    const [file, type] = files[pathname];
    response.writeHead(200, { "content-type": type }).end(fs.readFileSync(path.join(__dirname, file)));
  } else {
    response.writeHead(404).end();
  }
}).listen(port, () => console.log("listening on", port));
