// Ten minutes of footage in a hundred cuts: memory stays bounded, and sound stays with the picture.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { CUT_SECONDS, FPS, measureRender, SIGNAL_BEFORE_END, writeCuts } from "../tests/bench/render/cuts.ts";
import { expect, test } from "./support/test.ts";
import { streamsOf } from "./support/video.ts";

const CUTS = { count: 100, width: 1280, height: 720 };
const SECONDS = CUTS.count * CUT_SECONDS;
const MEMORY_BUDGET = 800e6;

test("a long video of many cuts renders in bounded memory, with its sound in step at the end", async ({ server }) => {
  test.setTimeout(1_800_000);
  const [folder, file] = [join(server.state, "cuts"), join(server.state, "video.mp4")];
  writeCuts(folder, CUTS);

  const { milliseconds, peakBytes } = await measureRender(server.state, folder, file);
  const flash = firstAbove(file, "movie", "signalstats", "lavfi.signalstats.YAVG", 220);
  const beep = firstAbove(file, "amovie", "asetnsamples=96,astats=metadata=1:reset=1", "lavfi.astats.Overall.Peak_level", -12);
  console.log(`${Math.round(milliseconds / 1000)} s, ${Math.round(peakBytes / 1e6)} MB, flash at ${flash} s, beep at ${beep} s`);

  expect(peakBytes).toBeGreaterThan(0);
  expect(peakBytes).toBeLessThan(MEMORY_BUDGET);
  expect(streamsOf(file)).toMatchObject([{ nb_read_frames: String(SECONDS * FPS) }, { codec_name: "aac" }]);
  expect(Math.abs(flash - (SECONDS - SIGNAL_BEFORE_END))).toBeLessThan(0.5 / FPS);
  expect(Math.abs(beep - flash)).toBeLessThan(1 / FPS);
});

/** When a measure of the picture or the sound first passes `level` in the last cut, by the file's own timestamps. */
function firstAbove(file: string, track: "movie" | "amovie", filters: string, measure: string, level: number): number {
  const graph = `${track}=${file}:seek_point=${SECONDS - CUT_SECONDS},${filters}`;
  const args = ["-v", "error", "-f", "lavfi", "-i", graph, "-show_entries", `frame=pts_time:frame_tags=${measure}`, "-of", "json"];
  const probed = execFileSync("ffprobe", args, { encoding: "utf8", maxBuffer: 64e6 });
  const { frames } = JSON.parse(probed) as { frames: { pts_time: string; tags: Record<string, string> }[] };
  return Number(frames.find(({ tags }) => Number(tags[measure]) > level)?.pts_time);
}
