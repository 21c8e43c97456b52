import { type AttachedHooks, attachedTrustItem } from "#core/config/attached-hooks";
import type { Settings } from "#core/config/settings";
import type { Family } from "#core/family";
import type { Plugin } from "#core/plugin";
import { parseAttached } from "./attached.ts";
import { describeHook, type Hook, type HookProblem, type ParsedHooks, parseHooks } from "./config.ts";
import { pluginSources, whyOff } from "./registry.ts";
import { HOOKS } from "./settings.ts";

export interface Listed {
  readonly file: string;
  readonly status: "used" | HookProblem["status"];
  readonly text: string;
  /** `text` without what could hold a secret: arguments, paths of URLs, headers and prompts. */
  readonly brief?: string;
  readonly problem?: HookProblem;
}

/** Every hook that is written down, and whether it would run. Runs none. */
export function listHooks(settings: Settings, plugins: readonly Plugin[] = []): Listed[] {
  const trusted = new Set(settings.all(HOOKS).map(({ layer }) => layer));
  const own = settings.layers().flatMap((layer) => {
    const source = { file: layer.file, hooks: layer.values[HOOKS.key] };
    return source.hooks ? list(source.file, parseHooks(source), whyOff(settings, layer), trusted.has(layer)) : [];
  });
  return [
    ...own,
    ...pluginSources(plugins).flatMap((source) => list(source.file, parseHooks(source), whyOff(settings), true)),
  ];
}

/** The same for the hooks in the frontmatter of skills and agents, which run only while those are in use. */
export function listAttached(
  settings: Settings,
  all: readonly AttachedHooks[],
  isTrusted: Family["isTrusted"],
): Listed[] {
  return all.flatMap((attached) => {
    const mayRun = !attached.shipped || isTrusted(attachedTrustItem(attached));
    return list(attached.file, parseAttached(attached), whyOff(settings), mayRun);
  });
}

function list(file: string, { hooks, problems }: ParsedHooks, off: string | undefined, isTrusted: boolean): Listed[] {
  const reason = off ?? (isTrusted ? undefined : "the project is not trusted");
  const status = off ? "ignored" : isTrusted ? "used" : "refused";
  return [
    ...hooks.map((hook): Listed => {
      const line = (about: string): string => `${hook.action.type} on ${about}${reason ? ` (${reason})` : ""}`;
      return { file, status, text: line(describeHook(hook)), brief: line(outline(hook)) };
    }),
    ...problems.map((problem) => ({ ...problem, text: `${problem.event}: ${problem.reason}`, problem })),
  ];
}

function outline({ event, matcher, action }: Hook): string {
  const when = matcher.text ? `${event} (${matcher.text})` : event;
  if (action.type === "prompt" || action.type === "callback") return when;
  if (action.type === "http") return `${when}: ${URL.parse(action.url)?.origin ?? "…"}`;
  const [program = "", ...rest] = [...action.command.trim().split(/\s+/), ...(action.args ?? [])];
  return `${when}: ${program.includes("=") ? "…" : `${program}${rest.length > 0 ? " …" : ""}`}`;
}
