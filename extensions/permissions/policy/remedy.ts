import { isHarmlessAssignment } from "#core/shell/effects";
import { names } from "#core/shell/options";
import type { Command } from "#core/shell/types";
import { escapeCommand, tidy } from "./command-pattern.ts";

const MAX_EXACT = 200;
/** A rule for any use of these would allow nearly anything. */
const RUNS_CODE =
  /^(?:python[\d.]*|node|deno|ruby|perl|php|lua|[gm]?awk|sed|osascript|pwsh|(?:ba|z|da|k|fi)?sh|source|\.)$/;
const TOO_POWERFUL = names("rm rmdir dd chmod chown kill pkill killall find fd ssh scp rsync curl wget export env");
const HAS_SUBCOMMANDS = names(`git gh npm pnpm yarn bun cargo go docker podman kubectl helm terraform pip pip3 uv poetry
  brew apt apt-get dotnet mvn gradle bundle rails composer aws gcloud az systemctl make just npx bunx uvx`);
/** Subcommands that only choose among further ones. */
const GROUPS =
  /^(?:(?:npm|pnpm|yarn|bun|uv|poetry|bundle) (?:run|exec|x|dlx|pip)|docker compose|(?:gh|aws|gcloud|az) .*)$/;

/** A rule for exactly this text, unless it is too long to be worth keeping. */
export function exactRule(text: string): string | undefined {
  return text.length > MAX_EXACT || text.trim().includes("\n") ? undefined : `Bash(${escapeCommand(tidy(text))})`;
}

/** The rule that a person would write for a command: its program and subcommand, or all of it where that is too wide. */
export function commandRule(command: Command): string | undefined {
  const { program = "", words } = command;
  const assigned = command.assignments
    .filter((assignment) => !isHarmlessAssignment(assignment, command))
    .map(({ name, value }) => `${name}=${value.text}`);
  const shapes = words.map(({ shape }) => shape);
  const prefix = shapes.slice(0, prefixLength(command, shapes));
  const plain = prefix.length > 0 && prefix.every((shape) => /^(?:-m|[\w./@+][\w./@:+-]*)$/.test(shape));
  const runsCode = prefix.some((shape, index) => index > 0 && RUNS_CODE.test(shape));
  if (plain && !runsCode && !assigned.join("").includes("\n")) {
    return `Bash(${escapeCommand([...assigned, ...prefix].join(" "))}:*)`;
  }
  // An interpreter that is fed its code would be allowed any code.
  const fed = command.redirects.some(({ kind }) => kind !== "write") || (command.pipeline?.index ?? 0) > 0;
  const takesCode = (RUNS_CODE.test(program) && !/awk|sed/.test(program)) || runsCode;
  if ((fed && takesCode) || words.some(({ value }) => value === undefined)) return undefined;
  return exactRule([...assigned, ...words.map(({ text }) => text)].join(" "));
}

function prefixLength({ program = "", wraps }: Command, shapes: readonly string[]): number {
  if (RUNS_CODE.test(program)) {
    if (/awk|sed/.test(program)) return 0;
    return shapes[1] === "-m" && shapes.length > 2 ? 3 : /\.\w+$/.test(shapes[1] ?? "") ? 2 : 0;
  }
  if (HAS_SUBCOMMANDS.has(program)) {
    const length = GROUPS.test(`${program} ${shapes[1]}`) ? 3 : 2;
    return shapes.length >= length ? length : 0;
  }
  return TOO_POWERFUL.has(program) || wraps.length > 0 ? 0 : 1;
}
