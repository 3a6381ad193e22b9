const fs = require("fs");
require("http").createServer((request, response) => {
  response.writeHead(request.url == "/" ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
  response.end(request.url == "/" ? fs.readFileSync("index.html") : "");
}).listen(8080, () => console.log("listening"));
