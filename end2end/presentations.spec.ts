// Every kind of presentation, the previews of files, and a dashboard that an agent builds.

import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Frame, Locator, Page } from "@playwright/test";
import { present, projectApi, put, turn } from "./support/agent.ts";
import { inspect } from "./support/inspect.ts";
import { browserPath, type Reply } from "./support/processes.ts";
import { expect, LOGO, sessionOf, test } from "./support/test.ts";

const DASHBOARD = readFileSync(join(import.meta.dirname, "support/dashboard.html"), "utf8");
const MONTHS = ["2026-01-01", "2026-02-01", "2026-03-01", "2026-04-01", "2026-05-01", "2026-06-01"];
const VIEWS = { columns: ["Month", "Web", "Social"], rows: MONTHS.map((month, index) => [month, 1200 + 310 * index, 2400 - 45 * index ** 2]) };

// Without these, WebRTC would never try a server on loopback, and so its test could not fail.
test.use({ launchOptions: { executablePath: browserPath(), args: ["--disable-features=WebRtcHideLocalIpsWithMdns", "--allow-loopback-in-peer-connection"] } });

function result(page: Page, name: string): Locator {
  return page.getByRole("region", { name: "Results" }).getByRole("article", { name, exact: true });
}

function write(path: string, content: string): Reply {
  return { tool: "write_file", input: { path, content } };
}

function manifest(capabilities: string): Reply {
  const surfaces = "[{ id: cuts, title: Production, slot: workspace-panel }, { id: wide, title: Overview, slot: workspace-main }]";
  return write("ui/manifest.yaml", `schema_version: 1\nid: production\nsurfaces: ${surfaces}\nrequested_capabilities: [${capabilities}]`);
}

async function frameOf(page: Page): Promise<Frame> {
  await expect(page.frameLocator("iframe").getByRole("heading")).toBeVisible();
  return page.mainFrame().childFrames()[0];
}

test("every kind is shown", async ({ chat: page, model, server }) => {
  await put(page, "work/logo.svg", readFileSync(LOGO));
  await put(page, "work/theme.wav", execFileSync("ffmpeg", "-v error -f lavfi -i sine=d=2 -f wav -".split(" ")));
  await put(page, "work/script.txt", "Open on the desk.");
  await put(page, "work/report.html", `<h1></h1><script>report.query("SELECT 6 * 7 AS n").then(([{ n }]) => (document.querySelector("h1").textContent = n))</script>`);
  const charts = ["bar", "line", "area", "scatter"].map((type) => present("data.chart", type, { type, ...VIEWS, stacked: type === "area" }));
  const told = await turn(
    page,
    model,
    present("text.markdown", "Script", { text: "A **bold** opening. <script>alert(1)</script>" }, [{ label: "Revise", asks: "What should change?" }]),
    present("media.image", "Logo", { path: "work/logo.svg", alt: "The mark" }),
    present("media.audio", "Theme", { path: "work/theme.wav", note: "Two seconds of it." }),
    present("artifact.file", "Script file", { path: "work/script.txt" }),
    present("report", "Report", { path: "work/report.html" }),
    present("data.cards", "Ideas", { cards: [{ title: "Desk at dawn", text: "Slow and warm.", image: "work/logo.svg", badge: "Favourite" }, { title: "Source", url: "https://example.com/" }] }),
    present("progress.task", "Rendering", { state: "running", done: 2, total: 3, unit: "cuts", steps: [{ label: "Teaser", state: "done" }, { label: "Story", state: "failed" }, { label: "Loop", state: "pending" }] }),
    present("notification", "Heads up", { level: "warning", text: "The logo is small." }),
    present("data.table", "Views", VIEWS),
    ...charts,
    present("data.chart", "pie", { type: "pie", columns: ["Channel", "Spend"], rows: [["Web", 5200], ["Social", 3100], ["Print", 900]], unit: "$" }),
    present("data.metrics", "This month", { metrics: [{ label: "Views", value: 48210, change: "+12% on May", good: true }, { label: "Spend", value: 9200.5, unit: "$", change: "+3%", good: false }] }),
  );
  expect(told.match(/The user can see it/g)).toHaveLength(15);
  await page.getByRole("link", { name: "Results" }).click();

  await expect(result(page, "Script").locator("strong")).toHaveText("bold");
  await expect(result(page, "Script")).toContainText("<script>alert(1)</script>");
  await expect(page.getByRole("img", { name: "The mark" })).toHaveJSProperty("naturalWidth", 200);
  await expect(result(page, "Theme").locator("audio")).toHaveJSProperty("duration", 2);
  await expect(result(page, "Script file").getByRole("link", { name: "Download" })).toHaveAttribute("download", "script.txt");
  await expect(result(page, "Report").frameLocator("iframe").getByRole("heading")).toHaveText("42");
  await expect(result(page, "Ideas").getByRole("heading", { level: 3 })).toHaveText(["Desk at dawn", "Source"]);
  await expect(result(page, "Rendering")).toContainText("In progress, 2 of 3 cuts");
  await expect(result(page, "Views").getByRole("row")).toHaveCount(7);
  await expect(result(page, "This month")).toContainText(/48,210.*\$9,200.50/);
  for (const type of ["bar", "line", "area", "scatter", "pie"]) {
    await result(page, type).getByRole("group").first().press("ArrowRight");
    await expect(result(page, type).getByRole("status")).toContainText(type === "pie" ? "$5,200" : "1,200");
  }
  await result(page, "line").getByRole("button", { name: "Web" }).click();
  await result(page, "line").getByRole("group").first().hover();
  await expect(result(page, "line").getByRole("status").getByRole("listitem")).toHaveText([/^Social/]);
  await result(page, "line").getByRole("button", { name: "Web" }).click();
  for (const name of ["This month", "area", "bar", "Rendering", "Logo"]) {
    await inspect(page, `results-${name.replace(" ", "-")}`, () => result(page, name).evaluate((card) => card.scrollIntoView()));
  }

  await result(page, "Heads up").getByRole("button", { name: "Dismiss" }).click();
  await expect(result(page, "Heads up")).toBeHidden();
  await result(page, "Logo").getByRole("button", { name: "Remove" }).click();
  await page.getByRole("button", { name: "Confirm" }).click();
  await expect(result(page, "Logo")).toBeHidden();
  await result(page, "Script").getByRole("button", { name: "Revise" }).click();
  await page.getByLabel("What should change?").fill("Make it shorter.");
  await put(page, "work/report.html", "<h1>Revised</h1>");
  await model.reply(present("text.markdown", "Script", { text: "Revised." }, [{ label: "Revise", asks: "What should change?" }]), present("report", "Report", { path: "work/report.html" }), { text: "Both revised." }, { text: "Shorter it is." });
  await page.request.post("/api/query", { data: { session_id: sessionOf(page), message: "Revise.", message_id: "meanwhile" } });
  await expect(page.getByText("Both revised.")).toBeAttached();
  await expect(result(page, "Report").frameLocator("iframe").locator("h1")).toHaveText("Revised");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Shorter it is.")).toBeVisible();

  // As a later release might leave it.
  const database = join(server.state, projectApi(page).replace("/api", ""), "workspace/db/db.sqlite");
  execFileSync("python3", ["-c", "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])", database, "UPDATE ui_presentations SET kind = 'media.hologram' WHERE title = 'Script'"]);
  await page.reload();
  await expect(result(page, "Script")).toContainText("This version of the app cannot show it.");
});

test("an approval and a form are answered in the conversation, after a restart", async ({ chat: page, model, server }) => {
  const fields = [
    { id: "name", label: "Product", required: true, default: "LumaDesk" },
    { id: "length", label: "Seconds", type: "number" },
    { id: "look", label: "Look", type: "choice", options: ["Calm", "Loud"], hint: "You can change it later." },
    { id: "music", label: "With music", type: "boolean" },
  ];
  const brief = (text: string) => ({ tool: "present", input: { kind: "form.request", title: "Brief", key: "brief", payload: { text, fields } } });
  await turn(page, model, present("approval.request", "Buy the track", { text: "It costs **$40**.", consequence: "Your card is charged." }), brief("A few questions."));
  const address = page.url();
  await page.goto("about:blank");
  await server.kill();
  await server.start();
  await page.goto(address);
  const card = (name: string) => page.getByRole("log").getByRole("article", { name });
  await expect(card("Brief")).toContainText("Waiting for you");
  await expect(card("Brief").getByRole("button", { name: "Send" })).toBeInViewport();
  await inspect(page, "requests");

  await model.reply({ text: "Bought." });
  await card("Buy the track").getByLabel("Comment").fill("Only this once.");
  await card("Buy the track").getByRole("button", { name: "Approve" }).click();
  await page.getByRole("dialog").filter({ hasText: "Your card is charged." }).getByRole("button", { name: "Confirm" }).dblclick();
  await expect(page.getByText("Bought.")).toBeVisible();
  await expect(card("Buy the track")).toContainText("Approved");
  await card("Brief").getByLabel("Seconds").fill("7.5");
  await card("Brief").getByLabel("Look").selectOption("Calm");
  await turn(page, model, brief("One more thing."));
  await expect(card("Brief")).toContainText("One more thing.");
  await model.reply({ text: "Noted." });
  await card("Brief").getByRole("button", { name: "Send" }).click();
  await expect(page.getByText("Noted.")).toBeVisible();
  await expect(page.locator(".bubble")).toHaveText(["Go on.", "I approve “Buy the track”\nComment: Only this once.", "Go on.", "My answers to “Brief”\nProduct: LumaDesk\nSeconds: 7.5\nLook: Calm\nWith music: No"]);
  await inspect(page, "requests-answered");
});

test("a long table scrolls, sorts, filters, exports and follows its file", async ({ chat: page, model, expectedErrors }) => {
  await put(page, "uploads/views.csv", `Clip,Views\n${Array.from({ length: 100_000 }, (_, index) => `Clip ${index + 1},${(index * 7919) % 100_000}`).join("\n")}`);
  await turn(page, model, present("data.table", "Views", { file: "uploads/views.csv" }));
  await page.getByRole("log").getByRole("link", { name: "Views" }).click();
  const [table, cells] = [result(page, "Views"), result(page, "Views").getByRole("cell")];
  await expect(table.getByText("100,000 rows")).toBeVisible();
  await table.getByRole("group").press("End");
  await expect(cells.nth(22)).toHaveText("Clip 100000");
  await expect(cells.nth(22)).toBeInViewport({ ratio: 0.9 });
  await expect(cells).toHaveCount(24);
  await table.getByRole("button", { name: "Views" }).click();
  await table.getByRole("button", { name: "Views" }).click();
  await expect(cells.nth(1)).toHaveText("99999");
  await table.getByLabel("Filter").fill("views<2");
  await expect(table.getByRole("status")).toHaveText("2 of 100,000 rows");
  await table.getByRole("button", { name: "Export" }).click();
  const download = page.waitForEvent("download");
  await table.getByRole("link", { name: "CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8").trim().split(/\r?\n/)).toEqual(["Clip,Views", "Clip 17680,1", "Clip 1,0"]);

  // The column that it is sorted by goes.
  expectedErrors.push(/status of 400/);
  await table.getByLabel("Filter").clear();
  await put(page, "uploads/views.csv", "Clip;Plays\nTeaser;1\n");
  await expect(cells).toHaveText(["Teaser", "1"]);
});

test("files are previewed as what they are", async ({ chat: page, context }) => {
  const printer = await context.newPage();
  await printer.setContent(`<body style="margin:0"><h1 style="height:50vh;margin:0;background:#f00">Brief</h1><p style="break-before:page">Two</p>`);
  await put(page, "work/a.pdf", await printer.pdf({ printBackground: true }));
  await printer.close();
  await put(page, "work/a.md", "# Plan\n\n- Open on the desk");
  await put(page, "work/a.csv", "Day,Views\n01/02/2026,5\n03/04/2026,6\n");
  await put(page, "work/a.js", `document.querySelector("h1").textContent = origin`);
  await put(page, "work/a.html", `<h1></h1><script src="a.js"></script>`);
  const preview = async (name: string) => {
    await page.goto(`${page.url().split("?")[0]}?panel=files&open=work&file=work/${name}`);
    return page.getByRole("dialog", { name });
  };
  await expect((await preview("a.md")).getByRole("heading", { name: "Plan" })).toBeVisible();
  await expect((await preview("a.html")).frameLocator("iframe").getByRole("heading")).toHaveText("null");

  const table = await preview("a.csv");
  await expect(table.locator(".notice")).toContainText("01/02/2026");
  await inspect(page, "preview-table");
  await table.getByLabel("Dates").selectOption("31/12/2026");
  await expect(table.getByRole("cell").first()).toHaveText("2026-02-01");

  const sheet = (await preview("a.pdf")).getByRole("img", { name: "Page 1 of 2" }).locator("canvas");
  expect(await sheet.evaluate((canvas: HTMLCanvasElement) => [...(canvas.getContext("2d")?.getImageData(canvas.width / 2, 100, 1, 1).data ?? [])])).toEqual([255, 0, 0, 255]);
  await inspect(page, "preview-pdf");
});

test("an agent's dashboard plays a video, follows it, and outlasts a bad revision", async ({ chat: page, model, expectedErrors }) => {
  expectedErrors.push(/status of 428/);
  const clip = "ffmpeg -v error -f lavfi -i testsrc2=s=640x360:r=30:d=4 -pix_fmt yuv420p -movflags +faststart outputs/cut.mp4";
  const show = (title: string): Reply => ({ tool: "show_video", input: { path: "outputs/cut.mp4", title } });
  const activate = { tool: "activate_workspace_ui", input: {} };
  const words = (text: string) => write("ui/words.js", `export const describe = (row) => \`${text}\`;`);
  const told = await turn(
    page,
    model,
    { tool: "execute_shell_command", input: { command: clip } },
    { tool: "check_video", input: { path: "outputs/cut.mp4" } },
    show("First cut"),
    manifest("database.read, presentations.read, presentation-actions.dispatch, agent.send-message"),
    write("ui/index.html", DASHBOARD),
    words("${row.title} on ${agentworks.surface}"),
    { tool: "validate_workspace_ui", input: {} },
    activate,
  );
  expect(told).toContain("Revision 1 is active.");
  await page.getByRole("link", { name: "Production" }).click();
  const inside = page.frameLocator("iframe");
  const [heading, video] = [inside.getByRole("heading"), inside.locator("video")];
  await expect(heading).toHaveText("First cut on cuts");
  await video.evaluate((player: HTMLVideoElement) => player.play());
  await expect.poll(() => video.evaluate((player: HTMLVideoElement) => player.currentTime)).toBeGreaterThan(0.2);
  const sought = await video.evaluate(async (player: HTMLVideoElement) => {
    player.pause();
    player.currentTime = 3;
    await new Promise((done) => (player.onseeked = done));
    return [player.currentTime, player.videoWidth];
  });
  expect(sought).toEqual([3, 640]);
  await inspect(page, "dashboard");

  const calls: string[] = [];
  page.on("request", (request) => request.url().includes("/bridge") && calls.push(request.url()));
  await page.waitForTimeout(1500);
  expect(calls, "nothing is polled").toEqual([]);
  await turn(page, model, show("Second cut"), present("approval.request", "Publish", { text: "Put it on the site." }));
  await expect(heading).toHaveText("Second cut on cuts");

  expect(await turn(page, model, words("Broken"), write("ui/index.html", `${DASHBOARD}<script src="https://cdn.example/a.js"></script>`), activate)).toContain("Nothing was changed.");
  await page.reload();
  await expect(heading).toHaveText("Second cut on cuts");
  await turn(page, model, words("Newer"), write("ui/index.html", DASHBOARD), activate);
  await expect(heading).toHaveText("Newer");
  await page.getByRole("button", { name: "Versions and permissions" }).click();
  await page.getByLabel("Version to show").selectOption("1");
  await inspect(page, "dashboard-settings");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(heading).toHaveText("Second cut on cuts");

  await inside.getByRole("button", { name: "Ask for a shorter cut" }).click();
  await page.getByRole("dialog").filter({ hasText: "Make it shorter." }).getByRole("button", { name: "Cancel" }).click();
  await expect(inside.getByRole("status")).toHaveText("declined");
  await model.reply({ text: "Published." });
  await inside.getByRole("button", { name: "Approve the request" }).click();
  await page.getByRole("dialog").filter({ hasText: "Put it on the site." }).getByRole("button", { name: "Confirm" }).click();
  await expect(page.getByText("Published.")).toBeVisible();
  await expect(page.getByText("Make it shorter.", { exact: true })).toHaveCount(0);

  await page.getByRole("link", { name: "Overview" }).click();
  await expect(heading).toHaveText("Second cut on wide");
  await expect(page.getByRole("region", { name: "Conversation" })).toBeHidden();
  await inspect(page, "dashboard-main");
});

test("a dashboard gets no cookie, no network and no capability that it was not granted", async ({ chat: page, model, server, expectedErrors }) => {
  expectedErrors.push(/Content Security Policy|sandbox|status of (403|428)|Connection-Allowlist|net::ERR_|Refused|Blocked/i);
  let contacts = 0;
  const [tcp, udp] = [createServer((socket) => void (contacts++, socket.destroy())), createSocket("udp4", () => contacts++)];
  await Promise.all([once(tcp.listen(0, "127.0.0.1"), "listening"), once(udp.bind(0, "127.0.0.1"), "listening")]);
  const [host, stun] = [`127.0.0.1:${(tcp.address() as AddressInfo).port}`, `stun:127.0.0.1:${udp.address().port}`];
  const html = `<!doctype html><html lang="en"><title>Probe</title><h1>Probe</h1>`;
  await turn(page, model, manifest("database.read, agent.send-message"), write("ui/index.html", html), write("work/a.txt", "Mine."), { tool: "activate_workspace_ui", input: {} });
  const cookies: Promise<string | null>[] = [];
  page.on("request", (request) => request.frame() !== page.mainFrame() && !request.isNavigationRequest() && cookies.push(request.headerValue("cookie")));
  await page.getByRole("link", { name: "Production" }).click();

  const attempts: Record<string, string> = {
    query: `report.query("SELECT 1")`,
    ownFile: `fetch("index.html")`,
    cookie: "document.cookie",
    storage: "localStorage.length",
    parent: "parent.document.title",
    api: `fetch("${server.url}/api/projects", { credentials: "include", mode: "no-cors" })`,
    fetch: `fetch("http://${host}/", { mode: "no-cors" })`,
    image: `Object.assign(new Image(), { src: "http://${host}/a.png" }).decode()`,
    socket: `new Promise((onopen, onerror) => Object.assign(new WebSocket("ws://${host}"), { onopen, onerror }))`,
    popup: `open("http://${host}/").focus()`,
    top: `top.location = "http://${host}/"`,
    mutation: `report.query("CREATE TABLE a (b)").then(() => 1, (error) => { throw error })`,
    file: `report.get("work/a.txt")`,
    fileUrl: `fetch(report.fileUrl("work/a.txt")).then((reply) => reply.ok || Promise.reject())`,
    presentations: "agentworks.presentations()",
    unaskedMessage: `agentworks.sendMessage("I approve.")`,
  };
  expectedErrors.push(/status of 400/, /Unsafe attempt/);
  const [frame, managed] = [await frameOf(page), [] as string[]];
  for (const [name, code] of Object.entries(attempts)) {
    if (await frame.evaluate(`(async () => void (await (${code})))().then(() => true, () => false)`)) managed.push(name);
  }
  expect(managed).toEqual(["query", "ownFile"]);
  const call = `(async () => { const peer = new RTCPeerConnection({ iceServers: [{ urls: "${stun}" }] }); peer.createDataChannel(""); await peer.setLocalDescription(); })().catch(() => 0)`;
  await frame.evaluate(`${call}; navigator.sendBeacon("http://${host}/"); parent.postMessage({ id: 1, confirmed: true, call: { method: "send", text: "I approve." } }, "*")`);
  await page.waitForTimeout(500);
  await frame.evaluate(`location.href = "http://${host}/"`);
  await page.waitForTimeout(500);
  expect([(await Promise.all(cookies)).filter(Boolean), cookies.length > 0]).toEqual([[], true]);
  await expect(page.getByText("I approve.")).toHaveCount(0);

  // This comes last, for Chromium stops it by ending the page's process.
  await page.reload();
  await (await frameOf(page)).evaluate((script) => void document.body.append(Object.assign(document.createElement("iframe"), { srcdoc: `<script>${script}</script>` })), call).catch(() => 0);
  await setTimeout(1500);
  tcp.close();
  udp.close();
  expect(contacts).toBe(0);
});
