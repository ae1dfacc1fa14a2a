// HyperFrames, the renderer that ours is compared with.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { browserPath } from "../../../end2end/support/processes.ts";

const PEER = join(import.meta.dirname, "../peer");
export const PACKAGES = join(PEER, "node_modules");

const SWITCHES = ["NO_TELEMETRY", "NO_UPDATE_CHECK", "NO_AUTO_INSTALL", "NO_OPTIONAL_INSTALL", "SKIP_SKILLS", "NO_PREVIEW_DISCOVERY", "NO_ORPHAN_CLEANUP"];

export interface Settings {
  flags: string[];
  env?: Record<string, string>;
}

/** Its fastest settings with a picture comparable to ours. */
export const USUAL: Settings = { flags: ["-w", "2"] };
/** The same where ffmpeg can lay the page over plain footage. */
export const PASSTHROUGH: Settings = { flags: ["-w", "2", "-q", "draft", "--crf", "16"], env: { HF_VIDEO_LAYER_PASSTHROUGH: "true" } };
/** A folder of PNG files, with no lossy step for footage either. */
export const LOSSLESS: Settings = { flags: ["-w", "2", "--format", "png-sequence", "--video-frame-format", "png"] };

export function installPeer(): void {
  const [lock, stamp] = [readFileSync(join(PEER, "package-lock.json")), join(PACKAGES, ".installed")];
  if (existsSync(stamp) && readFileSync(stamp).equals(lock)) return;
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel", "error"], { cwd: PEER, stdio: ["ignore", 2, 2] });
  writeFileSync(stamp, lock);
}

export function peerVersion(): string {
  return (JSON.parse(readFileSync(join(PACKAGES, "hyperframes/package.json"), "utf8")) as { version: string }).version;
}

/** A cold render, with no network and no sight of other processes, since it would end browsers that it takes for strays. */
export function renderWithPeer(folder: string, output: string, settings: Settings): void {
  const home = mkdtempSync(join(tmpdir(), "peer-"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    DO_NOT_TRACK: "1",
    HYPERFRAMES_BROWSER_PATH: browserPath(),
    PRODUCER_HEADLESS_SHELL_PATH: browserPath(),
    ...Object.fromEntries(SWITCHES.map((name) => [`HYPERFRAMES_${name}`, "1"])),
    ...settings.env,
  };
  const apart = ["--dev-bind", "/", "/", "--proc", "/proc", "--unshare-net", "--unshare-pid", "--die-with-parent"];
  const render = [join(PACKAGES, ".bin/hyperframes"), "render", folder, "-o", output, "--frames-cache-dir", "off", ...settings.flags];
  try {
    execFileSync("bwrap", [...apart, ...render], { env, cwd: home, stdio: "pipe", encoding: "utf8", maxBuffer: 64e6 });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
