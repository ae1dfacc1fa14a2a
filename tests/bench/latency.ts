// How the browser, HTTP and the command line respond as what they handle grows.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Reply } from "../../end2end/support/processes.ts";
import { median, type Project, ratio, type Studio, time, withStudio } from "./harness.ts";

const ANSWER = "The cut is **ready**. I tightened the opening and held the last card for a beat longer. ".repeat(4);

/** Each measure's name, and its time in milliseconds. */
async function measure(studio: Studio, project: Project, megabytes: number): Promise<Record<string, number>> {
  const { api, server } = studio;
  const open = (url: string, control: string) => () => studio.open(url, control);
  const file = join(server.state, "upload.bin");
  writeFileSync(file, randomBytes(megabytes * 1e6));
  const token = server.run(["token", "create", "admin"]).trim();
  const address = `${server.url}/api/projects/${project.id}/files/uploads/a.bin`;
  const curl = (...args: string[]) => execFileSync("curl", ["-sSf", "--noproxy", "*", "-o", "/dev/null", "--oauth2-bearer", token, ...args, address]);
  const turn = (...calls: Reply[]) => async () => {
    await studio.model.reply(...calls, { text: ANSWER });
    await studio.turn(project, "And again.");
  };
  return {
    "Browser: Projects, until it responds": await median(5, open("/p/video-studio", "input[type=search]:enabled")),
    "Browser: a conversation, until it responds": await median(5, open(`/p/video-studio/${project.id}`, "input[type=file]:enabled")),
    "HTTP: list the projects": await median(21, () => api.get("/api/projects")),
    "HTTP: a turn with an instant model": await median(5, turn()),
    "HTTP: a turn with one command": await median(5, turn({ tool: "execute_shell_command", input: { command: "true" } })),
    "HTTP: list the profiles": await median(21, () => api.get("/api/agent-profiles")),
    "HTTP: upload": await median(3, () => curl("-T", file)),
    "HTTP: download": await median(3, () => curl()),
    "Command line: create a token": await median(5, () => server.run(["token", "create", "admin"])),
    "Command line: validate a product": await median(5, () => server.run(["product", "validate", join(server.products, "queued")])),
  };
}

export function latency(): Promise<string[][]> {
  return withStudio(async (studio) => {
    const project = await studio.createProject("Conversation");
    const grow = async (projects: number, turns: number) => {
      for (let n = 0; n < projects; n++) await studio.createProject(`Project ${n}`);
      const data = { name: "Mine", system_prompt: ANSWER, skills: ["video-creation"] };
      for (let n = 0; n < projects / 10; n++) await studio.api.post("/api/agent-profiles", { data, failOnStatusCode: true });
      await studio.model.reply(...Array.from({ length: turns }, () => ({ text: ANSWER })));
      for (let n = 0; n < turns; n++) await studio.turn(project, `Change number ${n}, please.`);
    };
    await grow(4, 2);
    const small = await measure(studio, project, 5);
    await grow(495, 193);
    const large = await measure(studio, project, 500);
    return [
      ["", "5 projects, 1 profile, 2 turns, 5 MB", "500 projects, 50 profiles, 200 turns, 500 MB", "Growth"],
      ...Object.keys(small).map((name) => [name, time(small[name]), time(large[name]), ratio(large[name], small[name])]),
    ];
  });
}
