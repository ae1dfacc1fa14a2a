// Writes a variable font with only the weights and features that the styles use, which is a third smaller.
// Usage: node narrow-font.ts NODE_MODULES FONT
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { argv, stdout } from "node:process";

const [, , packages, font] = argv;
const subset = createRequire(`${packages}/`)("subset-font") as (font: Buffer, text: string, options: object) => Promise<Buffer>;
const characters = String.fromCodePoint(...Array(0x2300).keys());
const keepFeatures = ["calt", "ccmp", "kern", "locl", "mark", "mkmk", "tnum"];
const options = { targetFormat: "woff2", keepFeatures, variationAxes: { wght: { min: 400, max: 700 } } };
stdout.write(await subset(readFileSync(font), characters, options));
