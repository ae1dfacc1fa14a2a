// Every template from the command line, with its defaults and with awkward values.

import { join } from "node:path";
import { expect, LOGO, LOGO_COLOUR, test } from "./support/test.ts";
import { shareOfColour, streamsOf } from "./support/video.ts";

const SECONDS = { "launch-teaser": 8, numbers: 12, "feature-explainer": 18 };
const VALUES = {
  "its defaults": [],
  "pure black, CJK and a logo": ["brand=株式会社ひかり", "background=#000", "accent=#111", `logo=${LOGO}`],
  "pure white, Arabic and a logo": ["brand=شركة النور", "background=FFF", "accent=ffff00", `logo=${LOGO}`],
};

for (const [template, seconds] of Object.entries(SECONDS)) {
  for (const [label, values] of Object.entries(VALUES)) {
    test(`${template} passes the check with ${label}`, ({ server }) => {
      const file = join(server.state, "video.mp4");
      server.run(["render", "--template", template, "-o", file, ...values.flatMap((value) => ["--set", value])]);

      expect(server.run(["check", file, "--duration", String(seconds), "--size", "1920x1080"])).toContain("Verdict: pass");
      expect(streamsOf(file)).toMatchObject([{ nb_read_frames: String(seconds * 30) }, { codec_name: "aac" }]);
      expect(shareOfColour(file, seconds - 0.1, LOGO_COLOUR) > 0.001).toBe(values.length > 0);
    });
  }
}
