/** A provider that asks for a longer wait is out of quota, not busy. */
export const QUOTA_DELAY_MS = 60_000;

/** The wait that a response's headers ask for, in milliseconds. */
export function requestedDelay(headers: Readonly<Record<string, string>>, now: number): number | undefined {
  const { "retry-after-ms": milliseconds, "retry-after": value = "" } = headers;
  const delay = milliseconds
    ? Number(milliseconds)
    : /^\s*\d+(\.\d+)?\s*$/.test(value)
      ? Number(value) * 1000
      : Date.parse(value) - now;
  return Number.isFinite(delay) && delay > 0 ? delay : undefined;
}

export function formatDelay(milliseconds: number): string {
  const seconds = Math.ceil(milliseconds / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
