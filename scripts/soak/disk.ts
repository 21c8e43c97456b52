// A full disk that is never the real one.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SMALL_DISK_BYTES = 16 * 1024 * 1024;
const TMPFS = 0x01021994;
export const BLOCK_BYTES = 4096;

/** Whether the temporary folder, where workspaces are made, is a file system small enough to fill. */
export function isOnSmallDisk(): boolean {
  const { type, blocks, bsize } = statfsSync(tmpdir());
  return type === TMPFS && blocks * bsize <= SMALL_DISK_BYTES;
}

/**
 * Runs a command with a small disk for its temporary folder and a process table of its own.
 * Returns its exit status, or undefined where bubblewrap is missing or may not run.
 */
export function runOnSmallDisk(command: readonly string[]): number | undefined {
  const folder = mkdtempSync(join(tmpdir(), "onecode-soak-"));
  const box = [
    ...["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"],
    ...["--size", String(SMALL_DISK_BYTES), "--tmpfs", folder, "--setenv", "TMPDIR", folder],
  ];
  try {
    if (spawnSync("bwrap", [...box, "true"]).status !== 0) return undefined;
    return spawnSync("bwrap", [...box, ...command], { stdio: "inherit" }).status ?? 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const filler = (): string => join(tmpdir(), "filler");

export function fillDisk(freeBlocks: number): void {
  if (!isOnSmallDisk()) throw new Error(`${tmpdir()} is a real disk, and is not filled.`);
  const { bavail, bsize } = statfsSync(tmpdir());
  try {
    writeFileSync(filler(), Buffer.alloc(Math.max(0, bavail - freeBlocks) * bsize));
  } catch {
    // onecode wrote something meanwhile, so the disk is full already.
  }
}

export function freeDisk(): void {
  if (isOnSmallDisk()) rmSync(filler(), { force: true });
}
