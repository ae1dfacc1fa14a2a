// Every screen of the built-in products, empty and full.

import { inspect } from "./support/inspect.ts";
import { connect, expect, LOGO, newProject, send, test } from "./support/test.ts";

test("before the first account", async ({ page, server, expectedErrors }) => {
  await page.goto("/");
  await expect(page.getByText("Open the one-time link")).toBeVisible();
  await inspect(page, "no-account");
  await page.goto(server.welcomeLink);
  await inspect(page, "welcome");
  expectedErrors.push(/status of 404/);
  await page.goto("/nowhere");
  await inspect(page, "not-found");
});

test("empty", async ({ home: page }) => {
  await inspect(page, "projects-empty");
  await page.getByRole("link", { name: "Feature explainer" }).click();
  await expect(page.getByLabel("Brand or product name")).toBeVisible();
  await inspect(page, "template-form");
  await page.keyboard.press("Escape");
  await newProject(page, "LumaDesk launch");
  await inspect(page, "workspace-empty");
  await send(page, "A teaser, please.");
  await expect(page.getByRole("button", { name: "Retry" })).toBeVisible();
  await inspect(page, "workspace-failed");
  await page.goto("/settings");
  await inspect(page, "settings-empty");
});

test("talking", async ({ home: page, model }) => {
  await connect(page, model, "api");
  await page.goto("/p/queued");
  await newProject(page, "Shot list");
  await model.reply({ text: "Here is the plan, in `plan.md`:\n\n| Shot | Seconds |\n|---|---|\n| Logo | 2 |\n\n```sh\nffprobe outputs/teaser.mp4\n```" }, { text: "Done." });
  await send(page, "Plan the shots.");
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  await send(page, "Make it longer.");
  await page.locator(".entry:nth-child(3)").getByRole("button", { name: "Rewind" }).click();
  await expect(page.getByRole("button", { name: "Undo" })).toBeVisible();
  await send(page, "Add a closing card.");
  await send(page, "And keep it under ten seconds.");
  await expect(page.getByText("Queued for the next turn")).toBeVisible();
  await inspect(page, "conversation");
  await page.getByRole("button", { name: "Conversation options" }).click();
  await inspect(page, "conversation-options");
  await page.getByRole("button", { name: "Search conversations" }).click();
  await page.getByLabel("Words to find").fill("plan");
  await expect(page.locator(".hits a")).toHaveCount(2);
  await inspect(page, "search");
});

test("full", async ({ home: page, model }) => {
  await connect(page, model);
  await newProject(page, "LumaDesk launch");
  await page.getByLabel("Attach files").setInputFiles(LOGO);
  const path = "outputs/teaser.mp4";
  const variables = { brand: "LumaDesk", tagline: "Your brightest work.", logo: "../../uploads/logo.svg" };
  await model.reply(
    {
      text: "I am making an eight-second teaser in dark violet that ends on your logo.",
      tool: "execute_shell_command",
      input: { command: "cp -r /library/templates/launch-teaser work/teaser" },
    },
    { tool: "render_video", input: { composition: "work/teaser", output: path, variables } },
    { tool: "check_video", input: { path } },
    { tool: "show_video", input: { path, title: "LumaDesk launch teaser" } },
    { text: "Your teaser is ready. I wrote the tagline, **Your brightest work**, so tell me if you have your own." },
  );
  await send(page, "An eight-second 16:9 launch teaser for LumaDesk, dark violet, a tagline, a final brand card.");
  await expect(page.getByText("Your teaser is ready")).toBeVisible({ timeout: 120_000 });
  await inspect(page, "workspace");

  await page.getByRole("link", { name: "Ready to view" }).click();
  await page.getByText("Passed the quality check").click();
  await inspect(page, "video");
  await page.getByRole("link", { name: "Files" }).click();
  await page.getByRole("link", { name: "outputs" }).click();
  await expect(page.getByRole("link", { name: "teaser.mp4", exact: true })).toBeVisible();
  await inspect(page, "files");

  await page.getByRole("link", { name: "Projects" }).click();
  await page.getByRole("button", { name: "Options for LumaDesk launch" }).click();
  await inspect(page, "projects");
  await page.goto("/settings");
  await page.getByLabel("What it is for").fill("Nightly export");
  await page.getByRole("button", { name: "Create token" }).click();
  await expect(page.getByText("Copy this token now")).toBeVisible();
  await inspect(page, "settings");
});
