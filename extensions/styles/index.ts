import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { saveSetting } from "#core/config/save";
import { LANGUAGE, OUTPUT_STYLE } from "#core/config/style";
import type { OutputStyles } from "#core/controls";
import type { Core } from "#core/core";
import { noticeTexts } from "#core/notices";
import type { Plugins } from "#core/plugin";
import { ellipsized, plainLine } from "#core/safe-text";
import { findStyle, loadStyles, namesOf, type Style, type Styles } from "./catalog.ts";

const MAX_LANGUAGE = 100;
const BLOCK = /<output-style>\n.*\n<\/output-style>/s;
const block = (text: string): string => `<output-style>\n${text}\n</output-style>`;
const PLAIN = block("The earlier output style and language no longer apply. Reply in your default way.");

/** Output styles and `language`. They go out as a notice, so a change keeps the provider's cache. */
export function installStyles(core: Core, plugins: Plugins): OutputStyles {
  const { host, family, notices, pi } = core;
  let latest: Styles | undefined;
  /** The block that the model has. Undefined until it has been read back from the conversation. */
  let told: string | undefined;

  function load(): Styles {
    latest = loadStyles({ host, project: family.project(), settings: family.settings, plugins: plugins() });
    for (const { message, fix } of latest.findings) family.warnOnce(`${message} ${fix}`);
    return latest;
  }

  function news(known: string): string | undefined {
    told = describe(load().current, family.settings.get(LANGUAGE));
    return told === known ? undefined : told;
  }

  async function choose(written: string): Promise<string> {
    const { all, current } = load();
    const row = (style: Style): string =>
      `${style === current ? "❯" : " "} ${[style.name, style.description].filter(Boolean).join(": ")}`;
    if (!written) return [...all.map(row), "/output-style <name> chooses one for this project."].join("\n");
    const style = findStyle(all, written);
    if (!style) throw new Error(`There is no output style "${written}". There are: ${namesOf(all).join(", ")}.`);
    await saveSetting(family, "local", OUTPUT_STYLE.key, style.name);
    const { name } = load().current;
    if (name === style.name) return `The output style is ${name}.`;
    return `Saved, but a plugin, --settings or an administrator keeps the output style at ${name}.`;
  }

  if (core.profile.kind === "main") {
    notices.standing("style", () => news(PLAIN));
    notices.poll((ctx, occasion) => (occasion === "prompt" ? news(told ?? recall(ctx)) : undefined));
    pi.on("session_tree", () => {
      told = undefined;
    });
    pi.registerCommand("output-style", {
      description: "List the output styles, or choose one for this project",
      getArgumentCompletions: (prefix) =>
        load()
          .all.filter(({ name }) => name.toLowerCase().startsWith(prefix.toLowerCase()))
          .map(({ name, description }) => ({ value: name, label: name, description })),
      handler: async (args) => family.tell(await choose(args.trim())),
    });
  }
  return {
    current: () => (latest ?? load()).current.name,
    reload: () => namesOf(load().all),
  };
}

function describe({ name, text, keepsCoding }: Style, written = ""): string {
  const language = ellipsized(plainLine(written), MAX_LANGUAGE);
  const over = keepsCoding ? "how you reply" : "your role, how you work and how you reply";
  const parts = [
    text && `The output style is now "${name}". It comes before your defaults for ${over}.\n\n${text}`,
    language && `Write to the user in ${language}. Code, identifiers and commands stay as they are.`,
  ].filter(Boolean);
  return parts.length > 0 ? block(parts.join("\n\n")) : PLAIN;
}

function recall(ctx: ExtensionContext): string {
  const blocks = noticeTexts(ctx).flatMap((text) => BLOCK.exec(text) ?? []);
  return blocks.at(-1) ?? PLAIN;
}
