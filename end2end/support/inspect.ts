// Checks a screen wide and narrow, light and dark: accessible, and no wider than the window.
// The pictures are left in test-results/screens.

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

const LOOKS = [
  [1440, 900, "light"],
  [1440, 900, "dark"],
  [390, 844, "dark"],
  [390, 844, "light"],
] as const;

/** `arrange` is called at each size, before the picture. */
export async function inspect(page: Page, name: string, arrange?: () => Promise<unknown>): Promise<void> {
  await expect(page.locator(".skeleton")).toHaveCount(0);
  for (const [width, height, colorScheme] of LOOKS) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await arrange?.();
    await page.screenshot({ path: `test-results/screens/${name}-${width}-${colorScheme}.png` });

    const { violations } = await new AxeBuilder({ page }).exclude("iframe").analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`);
    expect.soft(found, `${name} at ${width}, ${colorScheme}`).toEqual([]);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(width);
    if (await page.locator(".workspace").count()) expect.soft(await page.evaluate(() => document.documentElement.scrollHeight), name).toBe(height);
  }
  await page.setViewportSize({ width: 1440, height: 900 });
}
