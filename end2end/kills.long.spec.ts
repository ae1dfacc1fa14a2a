// The server is killed at random moments while messages pour in. `KILLS_SEED` tries other moments.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "./support/test.ts";
import { descendants, isRunning } from "./support/tree.ts";

const KILLS = 100;
const PLACES = [
  ["video-studio", "claude-code"],
  ["video-studio", "api"],
  ["video-studio", "api"],
  ["queued", "api"],
  ["video-studio", "codex"],
];

interface LoggedEvent {
  seq: number;
  type: string;
  message_id?: string;
  text?: string;
}

test("after 100 kills every acknowledged message is there once, and no process is left", async ({ home: page, server, model }) => {
  let seed = Number(process.env.KILLS_SEED ?? 1);
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const headers = { authorization: `Bearer ${server.run(["token", "create", "admin"]).trim()}`, "content-type": "application/json" };
  const call = (method: string, path: string, body?: object) => fetch(server.url + path, { method, headers, body: JSON.stringify(body) });
  await page.close();

  const sessions: string[] = [];
  for (const [product, provider] of PLACES) {
    await call("PUT", `/api/providers/${provider}`, { api_key: model.key, base_url: model.url });
    const { session_id } = (await (await call("POST", "/api/projects", { product, title: provider })).json()) as { session_id: string };
    expect((await call("PUT", `/api/sessions/${session_id}/provider`, { provider })).status).toBe(200);
    sessions.push(session_id);
  }
  const detach = { tool: "execute_shell_command", input: { command: "setsid sleep 4321 & date >> work/log; sleep 0.3" } };
  await model.reply(...Array.from({ length: 9000 }, () => (random() < 0.3 ? detach : { text: "On it, right away.", word_delay_ms: 10 })));

  // Like a real client, each sends a message again, with its id, until it has been acknowledged.
  const acknowledged = sessions.map(() => 0);
  let processesSeen = 0;
  for (let kill = 0; kill < KILLS; kill++) {
    const [lifetime, pause] = [random() * 1500, random() * 120];
    const senders = sessions.map(async (session_id, index) => {
      for (;;) {
        const message_id = String(acknowledged[index]);
        const reply = await call("POST", "/api/query", { session_id, message_id, message: `Message ${message_id}` }).catch(() => null);
        if (!reply) return;
        if (reply.status !== 429) expect(reply.status).toBe(200);
        if (reply.ok) acknowledged[index]++;
        await sleep(pause);
      }
    });
    await sleep(lifetime);
    const processes = descendants(server.child?.pid);
    processesSeen += processes.length;
    await server.kill();
    await Promise.all(senders);
    await expect.poll(() => [...processes.filter(isRunning), ...server.strays()], { message: `kill ${kill}`, intervals: [20] }).toEqual([]);
    await server.start();
  }

  for (const [index, session] of sessions.entries()) {
    const events: LoggedEvent[] = [];
    for (let more = true; more; ) {
      const reply = (await (await call("GET", `/api/sessions/${session}/events?after=${events.length}`)).json()) as { events: LoggedEvent[]; more: boolean };
      events.push(...reply.events);
      more = reply.more;
    }
    expect(events.every(({ seq }, position) => seq === position + 1)).toBe(true);
    const texts = events.filter(({ type }) => type === "user_message").map(({ text }) => text);
    // The last one may have been stored without its sender hearing of it.
    expect(texts.length - acknowledged[index]).toBeLessThanOrEqual(1);
    expect(texts).toEqual(Array.from({ length: Math.max(texts.length, acknowledged[index]) }, (_, n) => `Message ${n}`));
    const marks = events.filter(({ type }) => type.startsWith("turn_")).map(({ type }) => type[5]);
    expect(marks.join("")).toMatch(/^(se)+$/);
    expect(events.some(({ type }) => type === "assistant_message")).toBe(true);
  }
  console.log(`${acknowledged.reduce((sum, count) => sum + count)} messages, ${processesSeen} processes`);
  expect(processesSeen).toBeGreaterThan(KILLS);
});
