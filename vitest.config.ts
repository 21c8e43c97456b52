import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  plugins: [
    {
      name: "markdown-as-text",
      load: (id) => (id.endsWith(".md") ? `export default ${JSON.stringify(readFileSync(id, "utf8"))};` : undefined),
    },
  ],
  test: {
    // Tests mostly wait for processes, so two cores carry three files at once.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      { extends: true, test: { ...timeouts, name: "unit", include: ["test/unit/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          ...timeouts,
          name: "built",
          include: ["test/**/*.test.ts"],
          exclude: ["test/unit/**", "test/fixtures/**"],
          globalSetup: "test/support/build-once.ts",
        },
      },
    ],
  },
});
