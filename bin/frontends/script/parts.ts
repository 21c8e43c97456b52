import type { Arguments } from "../../cli/arguments.ts";
import type { Channel } from "./channel.ts";
import type { Output } from "./output.ts";
import type { Setup } from "./setup.ts";
import type { Turns } from "./turns.ts";

/** What every piece of a conversation with a host program works with. */
export interface Parts {
  readonly args: Arguments;
  readonly turns: Turns;
  readonly output: Output;
  readonly channel: Channel;
  readonly setup: Setup;
}
