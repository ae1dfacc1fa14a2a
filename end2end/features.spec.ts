// What a conversation offers besides sending and reading.

import { readFileSync } from "node:fs";
import { connect, expect, LOGO, newProject, send, setHidden, test } from "./support/test.ts";

test("Markdown is drawn while it streams, and code and answers can be copied", async ({ chat: page, model, context }) => {
  await context.grantPermissions(["clipboard-read"]);
  const text = "| Shot | Seconds |\n|---|---|\n| Logo | 2 |\n\n```sh\nls <a>\n```\n\n" + "more ".repeat(60) + "end";
  await model.reply({ text, word_delay_ms: 40 });
  await send(page, "Plan it.");
  await expect(page.locator(".draft").getByRole("cell", { name: "Logo" })).toBeVisible();
  await expect(page.locator(".answer:not(.draft)")).toBeVisible();

  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.locator(".code").getByRole("button").click();
  expect(await clipboard()).toBe("ls <a>\n");
  await page.locator(".entry:has(.answer) > .actions").getByRole("button", { name: "Copy" }).click();
  expect(await clipboard()).toBe(text);
});

test("files are attached by paste and by drop", async ({ chat: page }) => {
  const svg = readFileSync(LOGO, "utf8");
  await page.getByRole("textbox", { name: "Message" }).evaluate((input, svg) => {
    const holding = (name: string) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([svg], name));
      return transfer;
    };
    input.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData: holding("pasted.svg") }));
    input.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer: holding("отчёт 2026 (final) #2.pdf") }));
  }, svg);
  await send(page, "These.");
  const download = page.waitForEvent("download");
  await page.getByRole("log").getByRole("link", { name: "отчёт" }).click();
  expect((await download).suggestedFilename()).toBe("отчёт 2026 (final) #2.pdf");
  await expect(page.getByRole("log").getByRole("link", { name: "pasted.svg" })).toBeVisible();
});

test("a rewind goes back in every tab, hands the message back, and can be undone", async ({ chat: page, model, context }) => {
  await model.reply({ text: "Violet." }, { tool: "write_file", input: { path: "orange.txt", content: "" } }, { text: "Orange." });
  await send(page, "First.");
  await expect(page.getByText("Violet.")).toBeVisible();
  await send(page, "Second.");
  await expect(page.getByText("Orange.", { exact: true })).toBeVisible();
  const other = await context.newPage();
  await other.goto(`${page.url()}?panel=files`);
  await expect(other.getByRole("link", { name: "orange.txt", exact: true })).toBeVisible();

  await page.locator(".sent", { hasText: "Second." }).getByRole("button", { name: "Rewind" }).click();
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("Second.");
  for (const tab of [page, other]) await expect(tab.locator(".bubble, .answer")).toHaveText(["First.", "Violet."]);
  await expect(other.getByRole("link", { name: "orange.txt", exact: true })).toBeHidden();

  await page.getByRole("button", { name: "Undo" }).click();
  for (const tab of [page, other]) await expect(tab.locator(".bubble, .answer")).toHaveText(["First.", "Violet.", "Second.", "Orange."]);
  await expect(other.getByRole("link", { name: "orange.txt", exact: true })).toBeVisible();
});

test("a suggested action, another provider, the export and the usage", async ({ chat: page, model }) => {
  await connect(page, model, "api");
  await page.reload();
  await model.reply({ text: "Made." }, { text: "Shorter." });
  await send(page, "A <b>teaser</b>.");
  await page.getByRole("button", { name: "Make it shorter" }).click();
  const options = page.getByRole("button", { name: "Conversation options" });
  await options.click();
  const chosen = page.waitForResponse(/choose_provider/);
  await page.getByRole("button", { name: "Direct API" }).click();
  await chosen;
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByText("Shorter.", { exact: true })).toBeVisible();
  expect(JSON.stringify((await model.requests())[1].messages)).toMatch(/<conversation>.*Made\..*Make a shorter cut/);
  await expect(page.getByRole("main")).not.toContainText(/token|\$/);

  await options.click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export as Markdown" }).click();
  expect((await download).suggestedFilename()).toBe("Launch.md");
  expect(readFileSync(await (await download).path(), "utf8")).toContain("## You\n\nA \\<b>teaser\\</b>.\n\n## Assistant\n\nMade.\n");

  await page.goto("/settings");
  await expect(page.getByRole("row", { name: "Launch" }).getByRole("cell")).toHaveText(["2", "28", "20", /for 1 of the turns$/]);
});

test("on the structured transport a message waits in a queue that can be edited", async ({ home: page, model }) => {
  await connect(page, model);
  await page.goto("/p/queued");
  await newProject(page, "Batch");
  await expect(page.getByRole("button", { name: "Dictate" })).toHaveCount(0);
  await send(page, "Begin.");
  await expect(page.getByPlaceholder("Queue a message for the next turn")).toBeVisible();
  await send(page, "Forget this.");
  await send(page, "In red.");
  const queue = page.getByRole("region", { name: "Queued messages" });
  await expect(queue.locator(".bubble")).toHaveText(["Forget this.", "In red."]);
  await queue.getByRole("button", { name: "Remove from the queue" }).first().click();
  await expect(queue.locator(".bubble")).toHaveText(["In red."]);
  await queue.getByRole("button", { name: "Edit" }).click();
  await expect(queue.getByRole("textbox")).toHaveValue("In red.");
  await queue.getByRole("textbox").fill("In green.");
  await queue.getByRole("button", { name: "Save" }).click();
  await expect(queue.locator(".bubble")).toHaveText(["In green."]);
  await page.reload();
  await expect(queue.locator(".bubble")).toHaveText(["In green."]);

  await model.reply({ text: "Begun." }, { text: "Green." });
  await expect(page.locator(".bubble, .answer")).toHaveText(["Begin.", "Begun.", "In green.", "Green."]);
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("");
});

test("an administrator switches to the live terminal, and what is typed there joins the conversation", async ({ home: page, model }) => {
  await connect(page, model);
  await page.goto("/p/operator");
  await newProject(page, "Nightly");
  await model.reply({ text: "From the composer." });
  await send(page, "One.");
  await expect(page.getByText("From the composer.")).toBeVisible();

  await page.getByRole("link", { name: "Raw" }).click();
  const screen = page.locator(".xterm-rows");
  await expect(screen).toContainText("From the composer.");
  await model.reply({ tool: "execute_shell_command", input: { command: "echo typed-$((6*7))" } }, { text: "From the terminal." });
  await page.locator("agent-terminal").click();
  await page.keyboard.type("Two.");
  await expect(screen).toContainText("Two.");
  await page.keyboard.press("Enter");
  await expect(screen).toContainText("From the terminal.");
  await page.screenshot({ path: "test-results/screens/terminal-1440-light.png" });
  expect(JSON.stringify((await model.requests()).at(-1)?.messages)).toContain("typed-42");

  await page.keyboard.type("Three.");
  await expect(screen).toContainText("Three.");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await model.requests()).length).toBe(4);
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: "Formatted" }).click();
  await expect(page.getByText("Stopped")).toBeVisible();
  await expect(page.locator(".bubble, .answer")).toHaveText(["One.", "From the composer.", "Two.", "From the terminal.", "Three."]);
});

test("the viewer of a still video is given the reason that was declared", async ({ chat: page, model }) => {
  const path = "outputs/a.mp4";
  await model.reply(
    { tool: "execute_shell_command", input: { command: `ffmpeg -f lavfi -i color=teal:d=1 -pix_fmt yuv420p ${path}` } },
    { tool: "check_video", input: { path, intended_still: "It is a holding slide" } },
    { tool: "show_video", input: { path, title: "Hold" } },
  );
  await send(page, "A holding slide.");
  await expect(page.getByRole("region", { name: "Videos" }).locator(".notice")).toContainText("It is a holding slide");
});

test("dictation adds to what is typed", async ({ chat: page }) => {
  // The browser's recogniser is a remote service.
  await page.addInitScript(() => {
    class Recogniser extends EventTarget {
      start() {
        this.dispatchEvent(Object.assign(new Event("result"), { resultIndex: 0, results: [[{ transcript: "in violet" }]] }));
      }
      stop() {
        this.dispatchEvent(new Event("end"));
      }
    }
    Object.assign(window, { SpeechRecognition: Recogniser });
  });
  await page.reload();
  const [input, button] = [page.getByRole("textbox", { name: "Message" }), page.getByRole("button", { name: "Dictate" })];
  await expect(button).toBeEnabled();
  await input.fill("A teaser");
  await button.click();
  await expect(input).toHaveValue("A teaser in violet");
  await expect(button).toHaveAttribute("aria-pressed", "true");
  await button.click();
  await expect(button).toHaveAttribute("aria-pressed", "false");
});

test("only a long turn that ends out of sight gives a notification", async ({ chat: page, model }) => {
  // A headless browser shows none.
  await page.evaluate(() => {
    const shown: string[] = [];
    const show = function (title: string, { body }: NotificationOptions) {
      shown.push(`${title}: ${body}`);
    };
    Object.assign(window, { shown, Notification: Object.assign(show, { permission: "granted" }) });
  });
  await setHidden(page, true);
  await model.reply({ text: "Quick." });
  await send(page, "One.");
  await expect(page.getByRole("button", { name: "Make it shorter" })).toBeVisible();
  await model.reply({ tool: "execute_shell_command", input: { command: "sleep 10" } }, { text: "Slow." });
  await send(page, "Two.");

  await expect(page).toHaveTitle("● Launch · Video Studio", { timeout: 30_000 });
  expect(await page.evaluate("shown")).toEqual(["Launch · Video Studio: Finished"]);
  await setHidden(page, false);
  await expect(page).toHaveTitle("Launch · Video Studio");
});
