// An MCP server that lists one tool on each page, and never answers `wait`. It says what was cancelled.
/* global console, process, setTimeout */
let cancelled = 0;

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  const tool = (name) => [{ name, inputSchema: { type: "object" } }];
  if (method === "initialize") {
    answer({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "paged", version: "1" } });
  } else if (method === "tools/list") {
    answer(params?.cursor ? { tools: tool("cancelled") } : { tools: tool("wait"), nextCursor: "2" });
  } else if (method === "notifications/cancelled") {
    cancelled += 1;
  } else if (params?.name === "cancelled") {
    answer({ content: [{ type: "text", text: String(cancelled) }] });
  }
});

// It outlives its input, as a careless server would.
setTimeout(() => {}, 60_000);
