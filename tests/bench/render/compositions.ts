// The compositions of the render benchmark, each put together in a folder that renders with no network.

import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { footage, music, photo } from "./media.ts";
import { PACKAGES, PASSTHROUGH, type Settings, USUAL } from "./peer.ts";

export interface Composition {
  name: string;
  about: string;
  peer: Settings;
  /** Writes its pages. */
  pages: (folder: string) => void;
  /** The files that they load, besides fonts and GSAP. */
  media?: Record<string, () => string>;
}

export const COMPOSITIONS: Composition[] = [
  { name: "teaser", about: "8 s, gradients and glow", peer: USUAL, pages: own("teaser") },
  { name: "explainer", about: "30 s with holds", peer: USUAL, pages: own("explainer") },
  { name: "footage", about: "10 s with captions", peer: PASSTHROUGH, pages: own("footage"), media: { "footage.mp4": footage } },
  {
    name: "warm-grain",
    about: "3 s, their template",
    peer: USUAL,
    pages: template("warm-grain", 3, [
      // The peer's PNG frames leave out the page's own background, so this paints it again.
      'body::before { content: ""; position: fixed; inset: 0; z-index: -1; background: #f5f0e0; }',
      // The peer does not draw a video's shadow, so drawing it would count as an error.
      "video#a-roll { box-shadow: none; }",
    ]),
    media: { "footage.mp4": footage, "paper.jpg": () => photo(1) },
  },
  {
    name: "from-file",
    about: "4 s, their template",
    peer: PASSTHROUGH,
    pages: template("from-file", 4),
    media: { "footage.mp4": footage, "music.m4a": music },
  },
  { name: "shader", about: "3 s, WebGL", peer: USUAL, pages: own("shader") },
  { name: "photos", about: "4 s, pan and zoom", peer: USUAL, pages: own("photos"), media: { "photo-1.jpg": () => photo(1), "photo-2.jpg": () => photo(2) } },
  { name: "portrait", about: "4 s, 1080x1920", peer: USUAL, pages: own("portrait") },
  { name: "dashboard", about: "6 s, SVG charts", peer: USUAL, pages: own("dashboard") },
  { name: "lyrics", about: "6 s, moving type", peer: USUAL, pages: own("lyrics") },
];

export function assemble(composition: Composition, folder: string): void {
  mkdirSync(folder);
  composition.pages(folder);
  for (const [name, source] of Object.entries(composition.media ?? {})) copyFileSync(source(), join(folder, name));
  copyFileSync(join(PACKAGES, "gsap/dist/gsap.min.js"), join(folder, "gsap.min.js"));
  for (const family of ["Inter", "Outfit"]) {
    const id = family.toLowerCase();
    copyFileSync(join(PACKAGES, `@fontsource-variable/${id}/files/${id}-latin-wght-normal.woff2`), join(folder, `${id}.woff2`));
    addStyle(folder, `@font-face { font-family: "${family}"; font-weight: 100 900; src: url("${id}.woff2") format("woff2"); }`);
  }
}

export function rewrite(file: string, change: (text: string) => string): void {
  const before = readFileSync(file, "utf8");
  const after = change(before);
  if (after === before) throw new Error(`${file} no longer has the text that the benchmark changes`);
  writeFileSync(file, after);
}

function addStyle(folder: string, rule: string): void {
  rewrite(join(folder, "index.html"), (page) => page.replace("<style>", `<style>\n${rule}`));
}

function own(name: string): Composition["pages"] {
  return (folder) => copyFileSync(join(import.meta.dirname, `../compositions/${name}.html`), join(folder, "index.html"));
}

/** A template from the peer's package, with its blanks filled in, its remote files made local and `rules` added. */
function template(name: string, seconds: number, rules: string[] = []): Composition["pages"] {
  return (folder) => {
    cpSync(join(PACKAGES, "hyperframes/dist/templates", name), folder, { recursive: true });
    for (const file of readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".html"))) {
      rewrite(join(folder, file), (page) =>
        page
          .replaceAll("__VIDEO_DURATION__", String(seconds))
          .replaceAll("__VIDEO_SRC__", "footage.mp4")
          .replaceAll("__AUDIO_SRC__", "music.m4a")
          .replaceAll(/https:[^"]+\/gsap\.min\.js/g, "gsap.min.js")
          .replaceAll(/https:[^"]+paper\.png/g, "paper.jpg"),
      );
    }
    for (const rule of rules) addStyle(folder, rule);
  };
}
