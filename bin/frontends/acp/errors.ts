import {
  type AgentApp,
  type AgentRequestHandlersByMethod,
  type AgentRequestMethod,
  agent,
  RequestError,
} from "@agentclientprotocol/sdk";
import { errorMessage } from "#core/errors";

const CODES = { invalid: -32602, failed: -32603, signIn: -32000, missing: -32002 } as const;

/** An error whose `message` says the cause, since that is all that most editors show. */
export function protocolError(kind: keyof typeof CODES, message: string): RequestError {
  return new RequestError(CODES[kind], message);
}

/** An agent with these handlers. What one throws keeps its message, which the SDK would word as "Internal error". */
export function agentWith(handlers: Partial<AgentRequestHandlersByMethod>): AgentApp {
  const app = agent({ name: "onecode" });
  for (const [method, handler] of Object.entries(handlers)) {
    app.onRequest(method as AgentRequestMethod, async (context: unknown) => {
      try {
        return (await handler(context as never)) as never;
      } catch (error) {
        throw error instanceof RequestError ? error : protocolError("failed", errorMessage(error));
      }
    });
  }
  return app;
}
