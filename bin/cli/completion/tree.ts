import { Command, type Option } from "commander";
import type { Flag } from "../arguments.ts";
import { FLAG_GROUPS } from "../flags.ts";
import type { CommandContext, Subcommand } from "../subcommands.ts";

export interface Offer {
  readonly word: string;
  readonly help: string;
}

export interface FlagOffer {
  readonly names: readonly string[];
  readonly help: string;
  /** What must follow it: a kind of value, or one of these words. */
  readonly value?: "text" | "file" | "directory" | readonly string[];
}

/** What may be typed after the words of `path`, such as `onecode permissions`. */
export interface Scope {
  readonly path: string;
  readonly words: readonly Offer[];
  readonly flags: readonly FlagOffer[];
}

const HELP: FlagOffer = { names: ["-h", "--help"], help: "Print the help" };
const VERSION: FlagOffer = { names: ["-v", "--version"], help: "Print the version" };

/** Every scope of the command line, from the tables that parse it. */
export async function scopes(context: CommandContext): Promise<Scope[]> {
  const root = {
    path: "onecode",
    words: context.subcommands.map((subcommand) => ({ word: nameOf(subcommand), help: subcommand.help })),
    flags: [...offersOf(Object.values(FLAG_GROUPS).flat()), HELP, VERSION],
  };
  const below = context.subcommands.map(async (subcommand) => {
    const command = new Command();
    (await subcommand.load?.())?.define(command, context);
    const extra = (subcommand.words ?? []).map((word) => ({ word, help: "" }));
    return scopesOf(`onecode ${nameOf(subcommand)}`, command, offersOf(subcommand.flags ?? []), extra);
  });
  return [root, ...(await Promise.all(below)).flat()];
}

function scopesOf(path: string, command: Command, inherited: readonly FlagOffer[], extra: Offer[] = []): Scope[] {
  const flags = [...inherited, ...command.options.filter(({ hidden }) => !hidden).map(offerOf)];
  const choices = (command.registeredArguments[0]?.argChoices ?? []).map((word) => ({ word, help: "" }));
  const children = command.commands.map((child) => ({ word: child.name(), help: child.description() }));
  const words = [...new Map([...extra, ...choices, ...children].map((offer) => [offer.word, offer])).values()];
  return [
    { path, words, flags: [...flags, HELP] },
    ...words.flatMap(({ word }) => {
      const child = command.commands.find((each) => each.name() === word) ?? new Command();
      return scopesOf(`${path} ${word}`, child, flags);
    }),
  ];
}

function nameOf({ usage }: Subcommand): string {
  return usage.replace(/ .*/, "");
}

function offersOf(flags: readonly Flag[]): FlagOffer[] {
  return flags.flatMap(({ usage, help, choices, aliases = [] }) => {
    const longAliases = aliases.filter((alias) => alias.startsWith("--"));
    return help ? { names: [...namesIn(usage), ...longAliases], help, value: choices ?? valueIn(usage) } : [];
  });
}

function offerOf({ flags, description, argChoices }: Option): FlagOffer {
  return { names: namesIn(flags), help: description, value: argChoices ?? valueIn(flags) };
}

function namesIn(usage: string): string[] {
  return usage.split(/[ ,]+/).filter((word) => word.startsWith("-"));
}

function valueIn(usage: string): FlagOffer["value"] {
  const placeholder = /<(.*)>/.exec(usage)?.[1];
  if (placeholder === undefined) return undefined;
  return /^dir/.test(placeholder) ? "directory" : /file|path/.test(placeholder) ? "file" : "text";
}
