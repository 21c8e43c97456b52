import { getShellConfig, SettingsManager } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "#core/errors";
import type { CheckContext, CheckResult, Finding } from "#core/finding";
import { git } from "#core/git";

export function checkInstallation({ host, project, settings }: CheckContext): CheckResult {
  const { installation, paths } = host;
  const findings: Finding[] = [];
  if (host.unsaved) {
    findings.push({
      level: "warning",
      area: "installation",
      message: `Sessions and logins cannot be saved: ${host.unsaved}.`,
      fix: "Make that folder writable, or set ONECODE_STATE_DIR to one that is.",
    });
  }
  return {
    section: "Installation",
    findings,
    rows: [
      ["onecode", `${installation.version} in ${installation.root}`],
      ["pi", installation.piVersion],
      ["Node", `${process.versions.node} at ${process.execPath}`],
      ["System", `${process.platform} ${process.arch}`],
      ["State", host.unsaved ? "read-only" : paths.state],
      ["Project", project.root],
      ...settings.layers().map(({ source, file }) => [`Settings (${source})`, file] as const),
    ],
  };
}

export async function checkPrograms({ host, project }: CheckContext): Promise<CheckResult> {
  const rows: [string, string][] = [];
  const findings: Finding[] = [];
  const area = "programs";
  try {
    const piSettings = SettingsManager.create(project.cwd, host.paths.agent, { projectTrusted: false });
    const { shell } = getShellConfig(piSettings.getShellPath());
    rows.push(["Shell", shell]);
    if (shell === "sh") {
      const message = "bash was not found, so commands run in sh.";
      findings.push({ level: "warning", area, message, fix: "Install bash." });
    }
  } catch (error) {
    const fix = `Correct or remove "shellPath" in ${host.paths.agent}/settings.json.`;
    findings.push({ level: "error", area, message: `Commands cannot run: ${errorMessage(error)}`, fix });
  }
  const version = await git(host, ["--version"], { cwd: project.cwd });
  if (version.ok) rows.push(["git", version.stdout.replace("git version", "").trim()]);
  else {
    const message = "git was not found, so nothing that works on a repository is available.";
    findings.push({ level: "warning", area, message, fix: "Install git, or add it to PATH." });
  }
  const ripgrep = await host.processes
    .run("rg", ["--version"], { cwd: "/", env: host.env, timeoutMs: 10_000 })
    .catch(() => undefined);
  if (ripgrep?.code === 0) rows.push(["ripgrep", ripgrep.stdout.toString().split(/\s/)[1] ?? ""]);
  else {
    const message = "ripgrep was not found, so grep, find and @ completion do not work.";
    findings.push({ level: "warning", area, message, fix: "Install ripgrep." });
  }
  return { section: "Programs", rows, findings };
}
