// Gives Pi our tools. A call travels as a question to the user, which RPC mode puts on the pipe.

import { readFileSync } from "node:fs";
import { URL } from "node:url";

export default function (pi) {
  for (const tool of JSON.parse(readFileSync(new URL("tools.json", import.meta.url), "utf8"))) {
    pi.registerTool({
      ...tool,
      label: tool.name,
      async execute(_id, input, signal, _onUpdate, context) {
        const answer = await context.ui.input(tool.name, JSON.stringify(input), { signal });
        if (answer === undefined) throw new Error("The call was cancelled.");
        return JSON.parse(answer);
      },
    });
  }
  pi.on("session_start", (_event, context) => context.ui.setStatus("tools", "ready"));
}
