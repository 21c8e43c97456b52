import type { AttachedHooks, AttachHooks } from "#core/config/attached-hooks";
import type { Core } from "#core/core";
import { storedIn } from "#core/entries";
import { isObject } from "#core/json";
import type { Catalog } from "./catalog.ts";

/** The `customType` of the entry `{version, file}`, which says that a skill's hooks were switched on. */
const HOOKS_ON = "onecode:skill-hooks";

export interface HookNeeds {
  readonly attachHooks: AttachHooks;
  /** In the agent of a forked skill, that skill's hooks. */
  readonly forkedHooks?: AttachedHooks;
}

/** Gives the function that switches on a skill's hooks. They may be guards, so a resumed conversation has them again. */
export function followHooks(
  { pi, session }: Core,
  catalog: Catalog,
  { attachHooks, forkedHooks }: HookNeeds,
): AttachHooks {
  function switchOn(hooks: AttachedHooks): void {
    attachHooks(hooks);
    pi.appendEntry(HOOKS_ON, { version: 1, file: hooks.file });
  }

  session.onStart(({ sessionManager }) => {
    const files = storedIn(sessionManager.getBranch(), HOOKS_ON).map((data) => isObject(data) && data.file);
    if (forkedHooks) switchOn(forkedHooks);
    if (files.length === 0) return;
    for (const hooks of catalog.hooks()) if (files.includes(hooks.file)) attachHooks(hooks);
    // pi may not have found its own skills yet.
    catalog.refresh();
  });

  return switchOn;
}
