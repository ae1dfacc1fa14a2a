// A video with no provider connected.

import { downloadVideo, expect, LOGO, LOGO_COLOUR, newProject, test } from "./support/test.ts";
import { shareOfColour, streamsOf } from "./support/video.ts";

test("a template becomes a checked video, labelled as a template", async ({ home: page }) => {
  const templates = page.getByRole("region", { name: "Start from a template" });
  await expect(templates.locator("strong")).toHaveText(["Launch teaser", "Numbers", "Feature explainer"]);
  await templates.getByRole("link", { name: "Launch teaser" }).click();

  await page.getByLabel("Brand or product name").fill("O'Neil & <Co>");
  await page.getByLabel("Background colour").fill("#06281f");
  await page.getByLabel("Accent colour").fill("#ffb020");
  await page.getByLabel("Logo").setInputFiles(LOGO);
  await page.getByRole("button", { name: "Make video" }).click();

  const log = page.getByRole("log");
  await expect(log.getByText("Template: Launch teaser")).toBeVisible();
  await expect(log.getByText(/^Rendering, \d+ of 240 frames$/)).toBeVisible({ timeout: 30_000 });
  await expect(page.getByText("Thinking")).toBeHidden();

  const card = page.getByRole("article");
  await expect(card.getByRole("heading")).toHaveText("O'Neil & <Co> launch teaser", { timeout: 120_000 });
  await expect(card).toContainText("Template: Launch teaser");
  await expect(card).toContainText("Passed the quality check");
  await expect(log.locator(".answer")).toHaveCount(0);

  const { file } = await downloadVideo(page);
  expect(streamsOf(file)).toMatchObject([{ codec_name: "h264", width: 1920, nb_read_frames: "240" }, { codec_name: "aac" }]);
  expect(shareOfColour(file, 7.9, LOGO_COLOUR)).toBeGreaterThan(0.002);
  expect(shareOfColour(file, 7.9, [0x06, 0x28, 0x1f])).toBeGreaterThan(0.1);
});

test("a logo that is not a picture is refused in the form, which keeps what was typed", async ({ home: page, expectedErrors }) => {
  expectedErrors.push(/status of 400/);
  await newProject(page, "Results");
  await page.getByRole("region", { name: "Videos" }).getByRole("link", { name: "Start from a template" }).click();
  await page.getByRole("dialog").getByRole("link", { name: "Numbers" }).click();
  await page.getByLabel("Brand or product name").fill("Harbour");
  await page.getByLabel("Logo").setInputFiles({ name: "logo.png", mimeType: "image/png", buffer: Buffer.from("not a picture") });
  await page.getByRole("button", { name: "Make video" }).click();

  await expect(page.getByRole("alert")).toContainText("is not a picture that can be used");
  await expect(page.getByLabel("Brand or product name")).toHaveValue("Harbour");

  await page.getByLabel("Logo").setInputFiles([]);
  await page.getByRole("button", { name: "Make video" }).click();
  await expect(page.getByText(/^Rendering, \d+ of 360 frames$/)).toBeVisible({ timeout: 30_000 });
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByText("Rendering: stopped")).toBeVisible();
  await expect(page.getByText("No videos yet")).toBeVisible();
});
