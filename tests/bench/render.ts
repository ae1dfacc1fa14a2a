// Our renderer beside HyperFrames, cold, on the same folders. `BENCH_ONLY=teaser,footage` picks rows.

import { join } from "node:path";
import { Server } from "../../end2end/support/processes.ts";
import { median, ratio, time } from "./harness.ts";
import { assemble, type Composition, COMPOSITIONS, rewrite } from "./render/compositions.ts";
import { renderWithOurs } from "./render/ours.ts";
import { installPeer, renderWithPeer } from "./render/peer.ts";
import { psnr, reference } from "./render/picture.ts";

const EDITED = "explainer";

interface Times {
  theirs: number;
  ours: number;
}

export async function render(): Promise<string[][]> {
  const compositions = chosen();
  installPeer();
  const rows = [["Composition", "HyperFrames", "AgentWorks", "Speed", "Their PSNR in dB, mean / worst", "Ours"]];
  const report = (label: string, { theirs, ours }: Times, pictures = ["", ""]) => {
    const row = [label, time(theirs), time(ours), ratio(theirs, ours), ...pictures];
    console.error(row.join(" | "));
    rows.push(row);
  };

  const server = new Server();
  try {
    const speeds: number[] = [];
    for (const composition of compositions) {
      const folder = join(server.state, composition.name);
      assemble(composition, folder);
      const lossless = reference(composition.name, folder);
      const outputs = [`${folder}-theirs.mp4`, `${folder}-ours.mp4`];
      const theirs = await median(1, () => renderWithPeer(folder, outputs[0], composition.peer));
      const ours = await median(1, () => renderWithOurs(server, folder, outputs[1]));
      const pictures = outputs.map((file) => psnr(file, lossless)).map(({ mean, worst }) => `${mean.toFixed(1)} / ${worst.toFixed(1)}`);
      report(`${composition.name}: ${composition.about}`, { theirs, ours }, pictures);
      speeds.push(theirs / ours);
      if (composition.name === EDITED) report(`${EDITED} after a one-line edit`, { theirs, ours: await afterEdit(server, folder) });
    }
    const mean = speeds.reduce((product, speed) => product * speed) ** (1 / speeds.length);
    return [...rows, [`Geometric mean of ${speeds.length} cold renders`, "", "", ratio(mean, 1), "", ""]];
  } finally {
    await server.dispose();
  }
}

function chosen(): Composition[] {
  const known = COMPOSITIONS.map(({ name }) => name);
  const names = process.env.BENCH_ONLY ? process.env.BENCH_ONLY.split(",") : known;
  if (!names.every((name) => known.includes(name))) throw new Error(`BENCH_ONLY takes any of: ${known.join(",")}`);
  return COMPOSITIONS.filter(({ name }) => names.includes(name));
}

/** Changes a heading in the middle of a video that has been rendered, and times the next render. */
function afterEdit(server: Server, folder: string): Promise<number> {
  rewrite(join(folder, "index.html"), (page) => page.replace("More heat for each unit", "Three times the heat"));
  return median(1, () => renderWithOurs(server, folder, `${folder}-after.mp4`));
}
