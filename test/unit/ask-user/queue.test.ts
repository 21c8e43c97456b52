import { expect, test } from "vitest";
import { createDialogs, type Dialog } from "#core/dialogs";

function queue() {
  const dialogs = createDialogs(() => ({ hasUI: true, mode: "rpc", ui: {} }) as never);
  const log: unknown[] = [];
  dialogs.onWait(() => expect.unreachable("A listener that throws changes nothing."));
  dialogs.onWait((waiting) => log.push(waiting?.asker));
  const ask = (asker: string, more: Partial<Dialog<string>> = {}) => {
    const shown = Promise.withResolvers<void>();
    const answer = Promise.withResolvers<string>();
    const overRpc = () => {
      shown.resolve();
      return answer.promise;
    };
    const outcome = dialogs.ask({ kind: "question", asker, component: () => expect.unreachable(), overRpc, ...more });
    return { shown: shown.promise, answer: answer.resolve, outcome };
  };
  return { dialogs, log, ask };
}

test("dialogs take turns, and one that is aborted or settled meanwhile is never shown", async () => {
  const { dialogs, log, ask } = queue();
  const abort = new AbortController();
  const [first, dropped, settled, last] = [
    ask("first"),
    ask("dropped", { signal: abort.signal }),
    ask("settled", { reconsider: () => "known" }),
    ask("last"),
  ];
  await first.shown;
  expect(dialogs.isOpen()).toBe(true);
  abort.abort();
  expect(await dropped.outcome).toEqual({ status: "aborted" });
  first.answer("yes");
  await last.shown;
  last.answer("no");
  expect(await Promise.all([first, settled, last].map(({ outcome }) => outcome))).toEqual(
    ["yes", "known", "no"].map((answer) => ({ status: "answered", answer })),
  );
  expect([dialogs.isOpen(), log]).toEqual([false, ["first", undefined, "last", undefined]]);
});

test("shutdown ends the open dialog and the queued ones", async () => {
  const { dialogs, ask } = queue();
  const [open, queued] = [ask("open"), ask("queued")];
  await open.shown;
  dialogs.close();
  expect([await open.outcome, await queued.outcome]).toEqual([{ status: "aborted" }, { status: "aborted" }]);
});
