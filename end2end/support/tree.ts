// Reads the machine's process table.

import { readdirSync, readFileSync } from "node:fs";

export function processIds(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

/** One of a process's files in /proc, which is empty when the process has just ended or is not ours to read. */
export function processFile(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES"].includes((error as NodeJS.ErrnoException).code ?? "")) return "";
    throw error;
  }
}

/** The number on one line of such a file, or 0. */
export function field(pid: number, file: string, name: string): number {
  return Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(processFile(pid, file))?.[1] ?? 0);
}

export function descendants(root: number | undefined): number[] {
  const pids = processIds();
  const parents = new Map(pids.map((pid) => [pid, field(pid, "status", "PPid")]));
  const below = (pid: number): number[] => pids.filter((other) => parents.get(other) === pid).flatMap((child) => [child, ...below(child)]);
  return root ? below(root) : [];
}

/** A process that nobody has reaped yet has no command line. */
export function isRunning(pid: number): boolean {
  return processFile(pid, "cmdline") !== "";
}
