import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { processes } from "../../../scripts/soak/checks.ts";
import { until } from "../../support/wait.ts";

test("a program ends even if onecode is killed in the instant of starting it", async () => {
  const script = `
    const children = require("node:child_process");
    const { spawn } = children;
    children.spawn = (file, ...rest) => {
      const child = spawn(file, ...rest);
      if (file !== "sleep") return child;
      require("node:fs").writeSync(1, String(child.pid));
      process.kill(process.pid, "SIGKILL");
    };
    const { createProcesses } = require("#core/process");
    createProcesses().start("sleep", ["60"], { cwd: "/", env: { PATH: process.env.PATH }, stdio: "ignore" });`;
  const { signal, stdout: pid } = spawnSync(process.execPath, ["-e", script], { encoding: "utf8" });
  expect([signal, pid]).toEqual(["SIGKILL", expect.stringMatching(/^\d+$/)]);
  await until(() => !processes().has(pid), "the program to end", 15_000);
});
