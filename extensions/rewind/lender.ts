/** In a large repository, git's own objects stand in for copies of the files that match its index. */
import type { Stats } from "node:fs";
import { join } from "node:path";
import { attempt } from "#core/errors";
import { git } from "#core/git";
import type { Host } from "#core/host";
import { gitFolderOf, gitNow, repositoryOf } from "./repository.ts";
import { statOf } from "./state.ts";
import { isRecent } from "./walk.ts";

/** The index of some 2,000 files. Fewer are copied in about the time that asking git takes. */
const MIN_INDEX_BYTES = 160_000;
/** Together they bound what one call of git prints. */
const MAX_LENT_BYTES = 4 * 1024 * 1024;
const BATCH = 100;
const REWRITTEN = "!filter !working-tree-encoding !ident";
const CONVERTED = "!text !eol !crlf";
/** How `ls-files -v --stage` starts the row of a regular file that git was not told to overlook. */
const PLAIN_FILE = "H 100";
const ID_COLUMN = "H 100644 ".length;

export interface Offer {
  /** Every path in the index, with its blob if that may stand in for the file. */
  readonly blobs: ReadonlyMap<string, string | undefined>;
  /** Whether a file can have been as it is now when git looked at it. */
  covers(stats: Stats): boolean;
  /** The paths whose blob turns out not to have the file's bytes. git finds them while the caller walks the tree. */
  withdrawn(sizeOf: (path: string) => number | undefined): Promise<Iterable<string>>;
}

export interface Loan {
  readonly id: string;
  /** Of the file. */
  readonly size: number;
}

export interface Lender {
  /** Asks git about the files as they are now. Undefined if it cannot tell. */
  offer(): Promise<Offer | undefined>;
  /** False once the repository has been moved, removed or replaced. */
  isThere(): boolean;
  /** The bytes of each loan in turn, or undefined for one that git no longer has. */
  read(loans: readonly Loan[]): Iterable<Buffer | undefined>;
}

/** Undefined for a folder that is no repository, or a small one. */
export function openLender(host: Host, root: string): Lender | undefined {
  const [index, repository] = [join(gitFolderOf(root), "index"), repositoryOf(root)];
  if ((statOf(index)?.size ?? 0) < MIN_INDEX_BYTES) return undefined;
  const identity = (): string => {
    const stats = statOf(join(repository, "objects"));
    return `${stats?.ino} ${stats?.birthtimeMs}`;
  };
  const first = identity();
  return {
    offer: () => offerOf(host, root, index).catch(() => undefined), // Every file is copied instead.
    isThere: () => identity() === first,
    *read(loans) {
      for (let start = 0; start < loans.length; start += BATCH)
        yield* readBlobs(repository, loans.slice(start, start + BATCH));
    },
  };
}

async function offerOf(host: Host, root: string, index: string): Promise<Offer | undefined> {
  const [asked, indexed] = [Date.now(), statOf(index)?.ctimeMs];
  async function ask(args: readonly string[], input?: string): Promise<string> {
    const strict = ["core.trustctime=true", "core.checkStat=default", "protocol.allow=never"].flatMap((each) => [
      "-c",
      each,
    ]);
    const { ok, stdout, stderr } = await git(host, [...strict, "--no-replace-objects", ...args], {
      cwd: root,
      input,
      maxOutputBytes: 2 ** 28,
    });
    if (!ok) throw new Error(stderr);
    return stdout;
  }
  const list = async (...args: string[]): Promise<string[]> =>
    (await ask(["ls-files", "-z", ...args])).split("\0").slice(0, -1);
  const blobs = new Map<string, string | undefined>();
  const listed = list("-v", "--stage").then((rows) => {
    for (const row of rows) {
      const tab = row.indexOf("\t");
      const isPlain = row.startsWith(PLAIN_FILE) && row[tab - 1] === "0";
      blobs.set(`${root}/${row.slice(tab + 1)}`, isPlain ? row.slice(ID_COLUMN, tab - 2) : undefined);
    }
  });

  async function doubts(): Promise<{ unusable: string[]; sizes: Map<string, number> }> {
    const paths = async (...args: string[]): Promise<string[]> =>
      (await list(...args)).map((name) => `${root}/${name}`);
    await listed;
    const [modified, special, autocrlf] = await Promise.all([
      paths("--modified"),
      paths(`:(exclude,attr:${REWRITTEN} ${CONVERTED})`),
      ask(["config", "--default=false", "--get", "core.autocrlf"]),
    ]);
    const rewritten = special.length > 0 ? await paths(`:(exclude,attr:${REWRITTEN})`) : [];
    // A change of line endings changes the size, so a blob of the file's size is exact.
    const converted = (autocrlf.trim() === "false" ? special : [...blobs.keys()]).filter((path) => blobs.get(path));
    const input = converted.map((path) => `${blobs.get(path)}\n`).join("");
    const answers = input
      ? (await ask(["cat-file", "--buffer", "--batch-check=%(objectsize)"], input)).split("\n")
      : [];
    return {
      unusable: [...modified, ...rewritten],
      sizes: new Map(converted.map((path, at) => [path, Number(answers[at])])),
    };
  }

  const checked = doubts().catch(() => undefined); // Then no blob is relied on.
  await listed;
  return {
    blobs,
    covers: (stats) => stats.isFile() && stats.size <= MAX_LENT_BYTES && !isRecent(stats.ctimeMs, asked),
    async withdrawn(sizeOf) {
      const found = await checked;
      if (!found || statOf(index)?.ctimeMs !== indexed) return blobs.keys();
      return [...found.unusable, ...[...found.sizes].flatMap(([path, size]) => (sizeOf(path) === size ? [] : path))];
    },
  };
}

function readBlobs(repository: string, loans: readonly Loan[]): (Buffer | undefined)[] {
  const output = attempt(() => gitNow(repository, ["cat-file", "--batch"], loans.map(({ id }) => `${id}\n`).join("")));
  if (!output) return loans.map(() => undefined); // The preview names each file.
  let at = 0;
  return loans.map(({ size }) => {
    const start = output.indexOf("\n", at) + 1;
    const length = / blob (\d+)\n$/.exec(output.toString("latin1", at, start))?.[1];
    at = length === undefined ? start : start + Number(length) + 1;
    return length === undefined ? undefined : asCheckedOut(output.subarray(start, at - 1), size);
  });
}

/** A file may have been checked out with CRLF under a setting that has gone since. Only the right size proves it. */
function asCheckedOut(blob: Buffer, size: number): Buffer | undefined {
  const bytes = blob.length === size ? blob : Buffer.from(blob.toString("latin1").replaceAll("\n", "\r\n"), "latin1");
  return bytes.length === size ? bytes : undefined;
}
