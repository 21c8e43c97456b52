import { saveSetting } from "#core/config/save";
import { EFFORT_LEVEL } from "#core/gateways/settings";
import { PERMISSION_MODES } from "#core/host";
import { isObject, type JsonObject, objectOf } from "#core/json";
import { levelWithin, THINKING_LEVELS } from "#core/models";
import { readConfigured } from "../../../../extensions/permissions/load.ts";
import { oneOf } from "../../../cli/arguments.ts";
import { type Handlers, type MainSession, textField } from "./context.ts";

/** The keys that a session reads only as it starts. */
const READ_AT_START: readonly string[] = ["sandbox", "enabledPlugins", "apiKeyHelper"];
/** The one key that `update_settings` may save to each source. */
const SAVABLE = { userSettings: EFFORT_LEVEL.key, localSettings: "outputStyle" } as const;

export const SETTING_REQUESTS: Handlers = {
  set_permission_mode(request, { controls, output }) {
    const mode = request.mode === "manual" ? "default" : oneOf(PERMISSION_MODES, String(request.mode));
    controls.setMode(mode);
    setImmediate(output.emit, { type: "system", subtype: "status", status: null, permissionMode: mode });
    return { mode };
  },

  async set_model({ model }, { ctx, controls }) {
    await controls.setModel(ctx, typeof model === "string" ? model : undefined);
    return {};
  },

  set_max_thinking_tokens({ max_thinking_tokens: tokens }, { ctx, controls }) {
    if (tokens != null && !(typeof tokens === "number" && tokens >= 0)) {
      throw new Error('"max_thinking_tokens" must be a number from 0, or null.');
    }
    controls.setEffort(ctx, typeof tokens === "number" ? levelWithin(tokens) : undefined);
    return {};
  },

  rename_session(request, { core }) {
    core.pi.setSessionName(textField(request, "title"));
    return {};
  },

  async apply_flag_settings({ settings }, context) {
    if (!isObject(settings)) throw new Error('apply_flag_settings needs "settings", as an object.');
    const { setup, controls, args } = context;
    const { agent, model, effortLevel } = settings;
    if (agent !== undefined && (agent ?? undefined) !== args.agent) {
      throw new Error('onecode cannot change "agent" during a run. Start a new one with --agent.');
    }
    if (effortLevel != null) oneOf(THINKING_LEVELS, String(effortLevel));
    const before = setup.settings;
    setup.settings = { ...before, ...settings };
    try {
      await controls.refresh();
      assertReadable(context);
      if (model !== undefined) await controls.setModel(context.ctx, model === null ? undefined : String(model));
      setEffort(settings, READ_AT_START.some((key) => key in settings) ? await context.reload() : context);
    } catch (error) {
      setup.settings = before;
      await controls.refresh();
      throw error;
    }
    return {};
  },

  /** Claude Code's files are never written: the value goes into onecode's own. */
  async update_settings(request, { core: { host, family }, controls }) {
    const source = oneOf(["userSettings", "localSettings"], textField(request, "source"));
    const key = SAVABLE[source];
    const { [key]: value, ...others } = objectOf(request.settings);
    if (typeof value !== "string" || Object.keys(others).length > 0) {
      throw new Error(`update_settings saves only "${key}" to ${source}, as text.`);
    }
    if (source === "userSettings") oneOf(EFFORT_LEVEL.schema.enum, value);
    const scope = source === "userSettings" ? "user" : "local";
    if (host.options.settingSources?.includes(scope) === false)
      throw new Error(`--setting-sources leaves out ${scope}.`);
    if (host.unsaved) throw new Error(`Nothing can be saved, because ${host.unsaved}.`);
    await saveSetting(family, scope, key, value);
    await controls.refresh();
    return {};
  },
};

/** Rules that cannot be read would stop every later call, so the request that brings them fails instead. */
function assertReadable({ core: { host, family } }: MainSession): void {
  const { broken } = readConfigured(host, family.project(), family.settings).policy;
  if (broken) throw new Error(broken);
}

function setEffort({ effortLevel, ultracode, alwaysThinkingEnabled }: JsonObject, session: MainSession): void {
  const { core, ctx, controls } = session;
  const level = THINKING_LEVELS.find((each) => each === effortLevel);
  if (ultracode === true) controls.setEffort(ctx, "ultracode");
  else if (effortLevel !== undefined) controls.setEffort(ctx, level);
  else if (alwaysThinkingEnabled !== undefined)
    controls.setEffort(ctx, alwaysThinkingEnabled === false ? "off" : undefined);
  else if (ultracode !== undefined) controls.setEffort(ctx, core.pi.getThinkingLevel());
}
