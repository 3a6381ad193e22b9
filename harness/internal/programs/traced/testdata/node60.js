// node node60.js OTHER-HOST SECONDS: sends the other a datagram 60 times a second, and counts those that it gets.
const [other, seconds] = process.argv.slice(2);
const socket = require("dgram").createSocket("udp4");
let sent = 0, heard = 0;
socket.on("message", () => heard++);
socket.bind(4000, () => {
  const began = performance.now();
  (function tick() {
    socket.send(`tick ${++sent}`, 4000, other);
    if (sent < 60 * seconds) return setTimeout(tick, began + (sent * 1000) / 60 - performance.now());
    setTimeout(() => {
      console.log(`sent ${sent}, heard ${heard}`);
      socket.close();
    }, 500);
  })();
});
