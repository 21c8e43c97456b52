/** Text still seems to flow at this pace. */
const BEAT_MS = 100;

let waiting: ((beat: number) => void)[] = [];
let beats = 0;

/**
 * Calls `step` once, within a beat. What moves on the screen waits for the same timer, so that one frame shows it all.
 * What moves at half the pace takes the even beats.
 */
export function onNextBeat(step: (beat: number) => void): void {
  if (waiting.push(step) > 1) return;
  setTimeout(() => {
    const due = waiting;
    waiting = [];
    beats++;
    for (const each of due) each(beats);
  }, BEAT_MS).unref();
}
