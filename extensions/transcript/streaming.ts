/** Keeps the cost of a frame from growing with the reply that is streaming. */
import { Markdown } from "@earendil-works/pi-tui";

/** The part that is drawn afresh for each frame is shortened once it has grown by this many characters. */
const STEP = 200;
/** A part that stays longer than this, such as a table, is drawn for no more than one part in `REST` of the time. */
const LONG = 4000;
const REST = 30;
const MAX_REST_MS = 1000;

const FENCE = /^ *(`{3,}(?!.*`)|~{3,})(.*)$/;

/** Where the text can be taken up again: at `offset`, after an `opener` that repeats the code fence that is open there. */
interface Cut {
  readonly offset: number;
  readonly opener: string;
}

interface Settled {
  readonly width: number;
  /** The start of the text, which `lines` show. */
  source: string;
  lines: string[];
  opener: string;
  /** How many lines the opener draws by itself. */
  openerLines: number;
  /** The length of the text at which the next cut is tried. */
  nextTry: number;
}

/**
 * pi's Markdown highlights and wraps the whole of a reply's last block for each frame. While a reply streams, this one
 * keeps the lines of its start and draws only the rest. A finished reply is drawn whole, by pi. The bundle puts it in.
 */
export class StreamingMarkdown extends Markdown {
  private readonly isStreaming: () => boolean;
  private readonly piece: Markdown;
  private source: string;
  private settled: Settled | undefined;
  private shown: { source: string; lines: string[]; costMs: number; restUntil: number } | undefined;

  constructor(isStreaming: () => boolean, ...parameters: ConstructorParameters<typeof Markdown>) {
    super(...parameters);
    this.isStreaming = isStreaming;
    this.piece = new Markdown(...parameters);
    [this.source] = parameters;
  }

  override setText(text: string): void {
    this.source = text;
    super.setText(text);
  }

  override invalidate(): void {
    this.settled = this.shown = undefined;
    this.piece.invalidate();
    super.invalidate();
  }

  override render(width: number): readonly string[] {
    if (!this.isStreaming()) {
      this.settled = this.shown = undefined;
      return super.render(width);
    }
    const { source } = this;
    if (this.settled?.width !== width || source.slice(0, this.settled.source.length) !== this.settled.source) {
      this.settled = { width, source: "", lines: [], opener: "", openerLines: 0, nextTry: STEP };
      this.shown = undefined;
    }
    const { settled, shown } = this;
    const started = performance.now();
    // The working line's pulse brings the frame that ends a rest.
    if (shown && (shown.source === source || started < shown.restUntil)) return shown.lines;

    const rest = this.draw(settled.opener + source.slice(settled.source.length), width).slice(settled.openerLines);
    const lines = settled.lines.concat(rest);
    if (source.length >= settled.nextTry) this.settle(settled, lines, rest.length);
    const costMs = performance.now() - started;
    // The lesser of two costs, since one slow frame may only have loaded a grammar.
    const restMs = source.length - settled.source.length > LONG ? Math.min(costMs, shown?.costMs ?? 0) * REST : 0;
    this.shown = { source, lines, costMs, restUntil: started + Math.min(restMs, MAX_REST_MS) };
    return lines;
  }

  /** Cuts only where the rest looks the same without what is before it: not within a comment or a table. */
  private settle(settled: Settled, lines: readonly string[], unsettled: number): void {
    const { source } = this;
    settled.nextTry = source.length + STEP;
    const text = settled.opener + source.slice(settled.source.length);
    const cut = lastCut(text);
    if (!cut || cut.offset <= settled.opener.length) return;
    const after = text.slice(cut.offset);
    const openerLines = cut.opener ? this.draw(`${cut.opener}x`, settled.width).length - 1 : 0;
    const alone = this.draw(cut.opener + after, settled.width).slice(openerLines);
    const kept = lines.length - alone.length;
    if (alone.length === 0 || alone.length > unsettled || alone.some((line, at) => line !== lines[kept + at])) return;
    const before = source.slice(0, source.length - after.length);
    Object.assign(settled, { source: before, lines: lines.slice(0, kept), opener: cut.opener, openerLines });
  }

  private draw(text: string, width: number): readonly string[] {
    this.piece.setText(text);
    return this.piece.render(width);
  }
}

/** The start of a late line that has two whole lines after it, since those can still change its meaning. */
function lastCut(text: string): Cut | undefined {
  let cut: Cut | undefined;
  let fence: { marks: string; opener: string } | undefined;
  let item = "";
  let offset = 0;
  for (const line of text.split("\n").slice(0, -3)) {
    const [, marks, info = ""] = FENCE.exec(line) ?? [];
    const isOutermost = /^\S/.test(line);
    if (fence && marks?.startsWith(fence.marks) && !info.trim()) fence = undefined;
    else if (fence) cut = line.trim() ? { offset, opener: fence.opener } : cut;
    else {
      if (isOutermost) [cut, item] = [{ offset, opener: "" }, `${line}\n`];
      // An indented fence belongs to the list item above it.
      if (marks) fence = { marks, opener: `${isOutermost ? "" : item}${line}\n` };
    }
    offset += line.length + 1;
  }
  return cut;
}
