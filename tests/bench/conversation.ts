// A long conversation beside a short one, and many conversations streaming at once.

import { get, type IncomingMessage, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { writeHistory } from "../../end2end/support/history.ts";
import { field } from "../../end2end/support/tree.ts";
import { median, percentile, ratio, type Studio, time, withStudio } from "./harness.ts";

const STREAMS = 200;
/** Ten seconds at 40 tokens a second. */
const REPLY = { clock_words: 400, word_delay_ms: 25 };
/** The streams start over this long, so all run together for most of their time. */
const STAGGER_MS = 2000;

export function conversation(): Promise<string[][]> {
  return withStudio(async (studio) => {
    const { page, api } = studio;
    const measures = async (messages: number) => {
      const { id, session_id } = await studio.createProject(`${messages} messages`);
      writeHistory(studio.server, session_id, messages);
      const url = `/p/video-studio/${id}`;
      return {
        "Browser: open it, until it responds": () => studio.open(url, "input[type=file]:enabled"),
        "Browser: type 40 characters": () => page.getByRole("textbox", { name: "Message" }).pressSequentially("word ".repeat(8)),
        "HTTP: its page": () => api.get(url),
        "HTTP: search": () => api.get(`/api/search?q=question+${messages / 2}.`),
      };
    };
    const both = [await measures(10), await measures(10_000)];
    const rows = [["", "10 messages", "10,000 messages", "Growth"]];
    for (const name of Object.keys(both[0]) as (keyof (typeof both)[0])[]) {
      const times: number[] = [];
      for (const measure of both) {
        await measure["Browser: open it, until it responds"]();
        times.push(await median(15, measure[name]));
      }
      rows.push([name, ...times.map(time), ratio(times[1], times[0])]);
    }
    return rows;
  });
}

export function streaming(): Promise<string[][]> {
  return withStudio(async (studio) => {
    const [direct, through] = [await straightFromModel(studio), await throughServer(studio)];
    const row = (name: string, share: number) => {
      const [without, added] = [percentile(direct, share), percentile(through, share)];
      return [name, time(without), time(added), time(added - without)];
    };
    const peak = field(studio.server.child?.pid ?? 0, "status", "VmHWM") / 1000;
    return [
      [`From token to client, ${STREAMS} streams`, "Straight from the model", "Through AgentWorks", "Added"],
      row("Median", 0.5),
      row("99th percentile", 0.99),
      ["Peak memory", "", `${peak.toFixed(0)} MB`, ""],
    ];
  });
}

function straightFromModel({ model }: Studio): Promise<number[]> {
  return gather(model, (listen) => {
    const headers = { "x-api-key": model.key, "content-type": "application/json" };
    request(`${model.url}/v1/messages`, { method: "POST", headers }, listen("content_block_delta", "message_stop")).end('{"stream": true}');
  });
}

async function throughServer(studio: Studio): Promise<number[]> {
  const { server, model, api } = studio;
  await api.delete("/api/providers/claude-code");
  await api.put("/api/providers/api", { data: { api_key: model.key, base_url: model.url } });
  const authorization = `Bearer ${server.run(["token", "create", "admin"]).trim()}`;
  const sessions: string[] = [];
  while (sessions.length < STREAMS) sessions.push((await studio.createProject("Stream")).session_id);
  return gather(model, (listen) => {
    const session_id = sessions.pop();
    get(`${server.url}/api/sessions/${session_id}/events`, { headers: { authorization, accept: "text/event-stream" } }, listen("text_delta", "turn_ended"));
    const headers = { authorization, "content-type": "application/json" };
    request(`${server.url}/api/query`, { method: "POST", headers }, (reply) => reply.resume()).end(JSON.stringify({ session_id, message: "Go.", message_id: "1" }));
  });
}

/** Gives the reader of a stream whose events of one type hold the words, and of another end it. */
type Listen = (words: string, end: string) => (stream: IncomingMessage) => void;

/** The age in milliseconds of every word on its arrival. Each word is the time at which the model wrote it. */
async function gather(model: Studio["model"], start: (listen: Listen) => void): Promise<number[]> {
  await model.reply(...Array.from({ length: STREAMS }, () => REPLY));
  const [ages, streams]: [number[], Promise<void>[]] = [[], []];
  while (streams.length < STREAMS) {
    const { promise, resolve } = Promise.withResolvers<void>();
    start((words, end) => (stream) => {
      let unfinished = "";
      stream.setEncoding("utf8").on("data", (text: string) => {
        const [now, lines] = [performance.timeOrigin + performance.now(), (unfinished + text).split("\n")];
        unfinished = lines.pop() ?? "";
        for (const line of lines) {
          if (line.includes(words)) for (const [written] of line.matchAll(/\d{16}/g)) ages.push(now - Number(written) / 1000);
          else if (line.includes(end)) resolve(void stream.destroy());
        }
      });
    });
    streams.push(promise);
    await sleep(STAGGER_MS / STREAMS);
  }
  await Promise.all(streams);
  if (ages.length !== STREAMS * REPLY.clock_words) throw new Error(`${ages.length} of ${STREAMS * REPLY.clock_words} words arrived`);
  return ages;
}
