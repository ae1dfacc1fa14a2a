// A video of many cuts, and the time and memory that its render takes. The long test shares this with the benchmark.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { BINARY } from "../../../end2end/support/processes.ts";
import { descendants, field } from "../../../end2end/support/tree.ts";
import { BT709 } from "./media.ts";
import { ffmpeg } from "./store.ts";

export const FPS = 30;
export const CUT_SECONDS = 6;
/** How long before the end of the video the picture turns white and a beep starts. */
export const SIGNAL_BEFORE_END = 1;
const SOURCES = 3;
/** Where in its source the last cut begins: between keyframes. */
const LAST_OFFSET = 1.5;

export interface Cuts {
  count: number;
  width: number;
  height: number;
}

/** Writes a composition of numbered cuts, each with a quiet tone of its own. Only the last has the flash and the beep. */
export function writeCuts(folder: string, { count, width, height }: Cuts): void {
  mkdirSync(folder);
  const source = (name: string, picture: string, sound: string) =>
    ffmpeg([
      ...["-f", "lavfi", "-i", `testsrc2=s=${width}x${height}:r=${FPS},${picture}`, "-f", "lavfi", "-i", `aevalsrc='${sound}':s=44100`],
      ...["-t", String(CUT_SECONDS + 3), "-preset", "veryfast", "-g", "60", "-pix_fmt", "yuv420p", ...BT709, join(folder, name)],
    ]);
  for (let n = 0; n < SOURCES; n++) source(`${n}.mp4`, `hue=h=${n * 100}`, `0.05*sin(2*PI*${220 + n * 110}*t)`);
  const signal = LAST_OFFSET + CUT_SECONDS - SIGNAL_BEFORE_END;
  const during = `between(t,${signal - 0.0001},${signal + 0.19})`;
  source("last.mp4", `drawbox=c=white:t=fill:enable='${during}'`, `if(${during},0.8,0.05)*sin(2*PI*1000*t)`);

  const cuts = Array.from({ length: count }, (_, n) => {
    const [file, offset] = n === count - 1 ? ["last.mp4", LAST_OFFSET] : [`${n % SOURCES}.mp4`, (n % 7) * 0.4];
    const slot = `class="clip" data-start="${n * CUT_SECONDS}" data-duration="${CUT_SECONDS}"`;
    return `<video id="cut-${n}" ${slot} src="${file}" data-media-start="${offset.toFixed(1)}" data-has-audio="true"></video>
      <p ${slot}>Cut ${n + 1}</p>`;
  });
  writeFileSync(
    join(folder, "index.html"),
    `<!doctype html>
    <style>
      body { margin: 0; background: black; }
      video { position: absolute; inset: 0; width: ${width}px; height: ${height}px; }
      p { position: absolute; left: 4vw; top: 80vh; margin: 0; color: white; font: 700 8vh Inter; }
    </style>
    <div data-composition-id="main" data-no-timeline data-width="${width}" data-height="${height}" data-fps="${FPS}"
      data-start="0" data-duration="${count * CUT_SECONDS}">${cuts.join("\n")}</div>`,
  );
}

/** Renders from the command line. `peakBytes` is of all its processes together, with shared pages counted once. */
export async function measureRender(state: string, folder: string, output: string): Promise<{ milliseconds: number; peakBytes: number }> {
  const start = performance.now();
  const env = { PATH: process.env.PATH, HOME: state, AGENTWORKS_STATE_ROOT: state, AGENTWORKS_CHROMIUM: process.env.AGENTWORKS_CHROMIUM };
  const child = spawn(process.env.BENCH_BINARY ?? BINARY, ["render", folder, "-o", output], { env, stdio: ["ignore", "ignore", "pipe"] });
  let peakBytes = 0;
  const sampler = setInterval(() => (peakBytes = Math.max(peakBytes, treeMemory(child.pid))), 250);
  try {
    const [errors] = await Promise.all([text(child.stderr), once(child, "close")]);
    if (child.exitCode !== 0) throw new Error(`The render failed: ${errors}`);
    return { milliseconds: performance.now() - start, peakBytes };
  } finally {
    clearInterval(sampler);
  }
}

function treeMemory(root: number | undefined): number {
  return root ? [root, ...descendants(root)].reduce((sum, pid) => sum + field(pid, "smaps_rollup", "Pss") * 1024, 0) : 0;
}
