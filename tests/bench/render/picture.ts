// How close a video is to lossless frames of the same composition.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { browserPath } from "../../../end2end/support/processes.ts";
import { BT709 } from "./media.ts";
import { LOSSLESS, peerVersion, renderWithPeer } from "./peer.ts";
import { ffmpeg, kept } from "./store.ts";

const CONVERT = ["-vf", "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p", ...BT709];

/** The peer's PNG frames of a composition, converted once to BT.709 4:2:0 and stored without further loss. */
export function reference(name: string, folder: string): string {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => statSync(join(folder, file)).isFile());
  const contents = files.sort().flatMap((file) => [file, readFileSync(join(folder, file))]);
  const chromium = execFileSync(browserPath(), ["--version"], { stdio: "pipe" });
  return kept(`${name}.mkv`, [chromium, peerVersion(), ...LOSSLESS.flags, ...CONVERT, ...contents], (file) => {
    console.error(`Making the lossless frames of ${name}, once`);
    const scratch = mkdtempSync(join(tmpdir(), "frames-"));
    try {
      renderWithPeer(folder, join(scratch, "frames"), LOSSLESS);
      const frames = ["-framerate", "30", "-pattern_type", "glob", "-i", join(scratch, "frames/*.png")];
      ffmpeg([...frames, ...CONVERT, "-c:v", "libx264", "-preset", "ultrafast", "-qp", "0", file]);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  });
}

export interface Psnr {
  /** Of the mean squared error over all frames, so that a few perfect frames cannot hide bad ones. */
  mean: number;
  worst: number;
}

/** Compares frame with frame by number, whatever their timestamps. */
export function psnr(video: string, lossless: string): Psnr {
  const [has, needs] = [frameCount(video), frameCount(lossless)];
  if (has !== needs) throw new Error(`${video} has ${has} frames and should have ${needs}`);
  const graph = "[0:v]settb=1/30,setpts=N[a];[1:v]settb=1/30,setpts=N[b];[a][b]psnr=stats_file=-";
  const stats = ffmpeg(["-i", video, "-i", lossless, "-filter_complex", graph, "-an", "-f", "null", "-"]);
  // The error itself is printed with too few digits, so it is recovered from the decibels.
  const errors = [...stats.matchAll(/psnr_avg:(\S+)/g)].map(([, decibels]) => (decibels === "inf" ? 0 : 10 ** (-Number(decibels) / 10)));
  if (errors.length !== needs) throw new Error(`Only ${errors.length} of the ${needs} frames of ${video} decode`);
  const mean = errors.reduce((sum, error) => sum + error) / errors.length;
  return { mean: -10 * Math.log10(mean), worst: -10 * Math.log10(Math.max(...errors)) };
}

function frameCount(video: string): number {
  const count = ["-select_streams", "v", "-count_packets", "-show_entries", "stream=nb_read_packets", "-of", "csv=p=0"];
  return parseInt(execFileSync("ffprobe", ["-v", "error", ...count, video], { encoding: "utf8" }));
}
