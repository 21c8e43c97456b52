import { Type } from "typebox";
import type { Setting } from "#core/config/settings";

export const FALLBACK_MODELS = {
  key: "fallbackModels",
  // It decides who gets to read the conversation.
  reach: "user",
  schema: Type.Array(Type.String({ minLength: 1 }), {
    description:
      "The models to go on with, in order, when a quota is spent or a provider is down. Each is provider/id.",
    default: [],
  }),
} satisfies Setting;
