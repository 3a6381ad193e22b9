// Tells the sink, over TCP, of all that may differ between two runs of a Node program.
const { exec } = require("child_process");
const crypto = require("crypto");
const { once } = require("events");
const net = require("net");
const { setTimeout: sleep } = require("timers/promises");
const { promisify } = require("util");
const v8 = require("v8");
const { Worker, isMainThread, workerData } = require("worker_threads");

const now = () => process.hrtime.bigint() / 1000n;

async function takeTurns({ name, count, turns }) {
  for (let i = 0; i < 5; i++) {
    await sleep(10);
    turns[Atomics.add(count, 0, 1)] = name.charCodeAt(0);
  }
}

async function main() {
  const wire = net.connect(4000, "sink");
  await once(wire, "connect");
  const say = (...words) => wire.write(words.join(" ") + "\n");

  const count = new Int32Array(new SharedArrayBuffer(4)), turns = new Uint8Array(new SharedArrayBuffer(20));
  await Promise.all([..."abcd"].map((name) => once(new Worker(__filename, { workerData: { name, count, turns } }), "exit")));
  say("threads", String.fromCharCode(...turns));

  let began = now();
  for (let i = 0; i < 25; i++) await sleep(100);
  say("timer", now() - began);

  began = now();
  const caught = once(process, "SIGUSR2").then(() => say("signal", now() - began));
  const { stdout } = await promisify(exec)("sleep 0.3; kill -USR2 $PPID; echo $$ at $(date +%s%N)");
  await caught;
  say("child", stdout.trim());

  // JavaScript hides hashes and addresses. The nearest things are the order in which the thread pool finishes, and the heap's size.
  let order = "";
  await Promise.all([..."abcdefghijklmnop"].map((name) => promisify(crypto.pbkdf2)(name, "salt", 500, 8, "sha1").then(() => (order += name))));
  say("order", order, v8.getHeapStatistics().used_heap_size);
  say("random", Math.floor(Math.random() * 2 ** 53), crypto.randomBytes(8).toString("hex"), crypto.randomUUID());
  wire.end();
  await once(wire, "finish");
  wire.destroy();
  console.log("done");
}

if (isMainThread) {
  const alive = setInterval(() => {}, 1000); // a signal's handler alone does not keep Node running
  main().then(() => clearInterval(alive));
} else {
  takeTurns(workerData);
}
