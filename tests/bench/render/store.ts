// Files that are slow to make and never timed, kept between runs.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../end2end/support/processes.ts";

const STORE = join(ROOT, "target/bench");

/** The file that `make` writes. It is made again when any of `inputs` changes. */
export function kept(name: string, inputs: (string | Buffer)[], make: (file: string) => void): string {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(`${input.length}:`).update(input);
  const file = join(STORE, `${hash.digest("hex").slice(0, 16)}-${name}`);
  if (!existsSync(file)) {
    const unfinished = join(STORE, `unfinished-${process.pid}-${name}`);
    mkdirSync(STORE, { recursive: true });
    make(unfinished);
    renameSync(unfinished, file);
  }
  return file;
}

export function ffmpeg(args: string[]): string {
  return execFileSync("ffmpeg", ["-v", "error", "-nostdin", "-y", ...args], { encoding: "utf8" });
}
