/** Runs onecode in this terminal against a scripted model: `node test/support/try.ts [scenario.ts] [arguments]`. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { setup as build } from "./build-once.ts";
import * as steps from "./model/steps.ts";
import { createWorkspace } from "./workspace.ts";

/** With no script, a prompt such as `read {"path": "a.txt"}` makes that call, and any other is echoed. */
const obey: steps.Step = ({ messages, news }) => {
  const typed = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const [, name, input] = /^(\w+) (\{.*\})$/m.exec(typed.map(({ text }) => text).join("\n")) ?? [];
  return name && input ? steps.call(name, JSON.parse(input)) : steps.say(`I was sent:\n\n${news.slice(0, 400)}`);
};

const args = process.argv.slice(2);
const file = /\.m?[jt]s$/.test(args[0] ?? "") ? args.shift() : undefined;
const scenario = file ? (await import(resolve(file))).default(steps) : {};

build();
const workspace = await createWorkspace({ ...scenario, env: { TERM: process.env.TERM, ...scenario.env } });
workspace.model.script(...Array(1000).fill(obey));
await scenario.prepare?.(workspace);
const {
  argv: [program = "", ...rest],
  cwd,
  env,
} = workspace.launch(args);
const child = spawn(program, rest, { cwd, env, stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
[process.exitCode] = await once(child, "exit");
await workspace.dispose();
