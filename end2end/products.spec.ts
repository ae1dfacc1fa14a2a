// A product that is only a folder: from the scaffold to profiles, secrets, approvals and grants.

import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { inspect } from "./support/inspect.ts";
import { type Model, PASSWORD, type Server } from "./support/processes.ts";
import { connect, expect, newProject, send, test } from "./support/test.ts";

/** Scaffolds the product `recipe-box` and serves it. Returns its folder. */
async function scaffold(page: Page, server: Server): Promise<string> {
  await page.goto("about:blank");
  await server.kill();
  server.products = join(server.state, "products");
  const folder = join(server.products, "recipe-box");
  server.run(["product", "new", folder]);
  await server.start();
  return folder;
}

function edit(file: string, old: string, replacement: string): void {
  const text = readFileSync(file, "utf8");
  expect(text).toContain(old);
  writeFileSync(file, text.replace(old, replacement));
}

/** Has one exchange, and returns the prompt that the model was given. */
async function promptOfATurn(page: Page, model: Model): Promise<string> {
  const text = `Answer ${String((await model.requests()).length)}.`;
  await model.reply({ text });
  await send(page, "Hello.");
  await expect(page.getByText(text)).toBeVisible();
  await expect(page.getByRole("button", { name: "Stop" })).toBeHidden();
  return JSON.stringify((await model.requests()).at(-1)?.system);
}

async function upgrade(page: Page, added: string): Promise<void> {
  await page.getByRole("button", { name: "Review" }).click();
  await page.getByText("What has changed").click();
  await expect(page.getByRole("insertion").filter({ hasText: added })).toBeVisible();
  const reloaded = page.waitForEvent("load");
  await page.getByRole("button", { name: "Upgrade", exact: true }).click();
  await reloaded;
  await expect(page.getByText("A newer version")).toHaveCount(0);
}

test("a scaffolded product works, and a project stays pinned until it is upgraded", async ({ home: page, server, model }) => {
  const folder = await scaffold(page, server);
  await connect(page, model);
  await page.goto("/");
  await page.getByRole("button", { name: "switch product" }).click();
  await page.getByRole("link", { name: "Recipe Box" }).click();
  await expect(page.getByText("Say what you need")).toBeVisible();
  await newProject(page, "Suppers");
  await expect(page.getByRole("button", { name: "Sum up my files" })).toBeVisible();
  await inspect(page, "product-empty");
  await model.reply({ tool: "write_file", input: { path: "outputs/soup.md", content: "Leeks." } }, { text: "Soup is saved." });
  await send(page, "A soup, please.");
  await expect(page.getByText("Soup is saved.")).toBeVisible();
  await page.getByRole("link", { name: "Files" }).click();
  await page.getByRole("link", { name: "outputs" }).click();
  await expect(page.getByRole("link", { name: "soup.md", exact: true })).toBeVisible();

  appendFileSync(join(folder, "prompts/system.md"), "\nCook without salt.\n");
  await page.reload();
  await expect(page.getByText("A newer version")).toBeVisible();
  const pinned = await promptOfATurn(page, model);
  expect(pinned).toContain("assistant of Recipe Box");
  expect(pinned).not.toContain("without salt");
  await inspect(page, "product-outdated");
  await upgrade(page, "Cook without salt.");
  expect(await promptOfATurn(page, model)).toContain("Cook without salt.");
});

test("a user makes a profile, edits it, compares versions and upgrades a project", async ({ home: page, model }) => {
  await connect(page, model, "api");
  await page.goto("/settings?tab=profiles");
  await page.getByRole("listitem", { name: "Video Studio" }).getByRole("button", { name: "Make your own" }).click();
  await expect(page.getByLabel("Instructions")).toHaveValue(/^You are the motion designer[^{]+$/);
  await page.getByLabel("Name", { exact: true }).fill("Trailers");
  await page.getByLabel("Instructions").fill("Make trailers.");
  await page.getByLabel("execute shell command").uncheck();
  await inspect(page, "profile-form");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  const row = page.getByRole("listitem", { name: "Trailers" });
  await row.getByRole("button", { name: "New project" }).click();
  await page.getByLabel("Project name").fill("Autumn");
  await page.getByRole("button", { name: "Create project" }).click();
  await expect(page.getByRole("heading", { name: "Autumn" })).toBeVisible();
  const project = page.url();

  await page.goto("/settings?tab=profiles");
  await row.getByRole("button", { name: "Edit" }).click();
  await expect(page.getByLabel("execute shell command")).not.toBeChecked();
  await page.getByLabel("Instructions").fill("Make teasers.");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(row).toContainText("version 2");
  await inspect(page, "profiles");
  await row.getByRole("button", { name: "Versions" }).click();
  await expect(page.getByRole("deletion")).toHaveText("- Make trailers.");
  await inspect(page, "profile-versions");

  await page.goto(project);
  expect(await promptOfATurn(page, model)).toContain("Make trailers.");
  expect((await model.requests()).at(-1)?.tools.map((tool) => tool.name)).not.toContain("execute_shell_command");
  await upgrade(page, "Make teasers.");
  expect(await promptOfATurn(page, model)).toContain("Make teasers.");
});

test("secrets are asked for in a form, and an agent's own tools ask before they act", async ({ home: page, server, model }) => {
  const manifest = join(await scaffold(page, server), "product.yaml");
  const runtime = "runtime: { agent_tools: { mode: hybrid, native: { filesystem: workspace_write } }, approvals: { mode: ask } }";
  edit(manifest, "  commands:", `  ${runtime}\n  secrets: [{ name: SHOP_KEY, required: true, description: From your grocer. }]\n  commands:`);
  await connect(page, model);
  await page.goto("/p/recipe-box");
  await newProject(page, "Shopping");
  await model.reply({ tool: "Bash", is_native: true, input: { command: "touch outputs/list" } }, { text: "Listed." });
  await page.getByRole("link", { name: "Secrets" }).click();
  await send(page, "Make a list.");
  const form = page.getByRole("group", { name: "needs SHOP_KEY" });
  await form.getByLabel("SHOP_KEY").fill("the-grocers-key");
  await inspect(page, "secret-asked");
  await form.getByRole("button", { name: "Save and continue" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "SHOP_KEY" }).getByRole("button", { name: "Replace" })).toBeVisible();

  const approval = page.getByRole("group", { name: "Run a command" });
  await expect(approval).toContainText("touch outputs/list");
  await page.reload();
  await inspect(page, "approval-asked");
  await approval.getByRole("button", { name: "Allow" }).click();
  await expect(page.getByText("Listed.")).toBeVisible();
  await expect(approval).toContainText("Allowed");
  expect((await page.content()) + JSON.stringify(await model.requests())).not.toContain("grocers-key");
});

test("an administrator sees a broken product, grants products and allows hosts", async ({ home: page, server, browser }) => {
  const folder = await scaffold(page, server);
  appendFileSync(join(folder, "product.yaml"), "chat_policy: { modes: { builder: [mcp_management] }, origins: { interactive: [mcp_management] } }\n");
  mkdirSync(join(server.products, "draft"));
  writeFileSync(join(server.products, "draft/product.yaml"), "schema_version: 2\nprofil: {}\n");
  server.run(["user", "add", "cook", "--password-stdin"], PASSWORD);
  await page.goto("/settings");
  await page.getByRole("link", { name: "Admin" }).click();
  await expect(page.getByText("product.yaml:2: profil:")).toBeVisible();
  await page.getByRole("listitem", { name: "cook" }).getByRole("button", { name: "Change" }).click();
  await page.getByLabel("All, and those added later").uncheck();
  await page.getByRole("checkbox", { name: "Recipe Box" }).check();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("listitem", { name: "cook" })).toContainText("Recipe Box");
  await page.getByRole("textbox", { name: "Hosts" }).fill("Wiki.internal, 10.0.0.5:8080");
  await page.getByRole("button", { name: "Save hosts" }).click();
  await expect(page.getByText("Hosts saved")).toBeVisible();
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Hosts" })).toHaveValue("10.0.0.5:8080\nwiki.internal");
  await inspect(page, "admin");

  const context = await browser.newContext();
  const cook = await context.newPage();
  await cook.request.post("/api/auth/login", { data: { username: "cook", password: PASSWORD } });
  await cook.goto("/");
  await expect(cook).toHaveURL("/p/recipe-box");
  await cook.goto("/settings?tab=secrets");
  await expect(cook.getByRole("link", { name: "Admin" })).toHaveCount(0);
  await cook.getByLabel("Name, such as").fill("pantry_token");
  await cook.getByLabel("Secret", { exact: true }).fill("the-pantrys-token");
  await cook.getByRole("button", { name: "Add secret" }).click();
  await cook.getByLabel("Name", { exact: true }).fill("My pantry");
  await cook.getByLabel("Address", { exact: true }).fill("https://pantry.example/mcp");
  await cook.getByRole("button", { name: "Add server" }).click();
  await expect(cook.getByRole("listitem")).toHaveText([/PANTRY_TOKEN/, /my-pantry/]);
  await inspect(cook, "settings-secrets");
  await context.close();
});
