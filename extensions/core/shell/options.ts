import type { Word } from "./types.ts";
import { sliceWord } from "./words.ts";

export interface Option {
  /** With its dashes. Each letter of `-rf` is an option of its own. */
  readonly name: string;
  readonly value?: Word;
}

export interface Arguments {
  readonly options: readonly Option[];
  readonly operands: readonly Word[];
}

/** The members of a list written with spaces between them. */
export function names(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/).filter(Boolean));
}

/**
 * Reads arguments as getopt does. `valued` names the options that take a value. With `stopAtOperand`, everything from
 * the first operand on is an operand, as for a program that starts another.
 */
export function readArguments(args: readonly Word[], valued: ReadonlySet<string>, stopAtOperand = false): Arguments {
  const options: Option[] = [];
  const operands: Word[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Word;
    const { shape } = word;
    if (shape === "--") return { options, operands: operands.concat(args.slice(index + 1)) };
    if (!shape.startsWith("-") || shape === "-") {
      if (stopAtOperand) return { options, operands: args.slice(index) };
      operands.push(word);
    } else if (shape.startsWith("--")) {
      const equals = shape.indexOf("=");
      if (equals > 0) options.push({ name: shape.slice(0, equals), value: sliceWord(word, equals + 1) });
      else options.push({ name: shape, value: valued.has(shape) ? args[++index] : undefined });
    } else {
      for (let at = 1; at < shape.length; at++) {
        const name = `-${shape[at]}`;
        if (valued.has(name)) {
          options.push({ name, value: at + 1 < shape.length ? sliceWord(word, at + 1) : args[++index] });
          break;
        }
        options.push({ name });
      }
    }
  }
  return { options, operands };
}

/** Whether an option is one of `wanted`. A long one may be cut short, as GNU programs and git accept. */
function isOption({ name }: Option, wanted: ReadonlySet<string>): boolean {
  return wanted.has(name) || (name.startsWith("--") && wanted.values().some((full) => full.startsWith(name)));
}

export function hasOption({ options }: Arguments, list: string): boolean {
  const wanted = names(list);
  return options.some((option) => isOption(option, wanted));
}

export function optionValues({ options }: Arguments, list: string): Word[] {
  const wanted = names(list);
  return options.flatMap((option) => (option.value && isOption(option, wanted) ? [option.value] : []));
}
