/**
 * One character beyond Latin-1 doubles the memory of a whole file's text and slows its reading. In JSON and in a
 * regular expression, an escape means the same.
 * @param {string} text
 * @returns {string}
 */
export function asAscii(text) {
  return text.replace(/[\u0080-\uffff]/g, (unit, index) => {
    let backslashes = 0;
    while (text[index - backslashes - 1] === "\\") backslashes++;
    const isEscaped = backslashes % 2 === 1;
    return `${isEscaped ? "" : "\\"}u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}
