export interface Listed {
  readonly name: string;
  /** Empty for a skill that is listed by name only. */
  readonly description: string;
}

/** The lengths that descriptions are cut to, until the list fits. */
const CUTS = [Number.POSITIVE_INFINITY, 600, 400, 280, 200, 140, 100, 70, 50];
export const SEARCH_HINT = 'The skill tool searches all of them when its name is "?" and keywords.';

const size = (text: string): number => Buffer.byteLength(text);

function shorten(text: string, length: number): string {
  return text.length <= length
    ? text
    : `${text
        .slice(0, length)
        .toWellFormed()
        .replace(/\s+\S*$/, "")}…`;
}

function lines(skills: readonly Listed[], cut: number): string {
  return skills
    .map(({ name, description }) => `- ${name}${description && `: ${shorten(description, cut)}`}`)
    .join("\n");
}

/** At most `budget` bytes: descriptions are shortened, then left out, and then so are the last names. */
export function formatListing(title: string, skills: readonly Listed[], budget: number): string {
  for (const cut of CUTS) {
    const length = ({ name, description }: Listed): number => name.length + Math.min(description.length, cut);
    // Counting is much quicker than building a list that cannot fit.
    if (skills.reduce((sum, skill) => sum + length(skill), 0) > budget) continue;
    const text = `${title}\n${lines(skills, cut)}`;
    if (size(text) <= budget) return text;
  }
  const rest = (count: number): string => `${count > 0 ? `, and ${count} more` : ""}.\n${SEARCH_HINT}`;
  let room = budget - size(`${title}\n${rest(skills.length)}`);
  const shown = skills.filter(({ name }) => {
    room -= size(name) + 2;
    return room >= 0;
  });
  return `${title}\n${shown.map(({ name }) => name).join(", ")}${rest(skills.length - shown.length)}`;
}

/** The skills that share words with the query, the best first. A rare word counts for more, and so does a name. */
export function search(skills: readonly Listed[], query: string, limit: number): string {
  const texts = skills.map(({ name, description }) => [name.toLowerCase(), description.toLowerCase()] as const);
  const scores = skills.map(() => 0);
  for (const word of new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))) {
    const hits = texts.map(
      ([name, description]) => (name.includes(word) ? 2 : 0) + (description.includes(word) ? 1 : 0),
    );
    const count = hits.filter(Boolean).length;
    for (const [index, hit] of hits.entries()) if (hit) scores[index] = (scores[index] ?? 0) + hit / count;
  }
  const best = skills
    .map((skill, index) => ({ skill, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
  return lines(
    best.map(({ skill }) => skill),
    400,
  );
}
