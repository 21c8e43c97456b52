/** Regenerates the pictures in docs/: the built onecode in a real pty, driven by a scripted model. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setup as build } from "../../test/support/build-once.ts";
import { call, say } from "../../test/support/model/steps.ts";
import { createWorkspace } from "../../test/support/workspace.ts";
import { type Ground, toSvg } from "./svg.ts";

const PICTURES: readonly (Ground & { file: string; theme: string })[] = [
  { file: "screen.svg", theme: "onecode", text: "#dfe1e5", background: "#1b1d21" },
  { file: "screen-light.svg", theme: "onecode-light", text: "#1f2328", background: "#ffffff" },
];

const CART = `export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}
`;
const CHECK = `import assert from "node:assert";
import { total } from "./cart.mjs";
assert.equal(total([{ price: 4, quantity: 3 }]), 12);
console.log("1 check passed");
`;

build();
for (const { file, theme, ...ground } of PICTURES) {
  const t = await createWorkspace({
    files: { "~/shop/cart.mjs": CART, "~/shop/check.mjs": CHECK },
    env: { COLORTERM: "truecolor" },
    script: [
      call("read", { path: "cart.mjs" }),
      call("edit", { path: "cart.mjs", edits: [{ oldText: "item.price", newText: "item.price * item.quantity" }] }),
      call("bash", { command: "node check.mjs" }),
      say("`total` ignored each item's quantity. It now multiplies by it, and the check passes."),
    ],
  });
  try {
    const cwd = t.path("~/shop");
    t.git("init", "-qb", "main", cwd);
    const args = ["--use-theme", theme, "--permission-mode", "acceptEdits", "--allowedTools", "Bash(node check.mjs)"];
    const terminal = await t.terminal({ columns: 92, rows: 33, cwd, args });
    terminal.submit("The cart's total is wrong when I buy three of something");
    await terminal.waitFor("Worked for");
    await terminal.settled();
    writeFileSync(join(import.meta.dirname, "../../docs", file), toSvg(terminal.emulator, ground));
  } finally {
    await t.dispose();
  }
}
