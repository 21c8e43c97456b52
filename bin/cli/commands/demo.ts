import type { Define } from "../subcommands.ts";

export const define: Define = (command, { host }) => {
  command.action(async () => (await import("../demo/index.ts")).runDemo(host()));
};
