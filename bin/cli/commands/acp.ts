import { Option } from "commander";
import { serve } from "../../frontends/acp/server.ts";
import { serveSession } from "../../frontends/acp/session/index.ts";
import type { Define } from "../subcommands.ts";

export const define: Define = (command, context) => {
  command
    .option("--login", "Sign in to a provider and exit, as an editor has it do in a terminal")
    .addOption(new Option("--session-process").hideHelp())
    .action(async ({ login, sessionProcess }: { login?: boolean; sessionProcess?: boolean }) => {
      if (login) return context.runPi(["auth", "login"]);
      if (sessionProcess) return serveSession(context.host());
      await serve(context.host(), context.args);
    });
};
