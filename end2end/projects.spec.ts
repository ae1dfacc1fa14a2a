// The Projects grid, signing in, and a project's files.

import { PASSWORD } from "./support/processes.ts";
import { expect, LOGO, newProject, test } from "./support/test.ts";

test("projects are created, found, renamed, archived and restored", async ({ home: page }) => {
  const titles = page.getByRole("list", { name: "Projects" }).locator("strong");
  await expect(page.getByText("No projects yet")).toBeVisible();
  for (const title of ["Spring launch", "Été recap"]) {
    await newProject(page, title);
    await page.goBack();
  }
  await expect(titles).toHaveText(["Été recap", "Spring launch"]);

  await page.getByLabel("Search projects").pressSequentially("RECAP été");
  await expect(titles).toHaveText(["Été recap"]);
  await page.reload();
  await expect(titles).toHaveText(["Été recap"]);
  await page.getByLabel("Search projects").fill("");

  await page.getByRole("button", { name: "Options for Spring launch" }).click();
  await page.getByRole("button", { name: "Rename" }).click();
  await page.getByLabel("Project name").fill("Summer launch");
  await page.keyboard.press("Enter");
  await expect(titles).toHaveText(["Été recap", "Summer launch"]);

  const archive = async () => {
    await page.getByRole("button", { name: "Options for Summer launch" }).click();
    await page.getByRole("button", { name: "Archive" }).click();
    await expect(titles).toHaveText(["Été recap"]);
  };
  await archive();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(titles).toHaveCount(2);
  await archive();
  await page.getByRole("link", { name: "Archived" }).click();
  await page.getByRole("link", { name: "Summer launch" }).click();
  await page.getByRole("button", { name: "Restore" }).click();
  await expect(page.getByRole("textbox", { name: "Message" })).toBeVisible();

  await page.getByRole("button", { name: "Summer launch" }).click();
  await page.getByLabel("Project name").fill("Autumn launch");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Autumn launch · Video Studio");
});

test("signing in leads back to the page that was asked for, and never to another site", async ({ home: page }) => {
  await newProject(page, "Launch");
  const project = page.url();
  const signOutAndIn = async (address: string) => {
    await page.getByRole("button", { name: "Account" }).click();
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page).toHaveURL("/login");
    await page.goto(address);
    await page.getByLabel("Name").fill("admin");
    await page.getByLabel("Password").fill(PASSWORD);
    await page.getByRole("button", { name: "Sign in" }).click();
  };
  await signOutAndIn(`${project}?panel=files`);
  await expect(page).toHaveURL(`${project}?panel=files`);
  await signOutAndIn("/login?next=//other.invalid/");
  await expect(page).toHaveURL(project);
});

test("files are uploaded, previewed, downloaded under their own names, deleted, restored, moved and found", async ({ home: page }) => {
  const name = "отчёт 100% (final) #2 & more.txt";
  await newProject(page, "Launch");
  await page.getByRole("link", { name: "Files" }).click();
  await page.getByLabel("Upload", { exact: true }).setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from("<b>Привет</b>") });
  await page.getByRole("link", { name, exact: true }).click();
  await page.reload();
  await expect(page.getByRole("dialog", { name }).locator("pre")).toHaveText("<b>Привет</b>");

  const download = page.waitForEvent("download");
  await page.getByRole("dialog").getByRole("link", { name: "Download" }).click();
  expect((await download).suggestedFilename()).toBe(name);
  await page.keyboard.press("Escape");

  await page.getByLabel("Upload", { exact: true }).setInputFiles(LOGO);
  await page.getByRole("link", { name: "logo.svg", exact: true }).click();
  await expect(page.getByRole("img", { name: "logo.svg" })).toHaveJSProperty("naturalWidth", 200);
  await page.getByRole("button", { name: "Delete" }).click();
  const logo = page.getByRole("link", { name: "logo.svg", exact: true });
  await expect(logo).toBeHidden();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(logo).toBeVisible();

  await page.getByRole("button", { name: "Options for logo.svg" }).click();
  await page.getByRole("button", { name: "Rename or move" }).click();
  await page.getByLabel("Name", { exact: true }).fill("mark.svg");
  await page.getByLabel("Folder").fill("work/brand");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(logo).toBeHidden();
  await page.getByLabel("Search files").fill("MARK");
  await expect(page.getByRole("region", { name: "Files" }).getByRole("listitem")).toHaveText([/work\/brand\/mark.svg/]);
  const zip = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download all as a zip" }).click();
  expect((await zip).suggestedFilename()).toBe("Launch.zip");
});

test("an uploaded page or picture does not run as our origin", async ({ home: page, expectedErrors }) => {
  expectedErrors.push(/Blocked script execution|Content Security Policy/);
  await newProject(page, "Launch");
  const files = `/api/projects/${page.url().split("/").at(-1)}/files/uploads`;
  const script = `<script>document.documentElement.setAttribute("data-ran", "yes")</script>`;
  const uploads = { "page.html": `<p>Hi</p>${script}`, "picture.svg": `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>` };

  for (const [name, data] of Object.entries(uploads)) {
    await expect(await page.request.put(`${files}/${name}`, { data })).toBeOK();
    await page.goto(`${files}/${name}`);
    const seen = await page.evaluate(() => [self.origin, document.scripts.length + document.querySelectorAll("svg script").length, document.documentElement.dataset.ran]);
    expect(seen, name).toEqual(["null", 1, undefined]);
  }
});

test("a link works while the page's own code is still on its way", async ({ home: page, expectedErrors }) => {
  expectedErrors.push(/net::ERR_|Failed to fetch/);
  await page.route("**/split_account.wasm", () => undefined, { times: 1 });
  const held = page.waitForRequest("**/split_account.wasm");
  await page.goto("/settings", { waitUntil: "commit" });
  await held;
  await page.getByRole("link", { name: "Admin" }).click();
  await expect(page.getByRole("heading", { name: "Allowed hosts" })).toBeVisible();
});
