import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { withProgress } from "#ui/progress";
import { showReport } from "#ui/report";
import { listInstalled, listMarketplaces } from "./describe.ts";
import { type Scope, takeInventory } from "./inventory.ts";
import {
  addMarketplace,
  install,
  type Review,
  removeMarketplace,
  setEnabled,
  uninstall,
  updateMarketplace,
} from "./manage.ts";
import { survey } from "./offers.ts";
import { createPlace, showPlugins, type Verb } from "./panel.ts";
import { type Choices, readLine } from "./words.ts";

const USAGE =
  "Usage: /plugins [list | install|update|uninstall|enable|disable <plugin> [--scope user|local] | marketplace list|add|update|remove <source or name>]";
const RELOAD = "/reload applies it to this session.";

type Change = (target: string, signal: AbortSignal) => Promise<string | undefined>;

/** `/plugins`: the panel, or one of its actions in words. */
export async function runCommand(core: Core, args: string, ctx: ExtensionContext): Promise<void> {
  const { host, family } = core;
  const scope: Scope = { host, settings: family.settings, project: family.project() };
  const { verb, target, ...choices } = readLine(args);
  const changes = changesIn(core, scope, choices);
  const isVerb = (verb: string): verb is Verb => Object.hasOwn(changes, verb);
  let needsReload = false;

  async function apply(verb: Verb, target: string): Promise<string> {
    const done = await withProgress(family, `Plugins: ${verb}`, (signal) => changes[verb](target, signal));
    if (!done) return "Nothing was changed.";
    if (verb.startsWith("marketplace")) return done;
    needsReload = true;
    return `${done} ${RELOAD}`;
  }

  if (verb === "" && core.can.draw) {
    const place = createPlace();
    for (
      let action = await showPlugins(ctx.ui, scope, place);
      action;
      action = await showPlugins(ctx.ui, scope, place)
    ) {
      place.note = await apply(action.verb, action.target).catch(errorMessage);
    }
    if (needsReload) family.tell(`The plugins have changed. ${RELOAD}`);
  } else if (verb === "" || verb === "list")
    await showReport(family, "Plugins", listInstalled(takeInventory(scope, "all")));
  else if (verb === "marketplace list") await showReport(family, "Marketplaces", listMarketplaces(survey(host)));
  else if (isVerb(verb) && target) family.tell(await apply(verb, target));
  else throw new Error(USAGE);
}

function changesIn({ ask }: Core, scope: Scope, choices: Choices): Record<Verb, Change> {
  const { where } = choices;
  async function approve({ text }: Review): Promise<boolean> {
    const outcome = await ask({
      kind: "choice",
      closesOnText: true,
      grants: true,
      title: "Install this plugin?",
      body: text,
      choices: [
        { value: "install", label: "Install" },
        { value: "cancel", label: "Cancel" },
      ],
      initial: "cancel",
      cancel: { value: "cancel", hint: "cancel" },
    });
    if (outcome.status === "unavailable")
      throw new Error('Nobody can confirm that here. Use "onecode plugin" instead.');
    return outcome.status === "answered" && outcome.answer.value === "install";
  }
  return {
    install: async (target, signal) => (await install(scope, target, choices, approve, signal))?.said.join(" "),
    uninstall: (target) => (where === "user" ? uninstall(scope, target) : setEnabled(scope, target, false, where)),
    enable: (target) => setEnabled(scope, target, true, where),
    disable: (target) => setEnabled(scope, target, false, where),
    "marketplace add": (target, signal) => addMarketplace(scope, target, signal),
    "marketplace update": (target, signal) => updateMarketplace(scope, target, signal),
    "marketplace remove": (target) => removeMarketplace(scope, target),
  };
}
