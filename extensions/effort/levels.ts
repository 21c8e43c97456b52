import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import { THINKING_LEVELS } from "#core/models";

export const ULTRACODE = "ultracode";

export type Effort = ThinkingLevel | typeof ULTRACODE;

export const EFFORTS: readonly Effort[] = [...THINKING_LEVELS, ULTRACODE];
