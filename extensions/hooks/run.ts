import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Core } from "#core/core";
import { errorMessage } from "#core/errors";
import { isObject } from "#core/json";
import { modelAlias, resolveAlias } from "#core/models";
import type { Env } from "#core/process";
import { askSideModel, sideModelFor } from "#core/side-model";
import { textOf } from "#core/tool";
import { matchesWildcard } from "#core/wildcard";
import { callBack } from "./callbacks.ts";
import type { Action, Hook } from "./config.ts";
import judge from "./judge.md";
import { ALLOWED_HOOK_URLS, ALLOWED_HOOK_VARIABLES } from "./settings.ts";

const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;

export interface Invocation {
  readonly ctx: ExtensionContext;
  /** The event, as JSON. */
  readonly input: string;
  readonly cwd: string;
  readonly env: Env;
  readonly signal: AbortSignal;
}

/** Every type of hook is reported as a command would be. */
export type Ran =
  | { readonly kind: "exited"; readonly code: number; readonly stdout: string; readonly stderr: string }
  /** It was stopped before it could say yes or no. */
  | { readonly kind: "unfinished"; readonly reason: string }
  | { readonly kind: "interrupted" };

type Of<T extends Action["type"]> = Extract<Action, { type: T }>;

/** Runs one hook to its end or its timeout. Never rejects. */
export async function runHook(core: Core, { action, timeoutMs }: Hook, given: Invocation): Promise<Ran> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const invocation = { ...given, signal: AbortSignal.any([given.signal, timeout]) };
  try {
    if (action.type === "command") return await runCommand(core, action, invocation);
    if (action.type === "callback") return await callBack(action, invocation.input, invocation.signal);
    return await (action.type === "http" ? post(core, action, invocation) : askModel(core, action, invocation));
  } catch (error) {
    if (given.signal.aborted) return { kind: "interrupted" };
    if (timeout.aborted) return { kind: "unfinished", reason: `timed out after ${timeoutMs / 1000} s` };
    // A program that `args` names and that is not there is a missing script, which lets the action go ahead.
    if (action.type === "command" && !(action.args && /\bE(?:NOENT|ACCES)\b/.test(errorMessage(error)))) {
      return { kind: "unfinished", reason: `could not be started (${errorMessage(error)})` };
    }
    const cause = error instanceof Error && error.cause ? ` (${errorMessage(error.cause)})` : "";
    return { kind: "exited", code: 1, stdout: "", stderr: errorMessage(error) + cause };
  }
}

async function runCommand({ host }: Core, { command, args }: Of<"command">, invocation: Invocation): Promise<Ran> {
  const { input, cwd, env, signal } = invocation;
  const expand = (word: string): string => word.replace(/\$\{(CLAUDE_\w+)\}/g, (all, name) => env[name] ?? all);
  const [file, words] = args ? [expand(command), args.map(expand)] : ["/bin/sh", ["-c", command]];
  const { code, stopped, ...result } = await host.processes.run(file, words, {
    cwd,
    env: { ...env, PWD: cwd },
    input: `${input}\n`,
    signal,
    maxOutputBytes: MAX_OUTPUT_BYTES,
    sparesChildren: true,
  });
  if (stopped === "output") return { kind: "unfinished", reason: "printed more than 16 MB" };
  // Whatever its exit code: one that traps the signal has given no answer either.
  if (stopped) throw signal.reason;
  const stderr = result.stderr.toString() || (result.signal ? `it was ended by ${result.signal}` : "");
  return { kind: "exited", code: code ?? 1, stdout: result.stdout.toString(), stderr };
}

async function post({ family }: Core, action: Of<"http">, { input, env, signal }: Invocation): Promise<Ran> {
  const { url, allowedEnvVars } = action;
  const urls = family.settings.all(ALLOWED_HOOK_URLS);
  if (urls.length > 0 && !urls.some(({ value }) => value.some((pattern) => matchesWildcard(pattern.split("*"), url)))) {
    throw new Error(`${ALLOWED_HOOK_URLS.key} does not list this address`);
  }
  const lists = family.settings.all(ALLOWED_HOOK_VARIABLES);
  const mayUse = (name: string): boolean =>
    allowedEnvVars.includes(name) && (lists.length === 0 || lists.some(({ value }) => value.includes(name)));
  const headers = new Headers({ "content-type": "application/json" });
  for (const [header, template] of Object.entries(action.headers)) {
    const value = template.replace(/\$\{(\w+)\}|\$([A-Za-z_]\w*)/g, (_, braced, bare) =>
      mayUse(braced ?? bare) ? (env[braced ?? bare] ?? "") : "",
    );
    headers.set(header, value.replace(/[\r\n\0]/g, ""));
  }
  // A redirect would take the event and the headers to an address that nobody approved.
  const response = await fetch(url, { method: "POST", headers, body: input, redirect: "manual", signal });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`it answered with status ${response.status}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_OUTPUT_BYTES) return { kind: "unfinished", reason: "sent more than 16 MB" };
    chunks.push(chunk);
  }
  return { kind: "exited", code: 0, stdout: Buffer.concat(chunks).toString(), stderr: "" };
}

async function askModel(core: Core, action: Of<"prompt">, { ctx, input, signal }: Invocation): Promise<Ran> {
  const { prompt, model: name } = action;
  const content = prompt.includes("$ARGUMENTS")
    ? prompt.replaceAll("$ARGUMENTS", () => input)
    : `${prompt}\n\n${input}`;
  const { model: fallback } = sideModelFor("reader", core, ctx);
  const models = ctx.modelRegistry.getAvailable();
  const alias = name && modelAlias(name);
  const named = alias
    ? resolveAlias(alias, fallback.provider, models)
    : models.find(
        ({ id, provider }) => `${provider}/${id}` === name || (id === name && provider === fallback.provider),
      );
  const reply = await askSideModel(core, ctx, {
    purpose: "hook",
    role: "reader",
    model: named ?? fallback,
    systemPrompt: judge.trim(),
    messages: [{ role: "user", content, timestamp: Date.now() }],
    options: { signal },
  });
  const text = textOf(reply.content);
  const json = text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1);
  const verdict: unknown = json ? JSON.parse(json) : undefined;
  // Older prompts ask for `decision`. The model can object and no more: it approves and rewrites nothing.
  const ok = isObject(verdict) && (verdict.ok ?? { approve: true, block: false }[String(verdict.decision)]);
  if (!isObject(verdict) || typeof ok !== "boolean") throw new Error('the model did not answer with {"ok": …}');
  return { kind: "exited", code: ok ? 0 : 2, stdout: "", stderr: ok ? "" : String(verdict.reason ?? "") };
}
