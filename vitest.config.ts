import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { piDir } from "./scripts/bundle/packages.mjs";

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };
const globalSetup = "test/support/build-once.ts";

/** The installs take minutes, so they start first and the other files fill the time. */
class InstallsFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (moduleId.endsWith("real/install.test.ts") ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  resolve: { alias: { "pi-internal": join(piDir, "dist") } },
  plugins: [
    {
      name: "markdown-as-text",
      load: (id) => (id.endsWith(".md") ? `export default ${JSON.stringify(readFileSync(id, "utf8"))};` : undefined),
    },
  ],
  test: {
    // Tests mostly wait for processes, so two cores carry three files at once.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    isolate: false,
    setupFiles: "test/support/between-files.ts",
    sequence: { sequencer: InstallsFirst },
    projects: [
      { extends: true, test: { ...timeouts, name: "unit", include: ["test/unit/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          ...timeouts,
          name: "built",
          include: ["test/**/*.test.ts"],
          exclude: ["test/unit/**", "test/{real,slow}/**", "test/fixtures/**"],
          globalSetup,
        },
      },
      {
        extends: true,
        test: {
          ...timeouts,
          hookTimeout: 900_000,
          name: "real",
          include: ["test/{real,slow}/**/*.test.ts"],
          globalSetup,
        },
      },
    ],
  },
});
