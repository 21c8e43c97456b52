import type { Api, Model } from "@earendil-works/pi-ai";
import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Core } from "#core/core";
import { foreignAddress, isGateway } from "#core/gateways/address";
import { isLoopback } from "#core/local-servers";
import { modelInUse } from "#core/models";
import { plainLine } from "#core/safe-text";
import { cached } from "#ui/cached";
import { shownPath } from "./facts.ts";

const LOGO = ["▗█ ", " █ ", "▗█▖"];
const MARGIN = 7;

/** Three lines: what this is, the model, and the folder. It follows the model for as long as nothing has been said. */
export function banner({ host, family, session }: Core, theme: Theme): Component {
  let model = "none";
  const drawn = cached((width) => {
    const help = theme.fg("dim", width < 60 ? " · /help" : " · /help for keys and commands");
    const login = model === "none" ? theme.fg("warning", " · /setup") : "";
    const lines = [
      `${theme.bold("onecode")} ${theme.fg("dim", host.installation.version)}${help}`,
      theme.fg("muted", `model ${model}`) + login,
      theme.fg("muted", endOf(shownPath(session.cwd(), host.paths.home), width - MARGIN)),
    ];
    return lines.map((line, row) => ` ${theme.fg("accent", LOGO[row] ?? "")}  ${line}`);
  });
  let isFixed = false;
  return {
    render(width) {
      // A change to a line that has scrolled away would make pi redraw the whole scrollback.
      const ctx = isFixed ? undefined : family.mainContext();
      const now = ctx ? nameOf(modelInUse(ctx)) : model;
      if (now !== model) drawn.invalidate();
      model = now;
      isFixed ||= model !== "none" && ctx?.isIdle() === false;
      return drawn.render(width);
    },
    invalidate: () => drawn.invalidate(),
  };
}

function nameOf(model: Model<Api> | undefined): string {
  if (!model) return "none";
  const address = foreignAddress(model);
  const isShown = address && (isGateway(model) || !isLoopback(address));
  return plainLine(isShown ? `${model.id} at ${URL.parse(address)?.host || address}` : model.id);
}

/** A path says most at its end. */
function endOf(path: string, width: number): string {
  return path.length <= width ? path : `…${path.slice(-Math.max(1, width - 1)).toWellFormed()}`;
}
