import type { Core } from "#core/core";
import { followLinks, isFolder, isInside } from "#core/paths";

/** The shell's current directory: the session's, until a command changes it. */
export interface Directory {
  current(): string;
  /** Records where a command that started in `from` ended. Returns what the model should know about that. */
  moved(from: string, to: string): string | undefined;
}

export function createDirectory({ session, family }: Core): Directory {
  let entered: { readonly base: string; readonly path: string } | undefined;

  function current(): string {
    if (entered && (entered.base !== session.cwd() || !isFolder(entered.path))) entered = undefined;
    return entered?.path ?? session.cwd();
  }

  /** A session that has moved, as into a worktree, must not drift back into the main checkout. */
  function boundary(): string {
    const { cwd, root } = family.project();
    return session.cwd() === cwd ? root : session.cwd();
  }

  return {
    current,
    moved(from, to) {
      const path = followLinks(to);
      if (path === followLinks(from)) return undefined;
      if (!isInside(path, followLinks(boundary()))) {
        return `${to} is outside the project, so the next command starts in ${current()} again.`;
      }
      entered = { base: session.cwd(), path };
      return `The shell is now in ${current()}`;
    },
  };
}
