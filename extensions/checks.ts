import type { Check } from "#core/finding";
import { checkInstallation, checkPrograms } from "./doctor/installation.ts";
import { checkProviders } from "./doctor/providers.ts";

/** Every feature's doctor checks, in the order of the report. Only the doctor loads this file. */
export const CHECKS: readonly Check[] = [checkInstallation, checkProviders, checkPrograms];
