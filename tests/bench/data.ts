// Long tables, large uploads and ranged reads.

import { execFile, execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { field } from "../../end2end/support/tree.ts";
import { median, percentile, ratio, type Studio, time, withStudio } from "./harness.ts";

const CURL = ["-sSf", "--noproxy", "*"];
const FILE_MB = 2000;
const TOWNS = ["Leith", "Oban", "São Paulo", "Wick", "Zürich", "Kyoto", "Accra"];

function csv(rows: number): string {
  const row = (_: unknown, n: number) => {
    const day = new Date(1.7e12 + n * 6e5).toISOString().slice(0, 10);
    return `${n},${day},${TOWNS[n % 7]},Customer ${(n * 7919) % 9973},${(((n * 104_729) % 100_000) / 100).toFixed(2)},${n % 13},"Note, ${n.toString(36)}",${n % 3 ? "paid" : "open"}`;
  };
  return `Order,Day,Town,Customer,Total,Items,Note,State\n${Array.from({ length: rows }, row).join("\n")}`;
}

async function measureTable(studio: Studio, rows: number): Promise<Record<string, number>> {
  const { api, model } = studio;
  const [project, data] = [await studio.createProject("Orders"), csv(rows)];
  const at = (rest: string) => `/api/projects/${project.id}/${rest}`;
  const upload = () => api.put(at("files/uploads/a.csv"), { data, failOnStatusCode: true });
  await upload();
  await model.reply({ tool: "present", input: { kind: "data.table", title: "Orders", payload: { file: "uploads/a.csv" } } }, { text: "Done." });
  await studio.turn(project, "Show the orders.");
  const open = () => studio.open(`/p/video-studio/${project.id}?panel=results`, ".sheet td");
  await open();
  const afresh: number[] = [];
  for (let run = 0; run < 9; run++) {
    await studio.page.goto("about:blank");
    await upload();
    afresh.push(await median(1, open));
  }
  let count = 0;
  const get = (rest: () => string) => () => api.get(at(`${rest()}&file=uploads/a.csv`), { failOnStatusCode: true });
  return {
    "Browser: the first screen, of a file that has just changed": percentile(afresh, 0.5),
    "Browser: the first screen again": await median(9, open),
    "HTTP: a page of 200 rows": await median(9, get(() => "table?offset=50")),
    "HTTP: sort by text": await median(9, get(() => `table?sort=Customer&descending=${++count % 2 === 0}`)),
    "HTTP: filter": await median(9, get(() => `table?filter=oban ${++count}`)),
    "HTTP: export as CSV": await median(3, get(() => "table/csv?offset=0")),
    "HTTP: export as XLSX": await median(3, get(() => "table/xlsx?offset=0")),
  };
}

export function tables(): Promise<string[][]> {
  return withStudio(async (studio) => {
    const [small, large] = [await measureTable(studio, 100), await measureTable(studio, 100_000)];
    return [["", "100 rows", "100,000 rows", "Growth"], ...Object.keys(small).map((name) => [name, time(small[name]), time(large[name]), ratio(large[name], small[name])])];
  });
}

/** Serves `folder` with sendfile and no log. `tcp_nopush` would hold each small range back for 26 ms. */
async function startNginx(folder: string, scratch: string): Promise<{ url: string; stop: () => void }> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  probe.close();
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${scratch}/${name};`).join(" ");
  const server = `server { listen 127.0.0.1:${port}; root ${folder}; }`;
  writeFileSync(join(scratch, "nginx.conf"), `daemon off; master_process off; pid ${scratch}/nginx.pid; events {} http { sendfile on; access_log off; ${paths} ${server} }`);
  const child = spawn("nginx", ["-e", "stderr", "-c", join(scratch, "nginx.conf")], { env: { PATH: `${process.env.PATH}:/usr/sbin` }, stdio: "inherit" });
  const url = `http://127.0.0.1:${port}/a.bin`;
  execFileSync("curl", [...CURL, "-I", "--retry", "5", "--retry-connrefused", url], { stdio: "ignore" });
  return { url, stop: () => child.kill() };
}

export function transfer(): Promise<string[][]> {
  return withStudio(async (studio) => {
    const [{ server }, project] = [studio, await studio.createProject("Footage")];
    const [file, block, pid] = [join(server.state, "a.bin"), randomBytes(100e6), server.child?.pid ?? 0];
    for (let written = 0; written < FILE_MB; written += 100) appendFileSync(file, block);
    const [ours, token] = [`${server.url}/api/projects/${project.id}/files/uploads/a.bin`, server.run(["token", "create", "admin"]).trim()];

    const before = field(pid, "status", "VmRSS");
    writeFileSync(`/proc/${pid}/clear_refs`, "5");
    const uploaded = await median(1, () => promisify(execFile)("curl", [...CURL, "--oauth2-bearer", token, "-T", file, ours]));
    const added = ((field(pid, "status", "VmHWM") - before) * 1024) / 1e6;
    const rows = [["", "AgentWorks", "nginx", "Our speed"], ["A 2 GB upload", `${time(uploaded)}, adding ${added.toFixed(1)} MB`, "", ""]];

    const nginx = await startNginx(join(server.state, "projects", project.id, "workspace/uploads"), server.state);
    for (const [count, bytes, size] of [[2000, 64e3, "64 kB"], [1000, 1e6, "1 MB"], [100, 16e6, "16 MB"]] as const) {
      const read = (url: string) => {
        const range = (_: unknown, n: number) => {
          const start = ((n * 7919) % (FILE_MB - 16)) * 1e6;
          return `silent\nfail\nnoproxy = *\noauth2-bearer = ${token}\nrange = ${start}-${start + bytes - 1}\noutput = /dev/null\nurl = ${url}\n`;
        };
        const input = Array.from({ length: count }, range).join("next\n");
        return median(1, () => execFileSync("curl", ["--fail-early", "--config", "-"], { input }));
      };
      const runs: number[][] = [];
      for (let run = 0; run < 9; run++) runs.push([await read(ours), await read(nginx.url)]);
      const [own, theirs] = [0, 1].map((side) => percentile(runs.map((run) => run[side]), 0.5));
      rows.push([`${count.toLocaleString("en")} ranges of ${size}`, time(own), time(theirs), ratio(theirs, own)]);
    }
    nginx.stop();
    return rows;
  });
}
