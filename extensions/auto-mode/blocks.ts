import type { ToolCall } from "#core/pipeline";

export const BLOCKS_BEFORE_PAUSE = 3;
const MAX_KEPT = 20;

export interface Block {
  readonly number: number;
  readonly call: Pick<ToolCall, "name" | "input" | "accesses">;
  /** One line that names the call. */
  readonly label: string;
  readonly reason: string;
}

/** What auto mode has blocked in one family, and what the user has said to that. None of it is saved. */
export interface Blocks {
  /** Those that can still be approved, oldest first. */
  list(): readonly Block[];
  /** `counts`: towards the pause. */
  add(block: Omit<Block, "number">, counts: boolean): Block;
  isPaused(): boolean;
  /** Ends the run of blocks, and so the pause. */
  resume(): void;
  approve(block: Block): void;
  /** Whether the user approved exactly this call. True once for each approval. */
  takeApproval(call: Block["call"]): boolean;
}

export function createBlocks(): Blocks {
  let kept: Block[] = [];
  let [count, inARow] = [0, 0];
  const approved = new Set<string>();
  return {
    list: () => kept,
    add(facts, counts) {
      const block = { ...facts, number: ++count };
      kept = [...kept, block].slice(-MAX_KEPT);
      if (counts) inARow++;
      return block;
    },
    isPaused: () => inARow >= BLOCKS_BEFORE_PAUSE,
    resume() {
      inARow = 0;
    },
    approve(block) {
      kept = kept.filter((other) => other !== block);
      approved.add(identityOf(block.call));
      inARow = 0;
    },
    takeApproval: (call) => approved.size > 0 && approved.delete(identityOf(call)),
  };
}

/** The accesses hold a command's directory. Its description changes nothing, and a model seldom repeats it. */
function identityOf({ name, input, accesses }: Block["call"]): string {
  const isCommand = accesses.some(({ kind }) => kind === "command");
  const entries = Object.entries(input).filter(([key]) => !(isCommand && key === "description"));
  return JSON.stringify([name, entries.sort(([a], [b]) => (a < b ? -1 : 1)), accesses]);
}
