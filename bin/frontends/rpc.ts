import type { Answer } from "#core/ask";
import type { Core } from "#core/core";
import { type Frontend, UNATTENDED } from "#core/frontend";
import type { HostAbilities } from "../../extensions/ask-user/rpc.ts";
import { EXIT, warn } from "../cli/exit.ts";
import { dialogFor } from "./views.ts";

/** `--mode rpc`: pi speaks its own protocol, in which a host shows only `select`, `confirm` and `input`. */
export function createRpc(): Frontend {
  const abilities: HostAbilities = { text: "unknown" };
  let main: Core | undefined;
  const tell: Frontend["tell"] = (text, level) => {
    const ui = main?.family.mainContext()?.ui;
    if (ui) ui.notify(text, level);
    else UNATTENDED.tell(text, level);
  };

  return {
    can: {
      // pi reads the host's input only once the session has started, which is too late for trust.
      ask: (kind) => kind !== "choice" || !main?.session.notReady(),
      askSeveral: false,
      reachUser: true,
      draw: false,
      outliveTurn: true,
    },
    attach(core) {
      main = core;
    },
    async ask(request, signal) {
      const ui = main?.family.mainContext()?.ui;
      if (!main || !ui) return undefined;
      const dialog = dialogFor(main, request, abilities);
      const answer = await dialog.overRpc(ui, signal);
      dialog.closed?.(signal.aborted ? undefined : answer);
      return answer as Answer<typeof request>;
    },
    tell,
    fail: ({ message }) => tell(message, "error"),
    quit(message, cause) {
      if (cause !== "usage") throw new Error(message);
      warn(message);
      return process.exit(EXIT.usage);
    },
  };
}
