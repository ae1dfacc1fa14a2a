import { execFileSync } from "node:child_process";
import type { Server } from "../../../end2end/support/processes.ts";

/** `agentworks render`, from the release build or from the program that `BENCH_BINARY` names. */
export function renderWithOurs(server: Server, folder: string, output: string): void {
  const args = ["render", folder, "-o", output];
  const other = process.env.BENCH_BINARY;
  if (other) execFileSync(other, [...args, "--state-root", server.state], { stdio: "pipe" });
  else server.run(args);
}
