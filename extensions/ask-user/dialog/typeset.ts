import type { Theme } from "@earendil-works/pi-coding-agent";
import { Markdown, type MarkdownTheme, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { inlineMarkdown, isDrawing } from "./markup.ts";

/** The start of a long text, and about how many lines it has in all. */
export interface Typeset {
  readonly lines: readonly string[];
  readonly total: number;
}

/** Turns text into lines, remembering the results: a key must not cost a pass over 32 KB of Markdown. */
export interface Typesetter extends Pick<Theme, "fg" | "bold"> {
  /** Styles inline Markdown. */
  inline(text: string): string;
  wrap(text: string, width: number): readonly string[];
  /** Has at least `needed` lines, if the text does. */
  markdown(text: string, width: number, needed: number): Typeset;
}

const FIRST_CHARACTERS = 600;
/** Stands for a code block's fences, which would take rows from the code. Previews have no control characters. */
const FENCE = "\0";
const COLOR_END = "\x1b[39m";

export function createTypesetter(theme: Pick<Theme, "fg" | "bold">, markdownTheme: MarkdownTheme): Typesetter {
  const wrapped = new Map<string, { width: number; lines: string[] }>();
  const styled = new Map<string, string>();
  const rendered = new Map<string, Typeset & { width: number; characters: number }>();

  const previewTheme: MarkdownTheme = { ...markdownTheme, codeBlockBorder: () => FENCE, codeBlockIndent: "" };

  function renderStart(text: string, width: number, characters: number): Typeset {
    const lineEnd = text.indexOf("\n", characters);
    const end = lineEnd >= 0 && lineEnd < characters * 2 ? lineEnd : characters;
    const start = text.slice(0, end);
    const lines = isDrawing(text)
      ? start
          .replaceAll("\t", "   ")
          .split("\n")
          .flatMap((line) => (visibleWidth(line) > width ? wrapTextWithAnsi(line, width) : line))
      : new Markdown(start, 0, 0, previewTheme).render(width).filter((line) => !line.includes(FENCE));
    if (end >= text.length) return { lines, total: lines.length };
    const sound = lines.slice(0, -1); // The last line may be cut short.
    const rest = text.slice(end).split("\n");
    return {
      lines: sound,
      total: rest.reduce((sum, line) => sum + Math.ceil((line.length || 1) / width), sound.length),
    };
  }

  return {
    // A styled part within the text ends with a reset, after which the outer style has to start again.
    fg: (color, text) =>
      text
        .split(COLOR_END)
        .map((part) => theme.fg(color, part))
        .join(""),
    bold: (text) => theme.bold(text),
    inline(text) {
      const known = styled.get(text) ?? inlineMarkdown(text, markdownTheme);
      styled.set(text, known);
      return known;
    },
    wrap(text, width) {
      const known = wrapped.get(text);
      if (known?.width === width) return known.lines;
      const lines = wrapTextWithAnsi(text, Math.max(2, width));
      wrapped.set(text, { width, lines });
      return lines;
    },
    markdown(text, width, needed) {
      let known = rendered.get(text);
      while (known?.width !== width || (known.lines.length < needed && known.lines.length < known.total)) {
        const characters = known?.width === width ? known.characters * 2 : FIRST_CHARACTERS;
        known = { ...renderStart(text, width, characters), width, characters };
        rendered.set(text, known);
      }
      return known;
    },
  };
}

export function clip(line: string, width: number): string {
  return visibleWidth(line) <= width ? line : truncateToWidth(line, Math.max(0, width), "…");
}

export function pad(line: string, width: number): string {
  const clipped = clip(line, width);
  return clipped + " ".repeat(Math.max(0, width - visibleWidth(clipped)));
}
