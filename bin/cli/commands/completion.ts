import { Argument } from "commander";
import { SCRIPTS } from "../completion/scripts.ts";
import { scopes } from "../completion/tree.ts";
import type { Define } from "../subcommands.ts";

const SETUP = `
Add one line to your shell's start-up file:
  ~/.bashrc                   eval "$(onecode completion bash)"
  ~/.zshrc, after compinit    eval "$(onecode completion zsh)"
  ~/.config/fish/config.fish  onecode completion fish | source`;

export const define: Define = (command, context) => {
  command
    .addArgument(new Argument("<shell>", "The shell to complete in").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", SETUP)
    .showHelpAfterError()
    .action(async (shell: keyof typeof SCRIPTS) => {
      process.stdout.write(SCRIPTS[shell](await scopes(context)));
    });
};
