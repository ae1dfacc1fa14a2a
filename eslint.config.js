import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", ".tools", "test-results", "playwright-report"]),
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    // Playwright reads a fixture's needs from its first parameter, which must be a pattern even when empty.
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
  {
    files: ["engines/**/*.js", "products/**/*.js", "public/*.js", "server/web/*.js", "tests/**/*.js"],
    languageOptions: { globals: globals.browser },
  },
);
