import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";

/** From `ps`, prints the process groups that descend from the `listed` ones that end in `+`. */
const DESCENDANT_GROUPS = `
BEGIN { for (n = split(listed, ids); n; n--) if (sub(/[+]$/, "", ids[n]) && sub(/.*[^0-9]/, "", ids[n])) found[ids[n]] = 1 }
$3 > 1 { parent[$1] = $2; group[$1] = $3 }
END {
  do {
    more = 0
    for (pid in group) if (!(group[pid] in found) && (parent[pid] in group) && (group[parent[pid]] in found)) {
      more = found[group[pid]] = 1
      print group[pid]
    }
  } while (more)
}`;

/** In a program's environment. It is how the reaper finds one that onecode started in its last instant. */
const MARK = "ONECODE_START_ID";

/**
 * From `ps`, prints the groups that a marked program has left: their leaders are marked orphans and lead no session, as
 * a daemon would. It stands in for `pkill -s` on macOS, where no tool tells a process's session.
 */
const STRAY_GROUPS = `
index($0, "${MARK}=" id) { marked[$1] = 1; if ($1 == $3 && $4 !~ /s/) parent[$1] = $2 }
END { for (pid in parent) if (!(parent[pid] in marked)) print pid }`;

/**
 * Reads `verb id` lines, and at the end of its input ends the groups that are still watched or expected. An id is
 * `mark/pgid`, with a `+` if the groups of descendants go with it.
 */
export const REAPER = `sweep() {
  session=\${1#*/}
  pkill -KILL -s "\${session%+}"
  [ $? -gt 1 ] && [ "$session" != "$1" ] || return
  for stray in $(ps axeww -o pid= -o ppid= -o pgid= -o stat= -o command= | awk -v id="\${1%/*}" '${STRAY_GROUPS}')
  do kill -s KILL -- "-$stray"; done
}
end() {
  case $* in *+*) set -- "$@" $(ps -A -o pid= -o ppid= -o pgid= | awk -v listed="$*" '${DESCENDANT_GROUPS}') ;; esac
  for id; do id=\${id#*/}; kill -s TERM -- "-\${id%+}"; done
  sleep 1
  for id; do group=\${id#*/}; kill -s KILL -- "-\${group%+}"; sweep "$id"; done
}
groups=' ' expected=
while read -r verb id; do
  case $verb in
    expect) expected=$id ;;
    watch) groups="$groups$id " expected= ;;
    end) end "$id" & ;;
    kill) sweep "$id" ;;
    release) case $groups in *" $id "*) groups="\${groups%% $id *} \${groups#* $id }" ;; esac ;;
  esac
done
[ -z "$expected" ] ||
  groups="$groups$(ps axeww -o pgid= -o command= | awk -v id="$expected" '$1 > 1 && index($0, "${MARK}=" id) { print $1 }')"
[ "$groups" = ' ' ] || end $groups`;

export interface WatchedGroup {
  /** Sends SIGTERM, and a second later SIGKILL. False if there is no reaper to do it. */
  end(): boolean;
  /** Kills what is left of the program's session: `timeout` and job control start groups of their own. */
  killSession(): void;
  release(): void;
}

/** A small shell that ends process groups when onecode ends, which no handler inside could do after `kill -9`. */
export interface Reaper {
  /** Call it just before a start, and add what it returns to the program's environment. It holds until `watch`. */
  expect(): Record<string, string>;
  /** `withDetached` extends each ending to the groups of the program's descendants. */
  watch(pgid: number, withDetached: boolean): WatchedGroup;
}

export function startReaper(): Reaper {
  const shell = spawn("/bin/sh", ["-c", REAPER], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // Without the reaper programs still run, and still end when they are stopped.
  shell.on("error", () => undefined).unref();
  // On Bun the pipe is no socket, and does not keep the process alive.
  (shell.stdin?.on("error", () => undefined) as Partial<Socket> | undefined)?.unref?.();

  let expected = "";

  return {
    expect() {
      expected = randomUUID().slice(-12); // The shell reads it a byte at a time, three times.
      shell.stdin?.write(`expect ${expected}\n`);
      return { [MARK]: expected };
    },
    watch(pgid, withDetached) {
      const id = `${expected}/${pgid}${withDetached ? "+" : ""}`;
      function send(verb: string): boolean {
        shell.stdin?.write(`${verb} ${id}\n`);
        return shell.exitCode === null && shell.signalCode === null;
      }
      send("watch");
      return { end: () => send("end"), killSession: () => void send("kill"), release: () => void send("release") };
    },
  };
}
