// The two sizes that have a budget. A spec holds them to it, and the benchmark prints them.

import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import type { Server } from "./processes.ts";
import { field } from "./tree.ts";

export const FIRST_LOAD_BUDGET = 500_000;
export const IDLE_MEMORY_BUDGET = 50_000_000;

/** The gzipped size of everything that loading `url` fetches, by kind. It must show the templates. */
export async function firstLoad(page: Page, url: string): Promise<Record<string, number>> {
  const sizes: Record<string, number> = {};
  const pending: Promise<void>[] = [];
  page.on("response", (response) => {
    if (response.request().resourceType() === "eventsource") return;
    const kind = response.headers()["content-type"]?.split(";")[0] ?? "other";
    pending.push(response.body().then((body) => void (sizes[kind] = (sizes[kind] ?? 0) + gzipSync(body).length)));
  });
  await page.goto(url);
  // The templates' posters are the last thing that a page asks for.
  await page.waitForFunction(() => document.images.length > 0 && [...document.images].every((image) => image.complete));
  page.removeAllListeners("response");
  await Promise.all(pending);
  return sizes;
}

export function total(sizes: Record<string, number>): number {
  return Object.values(sizes).reduce((sum, size) => sum + size, 0);
}

/** The server's resident memory in bytes, the pages of its own executable included. */
export function residentMemory(server: Server): number {
  return field(server.child?.pid ?? 0, "status", "VmRSS") * 1024;
}
