// Conversations that would take minutes to hold, written straight into a server's log.

import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Server } from "./processes.ts";

const ANSWER = "The cut is **ready**. I tightened the opening and held the last card for a beat longer. ".repeat(3);

/** Fills an empty conversation with `messages` messages, half of them the user's and half the answers. */
export function writeHistory(server: Server, session: string, messages: number): void {
  const database = new DatabaseSync(join(server.state, "db/agentworks.sqlite"), { timeout: 30_000 });
  const insert = database.prepare("INSERT INTO events (conversation_id, seq, message_id, body, created_at) VALUES (?, ?, ?, ?, ?)");
  let seq = 0;
  database.exec("BEGIN IMMEDIATE");
  for (let turn = 1; turn <= messages / 2; turn++) {
    const [message_id, text] = [`old-${turn}`, `${ANSWER}Answer ${turn}.`];
    const events = [
      { type: "user_message", message_id, text: `Question ${turn}.`, attachments: [] },
      { type: "turn_started", by_agent: true },
      { type: "message_delivered", message_id },
      ...(text.match(/.{1,40}/g) ?? []).map((text) => ({ type: "text_delta", text })),
      { type: "assistant_message", text },
      { type: "turn_ended", outcome: "completed" },
    ];
    for (const event of events) {
      insert.run(session, ++seq, event.type === "user_message" ? message_id : null, JSON.stringify(event), new Date().toISOString());
    }
  }
  database.prepare("UPDATE conversations SET last_seq = ? WHERE id = ?").run(seq, session);
  database.exec("COMMIT");
  database.close();
}
