const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/(?:[^/\\\n[]|\\.|\[[^\]/\n]*\])*/I?)`;
const RANGE = String.raw`(?:${ADDRESS}(?:\s*,\s*(?:${ADDRESS}|[+~]\d+))?)?\s*!?\s*`;
/** A bracket that holds the delimiter is read differently by GNU and BSD sed, so it does not match. */
const PATTERN = String.raw`(?:(?!\1)[^\\\n[]|\\.|\[(?:(?!\1)[^\]\n])*\])*`;
const REPLACEMENT = String.raw`(?:(?!\1)[^\\\n]|\\[^])*`;
const SUBSTITUTION = String.raw`[sy]([/|#,:@!%~_])${PATTERN}\1${REPLACEMENT}\1[gpiImM\d]*`;
const STEP = String.raw`[\s;]*${RANGE}(?:\{|(?:${SUBSTITUTION}|[pPdDnNgGhHxlq=}])\s*?(?=[;}\n]|$)|[aic](?:\\\n| |\\)[^\n]*)[\s;]*`;

/** Whether a sed script only transforms its input: no `w`, `r` or `e`, and nothing that is not understood. */
export function isPlainSedScript(script: string): boolean {
  const step = new RegExp(STEP, "y");
  if (script.length > 4096 || /\s{64}/.test(script)) return false; // Keeps the matching quick.
  while (step.lastIndex < script.length) if (!step.test(script)) return false;
  return true;
}
