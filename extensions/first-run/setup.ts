import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Editor } from "@earendil-works/pi-tui";
import { mayBeKey } from "#core/api-key";
import type { Core } from "#core/core";
import { createStash } from "#core/dialog-arrival";
import { runInForeground } from "#core/foreground";
import type { PermissionMode } from "#core/host";
import { SERVER_KINDS } from "#core/local-servers";
import { classifyModel } from "#core/model-roles";
import { modelInUse } from "#core/models";
import { asAddress, findLocalServers, type LocalServer } from "#core/servers/find";
import { focusedEditor, screenOf } from "#core/typing";
import { counted } from "#ui/format";
import { askForServer } from "./address.ts";
import { useLocalServer } from "./local-model.ts";
import type { SetupNeeds } from "./needs.ts";
import { type Offer, pick } from "./pick.ts";
import { signIn, useFirstModel } from "./sign-in.ts";
import { keep } from "./typed.ts";

const OWN_ANSWER = "Paste a key here";

type Route = LocalServer | "login" | "demo" | "address" | "search";

type Connection = "connected" | "signing-in" | "left";

/** Connects a provider by its key, or opens pi's login for it, which goes on after this returns. */
export async function connectProvider(
  core: Core,
  ctx: ExtensionContext,
  given: { id?: string; key?: string },
): Promise<Connection> {
  const outcome = await signIn(core, ctx, given);
  if (outcome.status !== "account") return outcome.status;
  openLogin(ctx, outcome.id);
  return "signing-in";
}

/** The first step: a model. `key` is one that was entered at the prompt. */
export async function connect(core: Core, ctx: ExtensionContext, needs: SetupNeeds, key?: string): Promise<Connection> {
  async function byProvider(key?: string): Promise<Connection> {
    const outcome = await connectProvider(core, ctx, { key });
    if (outcome === "connected" && (modelInUse(ctx) || !(await useFirstModel(core, ctx)))) {
      core.family.tell("/model lists its models.");
    }
    return outcome;
  }
  if (key) return byProvider(key);
  let context: string | undefined;
  for (;;) {
    const servers = await findLocalServers(core.host.env);
    const question = {
      question: "How should onecode reach a model?",
      header: "Set-up",
      context,
      ownAnswer: OWN_ANSWER,
    };
    const { value, typed } = await pick(needs, question, routes(servers));
    context = undefined;
    if (!core.family.mainContext()) return "left";
    const pasted = typed && mayBeKey(typed) ? typed.trim() : undefined;
    const address = value || pasted ? undefined : asAddress(typed ?? "");
    if (value === "address" || address) {
      const found = await askForServer(ctx, core.host.env, address);
      if (typeof found === "string") context = found;
      else if (found && (await useLocalServer(core, ctx, needs, found))) return "connected";
      continue;
    }
    if (typed) keep(ctx, typed);
    if (value === "login" || (pasted && !value)) {
      const outcome = await byProvider(pasted);
      if (outcome === "left" && core.family.mainContext()) continue;
      return outcome;
    }
    if (value === undefined) {
      core.family.tell("Run /setup to come back to this.");
      return "left";
    }
    if (value === "demo") await runDemo(core, ctx);
    else if (value === "search") context = "A server is listed once it runs and has a model that can call tools.";
    else if (await useLocalServer(core, ctx, needs, value)) return "connected";
  }
}

function routes(servers: readonly LocalServer[]): Offer<Route>[] {
  const local = servers.map((server) => ({
    label: `Use ${SERVER_KINDS[server.kind].name}`,
    description: `Running at ${new URL(server.baseUrl).host}, with ${counted(server.models.length, "model")}`,
    value: server,
  }));
  const search: Offer<Route> = {
    label: "Look again for a local server",
    description: "Found no Ollama, LM Studio, llama.cpp or vLLM",
    value: "search",
  };
  return [
    { label: "Sign in to a provider", description: "Anthropic, OpenAI, Google, OpenRouter and more", value: "login" },
    ...local,
    { label: "Watch the demo", description: "Two minutes with a scripted model. Needs no key", value: "demo" },
    { label: "Enter a server's address", description: "Any that speaks OpenAI's API", value: "address" },
    ...(local.length > 0 ? [] : [search]),
  ];
}

/** The last step, once there is a model: the starting mode, unless the user has one. */
export async function finish(core: Core, ctx: ExtensionContext, needs: SetupNeeds): Promise<void> {
  const modes = await needs.startingModes();
  if (!modes.isChosen) {
    const sandbox = modes.sandboxProblem === undefined;
    // A small model would be its own classifier.
    const isSmall = ctx.model !== undefined && classifyModel(ctx.model, core.family.settings).class === "small";
    const prefersAuto = modes.offersAuto && sandbox && !isSmall;
    const auto: Offer<PermissionMode> = {
      label: sandbox ? `Auto, sandboxed${prefersAuto ? " (Recommended)" : ""}` : "Auto",
      description: sandbox
        ? `A ${isSmall ? "small " : ""}model vets calls; commands write only in the project`
        : `A model vets calls. There is no sandbox, because ${modes.sandboxProblem}`,
      value: "auto",
    };
    const manual: Offer<PermissionMode>[] = [
      {
        label: `Ask first${prefersAuto ? "" : " (Recommended)"}`,
        description: "You approve edits, and commands that do more than read",
        value: "default",
      },
      { label: "Accept edits", description: "Edits in the project go ahead; commands ask", value: "acceptEdits" },
    ];
    const offers = prefersAuto ? [auto, ...manual] : [...manual, ...(modes.offersAuto ? [auto] : [])];
    const question = {
      question: "How much may onecode do without asking?",
      header: "Starting mode",
      ownAnswer: "Skip this, and type a prompt",
    };
    // A prompt that has waited for the model would keep the keys from this question.
    const stash = createStash();
    stash.take(ctx.ui);
    const { value, typed } = await pick(needs, question, offers);
    if (!core.family.mainContext()) return;
    stash.restore();
    if (value) await modes.choose(value, { sandbox: sandbox && value === "auto" });
    if (typed) keep(ctx, typed);
  }
  await welcome(core, needs);
}

export async function welcome({ family }: Core, needs: SetupNeeds): Promise<void> {
  const found = needs.pickedUp();
  const lines = [
    ...(found.length > 0 ? [`Picked up from Claude Code: ${found.join(", ")}.`] : []),
    "shift+tab changes the mode, /model the model. /doctor report shows the rest.",
  ];
  const ctx = family.mainContext();
  if (ctx) family.tell(lines.join("\n"));
}

export function isPromptFocused(ctx: ExtensionContext): boolean {
  return focusedEditor(screenOf(ctx.ui)) !== undefined;
}

/** pi's own commands run only from its editor, which they empty. */
function openLogin(ctx: ExtensionContext, provider: string): void {
  const editor = focusedEditor(screenOf(ctx.ui));
  if (!(editor instanceof Editor)) {
    ctx.ui.notify(`Run /login ${provider} to sign in.`);
    return;
  }
  const typed = ctx.ui.getEditorText();
  editor.onSubmit?.(`/login ${provider}`);
  editor.setText(typed);
}

async function runDemo({ host }: Core, ctx: ExtensionContext): Promise<void> {
  const screen = screenOf(ctx.ui);
  const args = [join(host.installation.root, "bin", "onecode.cjs"), "demo"];
  screen.stop();
  try {
    await runInForeground({ file: process.execPath, args, cwd: host.cwd, env: host.env });
  } finally {
    screen.start();
    screen.requestRender(true);
  }
}
