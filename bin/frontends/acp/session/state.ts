/** What the editor shows around the thread: the options, the commands, the plan, the title and the usage. */
import type {
  AvailableCommand,
  SessionConfigOption,
  SessionMode,
  SessionModeState,
  SessionUpdate,
  SetSessionConfigOptionRequest,
} from "@agentclientprotocol/sdk";
import { getSupportedThinkingLevels } from "@earendil-works/pi-ai";
import { chargeOf, costOf } from "#core/charges";
import { promptsIn } from "#core/entries";
import { errorMessage } from "#core/errors";
import { PERMISSION_MODES, type PermissionMode } from "#core/host";
import { nameOf } from "#core/outage";
import { whyUnavailable } from "../../../../extensions/permissions/modes.ts";
import { oneOf } from "../../../cli/arguments.ts";
import type { MainSession } from "../../script/requests/context.ts";
import { slashCommands } from "../../script/stream.ts";
import { protocolError } from "../errors.ts";
import { titleOf } from "../stored.ts";
import type { Editor } from "./editor.ts";

const MODES: Readonly<Record<PermissionMode, Omit<SessionMode, "id">>> = {
  default: { name: "Ask", description: "Asks before edits and commands that no rule allows" },
  acceptEdits: { name: "Accept edits", description: "Edits the project's files without asking" },
  plan: { name: "Plan", description: "Changes nothing until you approve a plan" },
  auto: { name: "Auto", description: "A model approves what is safe, and asks about the rest" },
  dontAsk: { name: "Don't ask", description: "Denies whatever no rule allows" },
  bypassPermissions: { name: "Bypass permissions", description: "Runs whatever no rule denies" },
};
/** They need the terminal, or do what the editor has buttons for. */
const HIDDEN_COMMANDS: readonly string[] = ["clear", "exit", "setup"];

function modesOf({ core, controls, ctx }: MainSession): SessionModeState {
  const isOffered = (mode: PermissionMode): boolean => {
    if (mode === "auto") return controls.offersAuto(ctx);
    return mode === "bypassPermissions" ? controls.offersBypass() : !whyUnavailable(mode, core.family.settings);
  };
  const currentModeId = controls.mode();
  const offered = PERMISSION_MODES.filter((mode) => mode === currentModeId || isOffered(mode));
  return { currentModeId, availableModes: offered.map((id) => ({ id, ...MODES[id] })) };
}

export function optionsOf(session: MainSession): SessionConfigOption[] {
  const { model, modelRegistry } = session.ctx;
  const { currentModeId, availableModes } = modesOf(session);
  const modes = availableModes.map(({ id, ...words }) => ({ value: id, ...words }));
  const options = [select({ id: "mode", name: "Mode", category: "mode" }, currentModeId, modes)];
  if (!model) return options;
  const models = new Map(
    [...modelRegistry.getAvailable(), model].map((each) => {
      const value = nameOf(each);
      return [value, { value, name: each.name, description: each.provider }];
    }),
  );
  options.push(select({ id: "model", name: "Model", category: "model" }, nameOf(model), [...models.values()]));
  const levels = getSupportedThinkingLevels(model).map((value) => ({ value, name: value }));
  const effort = { id: "effort", name: "Effort", category: "thought_level" };
  return levels.length > 1 ? [...options, select(effort, session.core.pi.getThinkingLevel(), levels)] : options;
}

function select(
  about: Pick<SessionConfigOption, "id" | "name" | "category">,
  currentValue: string,
  options: { value: string; name: string }[],
): SessionConfigOption {
  return { ...about, type: "select", currentValue, options };
}

export async function setOption(
  session: MainSession,
  { configId, value }: Pick<SetSessionConfigOptionRequest, "configId" | "value">,
): Promise<void> {
  const { controls, ctx } = session;
  try {
    const option = oneOf(["mode", "model", "effort"], configId);
    const modes = modesOf(session).availableModes.map(({ id }) => id as PermissionMode);
    if (option === "mode") controls.setMode(oneOf(modes, String(value)));
    else if (option === "model") await controls.setModel(ctx, String(value));
    else controls.setEffort(ctx, oneOf(ctx.model ? getSupportedThinkingLevels(ctx.model) : [], String(value)));
  } catch (error) {
    throw protocolError("invalid", errorMessage(error));
  }
}

export interface State {
  /** Sends whatever differs from what the editor has. */
  sync(session: MainSession): void;
  /** For the response that opens the session. The editor then has these, and nothing else. */
  opening(session: MainSession): { modes: SessionModeState; configOptions: SessionConfigOption[] };
}

export function createState(editor: Editor): State {
  const sent = new Map<string, string>();

  function isNew(update: SessionUpdate): boolean {
    const [before, now] = [sent.get(update.sessionUpdate), JSON.stringify(update)];
    sent.set(update.sessionUpdate, now);
    return before !== now;
  }

  return {
    sync(session) {
      if (sent.size === 0) return;
      for (const update of [...settingsOf(session), ...progressOf(session)].filter(isNew)) editor.update(update);
    },
    opening(session) {
      sent.clear();
      for (const update of [...settingsOf(session), { sessionUpdate: "plan", entries: [] } satisfies SessionUpdate]) {
        isNew(update);
      }
      return { modes: modesOf(session), configOptions: optionsOf(session) };
    },
  };
}

function settingsOf(session: MainSession): SessionUpdate[] {
  return [
    { sessionUpdate: "current_mode_update", currentModeId: session.controls.mode() },
    { sessionUpdate: "config_option_update", configOptions: optionsOf(session) },
  ];
}

function progressOf(session: MainSession): SessionUpdate[] {
  const { core, controls, ctx } = session;
  const entries = ctx.sessionManager.getEntries();
  const tasks = controls
    .tasks()
    .map(({ subject, status }) => ({ content: subject, status, priority: "medium" as const }));
  const updates: SessionUpdate[] = [
    { sessionUpdate: "available_commands_update", availableCommands: commandsOf(session) },
    { sessionUpdate: "plan", entries: tasks },
  ];
  const title = titleOf(core.pi.getSessionName(), promptsIn(entries)[0] ?? "");
  if (title) updates.push({ sessionUpdate: "session_info_update", title });
  const charges = entries.flatMap((entry) => chargeOf(entry, { provider: "", model: "" }) ?? []);
  const { tokens: used, contextWindow: size } = ctx.getContextUsage() ?? {};
  if (charges.length > 0 && size && typeof used === "number") {
    updates.push({ sessionUpdate: "usage_update", used, size, cost: { amount: costOf(charges), currency: "USD" } });
  }
  return updates;
}

function commandsOf({ core, controls }: MainSession): AvailableCommand[] {
  return [...slashCommands(core.pi, controls), ...controls.spareCommands()]
    .filter(({ name }) => !HIDDEN_COMMANDS.includes(name))
    .map(({ name, description, argumentHint: hint }) => ({ name, description, ...(hint && { input: { hint } }) }));
}
