// The faults that users of similar products report, each with its right outcome.

import { chromium } from "@playwright/test";
import { writeHistory } from "./support/history.ts";
import { browserPath, PASSWORD } from "./support/processes.ts";
import { connect, expect, LOGO, newProject, send, sessionOf, setHidden, test } from "./support/test.ts";
import { descendants } from "./support/tree.ts";

const words = (count: number) => Array.from({ length: count }, (_, n) => `w${n}`).join(" ");

for (const refusesSockets of [false, true]) {
  test(`an answer goes on with no gap and no repeat after a drop and in a hidden tab, ${refusesSockets ? "without" : "with"} sockets`, async ({ chat: page, model, network }) => {
    network.refusesSockets = refusesSockets;
    await page.reload();
    await model.reply({ text: words(200), word_delay_ms: 40 });
    await send(page, "Count.");
    const draft = page.locator(".draft");
    await expect(draft).toContainText("w10");
    network.cut();
    await expect(page.getByText("Reconnecting")).toBeVisible();
    network.mend();
    await expect(draft).toContainText("w80");
    await setHidden(page, true);
    await page.waitForTimeout(500);
    await setHidden(page, false);
    await expect(draft).toContainText(words(140));
    await expect(page.locator(".answer:not(.draft)")).toHaveText([words(200)]);
    await expect(page.getByText("Reconnecting")).toBeHidden();
  });
}

test("messages sent offline are kept, shown as unsent, and delivered once and in order", async ({ chat: page, model, network }) => {
  await expect(page.getByLabel("Attach files")).toBeEnabled();
  // The first reaches the server, but its sender never hears so.
  network.losesReplies = true;
  await send(page, "One.");
  await expect(page.getByText("Not sent yet")).toBeVisible();
  network.cut();
  await send(page, "Two.");
  await send(page, "Three.");
  await expect(page.getByText("Not sent yet")).toHaveCount(3);

  const url = page.url();
  await page.goto("about:blank");
  network.mend();
  await page.goto(url);
  await expect(page.getByRole("log").locator(".bubble")).toHaveText(["One.", "Two.", "Three."]);
  await expect(page.locator(".bubble")).toHaveCount(3);
  await model.reply({ text: "Yes." }, { text: "Yes." }, { text: "Yes." });
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  expect(JSON.stringify((await model.requests()).at(-1)?.messages).match(/One\.|Two\.|Three\./g)).toEqual(["One.", "Two.", "Three."]);
});

test("what a closed tab could not send is sent in its place by another", async ({ chat: page, context, network }) => {
  const other = await context.newPage();
  await other.goto(page.url());
  for (const tab of [page, other]) await expect(tab.getByLabel("Attach files")).toBeEnabled();
  network.cut();
  await send(page, "One.");
  await send(other, "Two.");
  await expect(page.locator(".bubble")).toHaveText(["One.", "Two."]);
  await send(page, "Three.");
  await other.close();
  network.mend();
  await expect(page.getByRole("log").locator(".bubble")).toHaveText(["One.", "Two.", "Three."]);
});

for (const victim of ["provider", "server"]) {
  test(`killing the ${victim} mid-turn ends the turn with Retry, and the history is whole`, async ({ chat: page, model, server, expectedErrors }) => {
    expectedErrors.push(/net::ERR_|WebSocket/);
    await model.reply({ text: words(500), word_delay_ms: 40 });
    await send(page, "Count.");
    await expect(page.locator(".draft")).toContainText("w10");
    if (victim === "provider") process.kill(descendants(server.child?.pid)[0], "SIGKILL");
    else await server.kill().then(() => server.start());

    await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
    await expect(page.locator(".spinner")).toHaveCount(0);
    await model.reply({ text: "Carrying on." });
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(page.locator(".bubble, .answer")).toHaveText(["Count.", new RegExp(`^${words(11)}`), "Carrying on."]);
  });
}

test("a bad key, no credit and an overload each give one sentence within seconds", async ({ home: page, model }) => {
  await connect(page, model, "api");
  await newProject(page, "Launch");
  await send(page, "Go.");
  for (const [replies, sentence, detail] of [
    [[{ status: 401 }], "did not accept your key", "401"],
    [[{ refusal: "quota" }], "out of credit", /./],
    [Array.from({ length: 9 }, () => ({ status: 529 })), "not answering just now", "529"],
  ] as const) {
    await model.reply(...replies);
    const failure = page.locator(".failure", { hasText: sentence });
    await expect(failure).toBeVisible();
    await expect(page.locator(".spinner")).toHaveCount(0);
    await expect(failure.locator("pre")).toBeHidden();
    await failure.getByText("Technical details").click();
    await expect(failure.locator("pre")).toContainText(detail);
    await failure.getByRole("button", { name: "Retry" }).click();
  }
  await expect(page.locator(".bubble")).toHaveText(["Go."]);
});

test("a conversation of 10,000 messages opens with its end, and search leads to its middle", async ({ chat: page, server }) => {
  writeHistory(server, sessionOf(page), 10_000);
  await page.reload();
  await expect(page.getByText("Answer 5000.")).toBeInViewport();
  expect(await page.locator(".entry").count()).toBeLessThan(50);

  await expect(page.getByLabel("Attach files")).toBeEnabled();
  const first = page.getByText(await page.locator(".bubble").first().innerText());
  await first.scrollIntoViewIfNeeded();
  await expect(page.getByText("Question 4980.")).toBeAttached();
  await expect(first).toBeInViewport();

  await page.keyboard.press("Control+k");
  await page.getByLabel("Words to find").fill("question 4500");
  await page.getByRole("link", { name: "Question 4500." }).click();
  await expect(page.getByRole("log").getByText("Question 4500.")).toBeInViewport();
  await page.getByRole("button", { name: "Go to the latest" }).click();
  await expect(page.getByText("Answer 5000.")).toBeInViewport();
});

test("the Enter that confirms Japanese or Chinese input sends nothing", async ({ chat: page }) => {
  const input = page.getByRole("textbox", { name: "Message" });
  await input.fill("東京");
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await input.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await expect(input).toHaveValue("東京");
  await input.dispatchEvent("keydown", { key: "Enter", keyCode: 13 });
  await expect(page.locator(".bubble")).toHaveText(["東京"]);
});

test("ten tabs over HTTP/1.1 all work", async ({ chat: page, model, context }) => {
  const tabs = [page];
  while (tabs.length < 10) {
    const tab = await context.newPage();
    await tab.goto(page.url());
    tabs.push(tab);
  }
  await model.reply({ text: "To all ten." });
  await send(tabs[9], "Hello.");
  for (const tab of tabs) await expect(tab.locator(".bubble, .answer")).toHaveText(["Hello.", "To all ten."]);
});

test("over plain HTTP on a local network nothing needs a secure context", async ({ chat, model }) => {
  const browser = await chromium.launch({ executablePath: browserPath(), args: ["--host-resolver-rules=MAP studio.test 127.0.0.1", "--no-proxy-server"] });
  const [page, errors] = [await browser.newPage(), [] as Error[]];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(chat.url().replace("127.0.0.1", "studio.test"));
  expect(await page.evaluate(() => isSecureContext)).toBe(false);
  await page.getByLabel("Name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByLabel("Attach files")).toBeEnabled();
  await page.getByLabel("Attach files").setInputFiles(LOGO);
  await model.reply({ text: "Plain." });
  await send(page, "Hello.");
  await page.locator(".entry:has(.answer)").getByRole("button", { name: "Copy" }).click();
  await page.getByRole("textbox", { name: "Message" }).press("Control+v");
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("Plain.");
  expect(errors).toEqual([]);
  await browser.close();
});

test("with no provider the message is kept, and Retry delivers it once one is connected", async ({ home: page, model }) => {
  await newProject(page, "Launch");
  await send(page, "A teaser, please.");
  await expect(page.getByText("No AI provider is connected yet")).toBeVisible();
  await expect(page.getByText("Not delivered")).toBeVisible();

  await connect(page, model);
  await model.reply({ text: "Here <img src=x onerror=alert(1)> it is." });
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(page.locator(".answer")).toHaveText("Here <img src=x onerror=alert(1)> it is.");
  await expect(page.getByRole("button", { name: "Retry" })).toBeHidden();
});

test("a failed step shows as failed, and Stop hands back a note that was not delivered", async ({ chat: page, model }) => {
  await model.reply({ tool: "read_file", input: { path: "missing.txt" } });
  await send(page, "Go.");
  await expect(page.getByText("Looking at the files: did not succeed")).toBeVisible();
  await expect.poll(async () => (await model.requests()).length).toBe(2);

  await send(page, "Make it blue.");
  await expect(page.getByText("Waiting for the current step")).toBeVisible();
  await page.reload();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText("Not delivered")).toBeVisible();
  await expect(page.locator(".spinner")).toHaveCount(0);
  await page.getByRole("button", { name: "Edit and send" }).click();
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("Make it blue.");
});

test("what is typed and attached survives a reload and a refusal", async ({ home: page, expectedErrors }) => {
  expectedErrors.push(/status of 404/);
  await newProject(page, "Launch");
  const input = page.getByRole("textbox", { name: "Message" });
  await input.fill("First line");
  await input.press("Shift+Enter");
  await input.pressSequentially("second line");
  await page.getByLabel("Attach files").setInputFiles(LOGO);
  await expect(page.getByRole("button", { name: "Send" })).toBeEnabled();
  await page.reload();
  await expect(input).toHaveValue("First line\nsecond line");
  await expect(page.getByRole("button", { name: "Remove logo.svg" })).toBeVisible();

  await page.request.delete(`/api/projects/${sessionOf(page).split(":")[2]}/files/uploads/logo.svg`);
  await input.press("Enter");
  await expect(page.getByRole("alert")).toContainText("logo.svg");
  await expect(input).toHaveValue("First line\nsecond line");
  await page.getByRole("button", { name: "Remove logo.svg" }).click();
  await page.getByLabel("Attach files").setInputFiles(LOGO);
  await page.getByRole("button", { name: "Send", exact: true }).click();
  await expect(page.locator(".bubble")).toHaveText(["First line second line"]);
  await expect(page.getByRole("log").getByRole("link", { name: "logo.svg" })).toBeVisible();
});

test("the view follows new text until the reader scrolls up", async ({ home: page, model }) => {
  await connect(page, model);
  await newProject(page, "Launch");
  const lines = (label: string, count: number) => Array.from({ length: count }, (_, n) => `${label}-${n}\n\n `).join("");
  await model.reply({ text: lines("old", 60) });
  await send(page, "Go.");
  await expect(page.getByText("old-59")).toBeInViewport();

  await model.reply({ text: lines("new", 100), word_delay_ms: 30 });
  await send(page, "More.");
  await expect(page.locator(".draft")).toContainText("new-10");
  const anchor = page.getByText("old-20");
  await anchor.scrollIntoViewIfNeeded();
  const before = await anchor.boundingBox();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  expect((await anchor.boundingBox())?.y).toBeCloseTo(before?.y ?? NaN, -1);
});
