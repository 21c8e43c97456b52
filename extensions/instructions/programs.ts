import { existsSync } from "node:fs";
import { release } from "node:os";
import { basename } from "node:path";
import { followLinks, pathFolders } from "#core/paths";
import type { Env } from "#core/process";

/** What commands can count on. It is read from the disk, because starting a program would delay the first request. */
export function describePrograms(env: Env, shellPath: string | undefined, platform: string = process.platform): string {
  const folders = pathFolders(env.PATH);
  const find = (name: string): string | undefined => folders.map((folder) => `${folder}/${name}`).find(existsSync);
  const sed = find("sed");
  const facts = [
    `Platform: ${platformName(platform)}.`,
    `Commands run in ${basename(shellPath ?? (find("bash") ? "bash" : "sh"))}.`,
    sed && `sed is ${sedKind(followLinks(sed), platform)}.`,
    find("rg") ? "rg is installed: use it to search." : "rg is not installed.",
  ];
  return facts.filter(Boolean).join(" ");
}

function platformName(platform: string): string {
  if (platform === "darwin") return "macOS";
  if (platform !== "linux") return platform;
  return /microsoft/i.test(release()) ? "Linux under WSL" : "Linux";
}

/** Homebrew, MacPorts and Nix all have GNU's in the path of theirs. */
function sedKind(file: string, platform: string): string {
  if (basename(file) === "busybox") return "BusyBox's";
  return platform === "linux" || /gnu-?sed|\/gsed$/.test(file) ? "GNU" : "BSD (use -i '')";
}
