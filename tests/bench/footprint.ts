// What the browser downloads, and what the server holds.

import { FIRST_LOAD_BUDGET, firstLoad, IDLE_MEMORY_BUDGET, residentMemory, total } from "../../end2end/support/budgets.ts";
import { ratio, withStudio } from "./harness.ts";

export function footprint(): Promise<string[][]> {
  return withStudio(async (studio) => {
    const project = await studio.createProject("Teaser");
    const grid = await firstLoad(await studio.page.context().newPage(), "/p/video-studio");
    const workspace = await firstLoad(await studio.page.context().newPage(), `/p/video-studio/${project.id}`);
    const fresh = residentMemory(studio.server);

    const path = "outputs/teaser.mp4";
    await studio.model.reply(
      { tool: "execute_shell_command", input: { command: "cp -r /library/templates/launch-teaser work/teaser" } },
      { tool: "render_video", input: { composition: "work/teaser", output: path } },
      { tool: "check_video", input: { path } },
      { tool: "show_video", input: { path, title: "Teaser" } },
      { text: "Done." },
    );
    await studio.turn(project, "A teaser, please.");
    await studio.page.goto(`/p/video-studio/${project.id}`);
    await studio.page.locator("video").waitFor();
    const used = residentMemory(studio.server);

    const load = (sizes: Record<string, number>) => [`${Math.round(total(sizes) / 1e3)} kB`, ratio(total(sizes), FIRST_LOAD_BUDGET)];
    const memory = (bytes: number) => [`${Math.round(bytes / 1e6)} MB`, ratio(bytes, IDLE_MEMORY_BUDGET)];
    return [
      ["", "Size", "Of its budget"],
      ["First load of Projects, gzipped", ...load(grid)],
      ["First load of a project, gzipped", ...load(workspace)],
      ["Idle server, after a sign-in and those pages", ...memory(fresh)],
      ["Idle server, after the agent has made a video", ...memory(used)],
    ];
  });
}
