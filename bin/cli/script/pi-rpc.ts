import type { ImageContent } from "@earendil-works/pi-ai";
import { isObject, type JsonObject } from "#core/json";
import { divertStdout, replaceStdin } from "./stdio.ts";

export interface Prompt {
  readonly message: string;
  readonly images: ImageContent[];
}

export interface PiRpc {
  /** Resolves to whether the prompt goes to the model, as a slash command does not. Rejects if pi refuses it. */
  prompt(prompt: Prompt): Promise<boolean>;
  /** Shuts pi down, which exits the process. */
  end(): void;
}

const DIALOGS: readonly unknown[] = ["select", "confirm", "input", "editor"];

/**
 * Talks to pi's RPC mode in this process, in place of stdin and stdout. It is pi's only way to take prompts one by
 * one and to say what became of each. Everything else is done through the extension API, as in `-p`.
 */
export function connectToPi(onNote: (text: string) => void): PiRpc {
  const stdin = replaceStdin();
  const send = (message: JsonObject): void => void stdin.write(`${JSON.stringify(message)}\n`);
  let awaited: PromiseWithResolvers<boolean> | undefined;

  divertStdout((line) => {
    if (!/"type":"(response|extension_ui_request|extension_error)"/.test(line.slice(0, 100))) return;
    const message: JsonObject = JSON.parse(line);
    if (message.type === "extension_error")
      console.error(`Extension error (${message.extensionPath}): ${message.error}`);
    else if (message.method === "notify") onNote(String(message.message));
    else if (DIALOGS.includes(message.method)) send({ type: "extension_ui_response", id: message.id, cancelled: true });
    else if (message.success === false) awaited?.reject(new Error(String(message.error)));
    else if (isObject(message.data)) awaited?.resolve(message.data.disposition !== "handled");
  });

  return {
    prompt(prompt) {
      awaited = Promise.withResolvers();
      // Background work may have started a turn of its own.
      send({ type: "prompt", ...prompt, streamingBehavior: "followUp" });
      return awaited.promise;
    },
    end: () => void stdin.end(),
  };
}
