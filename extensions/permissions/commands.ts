import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { PERMISSION_MODES } from "#core/host";
import { followLinks, isFolder, isInside } from "#core/paths";
import { complete } from "#ui/complete";
import { showReport } from "#ui/report";
import { addRule, type Entry, listEntries, removeEntry, report } from "./entries.ts";
import type { Gate } from "./gate.ts";
import { showPermissions } from "./panel.ts";
import type { Verdict } from "./policy/rules.ts";
import { type SaveScope, saveEntries, shortPath } from "./saved.ts";
import type { ProjectTrust } from "./trust.ts";

/** Returns what to tell the user, and throws what went wrong. */
type Action = (args: string, ctx: ExtensionCommandContext) => Promise<string | undefined>;

const USAGE =
  "Usage: /permissions [list | allow|ask|deny <rule> [global] | remove <rule or directory> | mode <mode> | trust | untrust]";

export function installCommands(core: Core, gate: Gate, trust: ProjectTrust): void {
  const actions = permissionActions(core, gate, trust);

  function register(name: string, description: string, action: Action, words: string[] = []): void {
    core.pi.registerCommand(name, {
      description,
      getArgumentCompletions: (typed) => (typed ? complete(words, typed) : []),
      async handler(args, ctx) {
        core.family.settings.reload();
        try {
          const answer = await action(args.trim(), ctx);
          if (answer) core.family.tell(answer);
        } catch (error) {
          core.family.tell(errorMessage(error), "error");
        }
      },
    });
  }

  const permissions: Action = async (args, ctx) => {
    if (!args && core.can.draw) {
      await showPermissions(core.family, gate, ctx.ui);
      return undefined;
    }
    const [word = ""] = args.split(/\s/, 1);
    const action = actions.get(word || "list");
    if (!action) throw new Error(USAGE);
    return action(args.slice(word.length).trim(), ctx);
  };
  register("permissions", "List, add and remove permission rules", permissions, [...actions.keys()]);
  register("allow", "Save an allow rule: /allow <rule> [global]", addAction(core, "allow"));
  register("add-dir", "Add a working directory: /add-dir <path> [save]", (args) => addDirectory(core, gate, args));
}

function addAction({ family }: Core, verdict: Verdict): Action {
  return (args) => {
    const rule = args.replace(/\s+global$/, "");
    const scope: SaveScope = rule === args ? "local" : "user";
    return addRule(family, verdict, rule, scope);
  };
}

function permissionActions(core: Core, gate: Gate, trust: ProjectTrust): Map<string, Action> {
  const { family } = core;
  const actions: Record<string, Action> = {
    async list() {
      await showReport(family, "Permissions", report(family, gate));
      return undefined;
    },
    allow: addAction(core, "allow"),
    ask: addAction(core, "ask"),
    deny: addAction(core, "deny"),
    async remove(args) {
      const isNamed = ({ list, text }: Entry): boolean =>
        text === (list === "additionalDirectories" ? core.session.resolve(args) : args);
      const entries = args ? listEntries(gate).filter(isNamed) : [];
      if (entries.length === 0) throw new Error(`Nothing is listed as "${args}". /permissions list shows what is.`);
      const results: string[] = [];
      for (const entry of entries) results.push(await removeEntry(family, gate, entry));
      return results.join("\n");
    },
    async mode(args) {
      const mode = PERMISSION_MODES.find((known) => known === args);
      if (!mode) throw new Error(`The mode is ${gate.mode()}. Choose from ${PERMISSION_MODES.join(", ")}.`);
      gate.setMode(mode);
      return `The mode is now ${mode}.`;
    },
    async trust() {
      if (core.host.options.trustProject === false) throw new Error("--no-approve rules out trust for this run.");
      if (trust.items().every(family.isTrusted)) return "Nothing in this project is waiting for trust.";
      await trust.review();
      return trust.items().every(family.isTrusted)
        ? "Trusted. Rules, directories and env apply now; the rest after /reload."
        : "This project is still not trusted.";
    },
    async untrust() {
      await family.trust.revoke(family.project());
      family.settings.reload();
      const remains = trust.items().some(family.isTrusted);
      const note = remains ? " --approve or Claude Code's own trust flag still covers some of its settings." : "";
      return `Your approvals for this project are withdrawn. What has started runs until /reload.${note}`;
    },
  };
  return new Map(Object.entries(actions));
}

async function addDirectory({ family, session }: Core, gate: Gate, args: string): Promise<string> {
  const given = isFolder(session.resolve(args)) ? args : args.replace(/\s+save$/, "");
  if (!given) throw new Error("Usage: /add-dir <path> [save]");
  const path = session.resolve(given.replace(/^(["'])(.*)\1$/, "$2"));
  if (!isFolder(path)) throw new Error(`${path} is not a directory.`);
  if (given !== args) {
    const file = await saveEntries(family, "local", "additionalDirectories", [path]);
    return `${path} is a working directory, saved in ${shortPath(family, file)}.`;
  }
  const known = [session.cwd(), ...gate.directories().map((directory) => directory.path)];
  if (known.some((folder) => isInside(followLinks(path), followLinks(folder)))) {
    return `${path} is already within the working directories.`;
  }
  gate.addDirectory(path);
  return `${path} is a working directory for this session. To keep it: /add-dir ${given} save`;
}
