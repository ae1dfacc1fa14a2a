import { defineConfig } from "@playwright/test";
import { browserPath } from "./end2end/support/processes.ts";

export default defineConfig({
  testDir: "end2end",
  forbidOnly: true,
  // A render uses every core.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    launchOptions: { executablePath: browserPath() },
    viewport: { width: 1440, height: 900 },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "quick", testIgnore: "*.long.spec.ts" },
    { name: "long", testMatch: "*.long.spec.ts", timeout: 900_000 },
  ],
});
