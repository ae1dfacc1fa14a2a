// Whether time grows in step with a video's length, and memory not at all.

import { join } from "node:path";
import { Server } from "../../end2end/support/processes.ts";
import { time } from "./harness.ts";
import { CUT_SECONDS, measureRender, writeCuts } from "./render/cuts.ts";

export async function length(): Promise<string[][]> {
  const rows = [["1280x720 footage with sound", "Render", "For each second of video", "Peak memory"]];
  for (const count of [5, 20]) {
    // Each has a state folder of its own, so that the longer finds nothing cached by the shorter.
    const server = new Server();
    try {
      const [folder, seconds] = [join(server.state, "cuts"), count * CUT_SECONDS];
      writeCuts(folder, { count, width: 1280, height: 720 });
      const { milliseconds, peakBytes } = await measureRender(server.state, folder, `${folder}.mp4`);
      rows.push([`${seconds} s, ${count} cuts`, time(milliseconds), time(milliseconds / seconds), `${Math.round(peakBytes / 1e6)} MB`]);
    } finally {
      await server.dispose();
    }
  }
  return rows;
}
