/** The messages between onecode and the sandbox's helper process. */
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";

export type Rules = Pick<SandboxRuntimeConfig, "filesystem" | "network">;

export type ToHelper =
  | { readonly type: "wrap"; readonly id: string; readonly command: string; readonly rules: Rules }
  /** A command that was wrapped has ended. */
  | { readonly type: "release" }
  | { readonly type: "answer"; readonly id: number; readonly refusal?: string };

export type FromHelper =
  /** `temp` is the commands' temporary folder. */
  | { readonly type: "ready"; readonly temp: string }
  | { readonly type: "wrapped"; readonly id: string; readonly script: string }
  /** Without an id, the helper could not start. */
  | { readonly type: "failed"; readonly id?: string; readonly problem: string }
  | { readonly type: "ask"; readonly id: number; readonly host: string; readonly port?: number }
  | { readonly type: "blocked"; readonly id: string; readonly what: string };
