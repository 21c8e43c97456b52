import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { DefaultResourceLoader, SettingsManager } from "@earendil-works/pi-coding-agent";
import type { Host } from "#core/host";
import { plainLine } from "#core/safe-text";
import { preparePi } from "./pi.ts";

/** The end of `--help`: the flags that the user's pi extensions register. A project's extensions are not run for it. */
export async function extensionHelp(host: Host, piArgs: readonly string[] = []): Promise<string> {
  const { cwd, paths } = host;
  const named = piArgs.filter((_, at) => piArgs[at - 1] === "--extension").map((path) => resolve(cwd, path));
  const hasOwn = ["extensions", "settings.json"].some((name) => existsSync(join(paths.agent, name)));
  if (!hasOwn && named.length === 0) return "";
  preparePi(host);
  process.env.PI_OFFLINE = "1"; // Or pi would install a missing package.
  const loader = new DefaultResourceLoader({
    cwd,
    agentDir: paths.agent,
    settingsManager: SettingsManager.create(cwd, paths.agent, { projectTrusted: false }),
    additionalExtensionPaths: named,
    noExtensions: piArgs.includes("--no-extensions"),
    noSkills: true,
    noPromptTemplates: true,
    noThemes: true,
    noContextFiles: true,
  });
  await loader.reload();
  const rows = loader
    .getExtensions()
    .extensions.flatMap(({ flags }) => [...flags.values()])
    .map(({ name, type, description = "" }) => ({
      usage: `--${plainLine(name)}${type === "string" ? " <value>" : ""}`,
      description,
    }));
  const width = Math.max(...rows.map(({ usage }) => usage.length));
  const lines = rows.map(({ usage, description }) => `  ${usage.padEnd(width)}  ${plainLine(description)}\n`);
  return rows.length > 0 ? `\nFlags of your pi extensions:\n${lines.join("")}` : "";
}
