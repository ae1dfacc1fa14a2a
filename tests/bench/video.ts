// Each template from the command line, and its check against a bare decode of the same file.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Server } from "../../end2end/support/processes.ts";
import { median, ratio, time } from "./harness.ts";

const SECONDS = { "launch-teaser": 8, numbers: 12, "feature-explainer": 18 };

export async function video(): Promise<string[][]> {
  const server = new Server();
  const file = join(server.state, "video.mp4");
  const rows = [["Template", "Render and check", "Of its length", "Check alone", "Of a bare decode"]];
  for (const [template, seconds] of Object.entries(SECONDS)) {
    const made = await median(1, () => server.run(["render", "--template", template, "-o", file]));
    const checked = await median(3, () => server.run(["check", file]));
    const decoded = await median(3, () => execFileSync("ffmpeg", ["-v", "error", "-i", file, "-f", "null", "-"]));
    rows.push([`${template}, ${seconds} s`, time(made), ratio(made, seconds * 1000), time(checked), ratio(checked, decoded)]);
  }
  await server.dispose();
  return rows;
}
