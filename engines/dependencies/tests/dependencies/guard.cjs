// Loaded before the third party's server: keeps it on loopback, prints its port and makes it ask for a key.
/* global console */
const { Server } = require("node:http");
const { emit, listen } = Server.prototype;

Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log(`port ${this.address().port}`));
};

Server.prototype.emit = function (event, request, response, ...rest) {
  if (event === "request" && request.headers.authorization !== "Bearer the-secret-value") {
    return response.writeHead(403).end();
  }
  return emit.call(this, event, request, response, ...rest);
};
