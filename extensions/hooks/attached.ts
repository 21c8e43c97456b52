import { parse } from "yaml";
import { type AttachedHooks, type AttachHooks, attachedTrustItem } from "#core/config/attached-hooks";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { type Hook, type HookEvent, type ParsedHooks, parseHooks } from "./config.ts";
import { describeProblem, type HookRegistry, whyOff } from "./registry.ts";

/** Never throws: YAML that does not parse is a problem like any other. */
export function parseAttached({ file, text, variables }: AttachedHooks): ParsedHooks {
  try {
    return parseHooks({ file, hooks: parse(`hooks: ${text}`, { logLevel: "error" }).hooks, variables });
  } catch (error) {
    const reason = `it is not YAML (${errorMessage(error).replace(/ at line [\s\S]*/, "")})`;
    return { hooks: [], problems: [{ status: "refused", file, event: "frontmatter", reason }] };
  }
}

/** The hooks of skills and agents that one session has switched on. */
export interface Attachments {
  readonly attach: AttachHooks;
  /** With those of the main session's skills, which hold in its children too. */
  forEvent(event: HookEvent): Hook[];
  /** Notes that a hook has succeeded, which is the end of one that runs `once`. */
  succeeded(hook: Hook): void;
}

export function createAttachments({ family, profile }: Core, registry: HookRegistry): Attachments {
  const own = new Map<string, readonly Hook[]>();
  const tables = [registry.fromSkills, own];
  // A child's end is not called Stop.
  const adapt = (hook: Hook): Hook =>
    profile.kind === "child" && hook.event === "Stop" ? { ...hook, event: "SubagentStop" } : hook;

  return {
    attach(attached) {
      const { owner, file, shipped } = attached;
      if (whyOff(family.settings)) return;
      if (shipped && !family.isTrusted(attachedTrustItem(attached))) {
        family.warnOnce(`The hooks in ${file} do not run until they are trusted: /permissions trust, or --approve.`);
        return;
      }
      const { hooks, problems } = parseAttached(attached);
      for (const problem of problems) family.warnOnce(describeProblem(problem));
      (owner === "skill" && profile.kind === "main" ? registry.fromSkills : own).set(file, hooks.map(adapt));
    },
    forEvent(event) {
      const hooks = tables.flatMap((table) => [...table.values()].flat()).filter((hook) => hook.event === event);
      return hooks.length > 0 && whyOff(family.settings) ? [] : hooks;
    },
    succeeded(hook) {
      for (const table of hook.once ? tables : []) {
        const rest = table.get(hook.file)?.filter((other) => other !== hook);
        if (rest) table.set(hook.file, rest);
      }
    },
  };
}
