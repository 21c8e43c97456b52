import type { AttachHooks } from "#core/config/attached-hooks";
import type { Core } from "#core/core";
import { isObject } from "#core/json";
import type { Catalog } from "./catalog.ts";
import { hooksOf, type Skill } from "./skill.ts";

/** The `customType` of the entry `{version, file}`, which says that a skill's hooks were switched on. */
const HOOKS_ON = "onecode:skill-hooks";

/** Gives the function that switches on a skill's hooks. They may be guards, so a resumed conversation has them again. */
export function followHooks(
  { pi, session }: Core,
  catalog: Catalog,
  attach: AttachHooks,
): (skill: Skill) => Promise<void> {
  session.onStart(async ({ sessionManager }) => {
    const files = sessionManager
      .getBranch()
      .flatMap((entry) => (entry.type === "custom" && entry.customType === HOOKS_ON ? entry.data : []))
      .map((data) => isObject(data) && data.file);
    if (files.length === 0) return;
    for (const hooks of catalog.hooks()) if (files.includes(hooks.file)) await attach(hooks);
    // pi may not have found its own skills yet.
    catalog.refresh();
  });

  return async (skill) => {
    const hooks = hooksOf(skill);
    if (!hooks) return;
    await attach(hooks);
    pi.appendEntry(HOOKS_ON, { version: 1, file: hooks.file });
  };
}
