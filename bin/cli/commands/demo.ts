import { runDemo } from "../demo/index.ts";
import type { Define } from "../subcommands.ts";

export const define: Define = (command, { host }) => {
  command.action(() => runDemo(host()));
};
