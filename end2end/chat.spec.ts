// The composer, and turns that stop or fail.

import { connect, expect, LOGO, newProject, send, test } from "./support/test.ts";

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

test("a failed step shows as failed, a note waits its turn, and Stop ends the rest", async ({ home: page, model }) => {
  await connect(page, model);
  await newProject(page, "Launch");
  await model.reply(
    { tool: "read_file", input: { path: "missing.txt" } },
    { tool: "execute_shell_command", input: { command: "sleep 600" } },
  );
  await send(page, "Go.");
  await expect(page.getByText("Looking at the files: did not succeed")).toBeVisible();
  await expect(page.locator(".activity.running")).toHaveText("Preparing picture and sound");

  await send(page, "Make it blue.");
  await expect(page.getByText("Waiting for the current step")).toBeVisible();
  await page.reload();
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText("Preparing picture and sound: stopped")).toBeVisible();
  await expect(page.getByText("Not delivered")).toBeVisible();
  await expect(page.locator(".spinner")).toHaveCount(0);
});

test("what is typed and attached survives a reload and a failed send", async ({ home: page, server, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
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

  await server.kill();
  await input.press("Enter");
  await expect(page.getByRole("alert")).toContainText("could not be reached");
  await server.start();
  await input.press("Enter");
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
