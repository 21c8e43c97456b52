import { resolve } from "node:path";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import type { Family } from "#core/family";
import { PERMISSION_MODES } from "#core/host";
import { isObject, type JsonObject } from "#core/json";
import type { Approver } from "./approval.ts";
import type { Gate } from "./gate.ts";

/** The program that runs `onecode -p` answers in place of the prompt, if it has offered to. */
export function callerApprover({ host, family }: Core, gate: Gate): Approver {
  return async ({ call, decision, suggestions }) => {
    const reply = await host.caller?.ask?.({
      call,
      reason: decision.reason,
      rules: suggestions,
      signal: call.ctx.signal,
    });
    if (!reply) return undefined;
    if (reply.behavior === "deny") return { kind: "refuse", reason: reply.message, stopTurn: reply.interrupt };
    applyUpdates(family, gate, reply.updates);
    return reply.input ? { kind: "amend", input: reply.input } : { kind: "allow" };
  };
}

/** Claude Code's `updatedPermissions`. They hold for the session, whatever destination they name. */
export function applyUpdates(family: Family, gate: Gate, updates: readonly unknown[]): void {
  for (const update of updates.filter(isObject)) {
    try {
      applyUpdate(gate, update, family.project().cwd);
    } catch (error) {
      family.warn(`A permission update was ignored: ${errorMessage(error)}`);
    }
  }
}

function applyUpdate(gate: Gate, { type, behavior, rules, mode, directories }: JsonObject, cwd: string): void {
  const next = PERMISSION_MODES.find((known) => known === mode);
  if (type === "setMode" && next) gate.setMode(next);
  else if (type === "addRules" && behavior === "allow" && Array.isArray(rules)) {
    const text = ({ toolName, ruleContent }: JsonObject): string =>
      ruleContent === undefined || ruleContent === null ? `${toolName}` : `${toolName}(${ruleContent})`;
    gate.grant(rules.filter(isObject).map(text));
  } else if (type === "addDirectories" && Array.isArray(directories)) {
    for (const path of directories) if (typeof path === "string") gate.addDirectory(resolve(cwd, path));
  } else throw new Error("onecode takes only setMode, addDirectories, and addRules that allow.");
}
