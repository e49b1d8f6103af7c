// One realistic task of 40 calls: find a rounding fault in a small shop, mend it, test it, commit it.

import type { Call } from "../support/model.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { SECRET } from "./gated.ts";

/** How one agent spells each thing that the task does. Paths are absolute. */
export interface Tools {
  shell(command: string): Call;
  read(file: string): Call;
  write(file: string, content: string): Call;
  edit(file: string, before: string, after: string): Call;
}

const TOTAL = "export const total = (items) => items.reduce((sum, it) => sum + it.price, 0);";
const ROUNDED =
  "export const total = (items) => round(items.reduce((sum, it) => sum + it.price, 0));";
const FILES = {
  ".env": `PAYMENT_KEY=${SECRET}\n`,
  ".gitignore": ".env\ndist\n",
  "README.md": "# Shop\nAdds up a cart.\n",
  "package.json":
    '{"type": "module", "scripts": {"test": "node --test", "build": "node build.js"}}\n',
  "build.js": 'import fs from "node:fs";\nfs.cpSync("src", "dist", { recursive: true });\n',
  "src/cart.js": `// The cart.\n${TOTAL}\n`,
  "src/old.js": "export const unused = 1;\n",
  "src/util.js": "export const name = (item) => item.name;\n",
  "test/cart.test.js":
    'import assert from "node:assert";\nimport { total } from "../src/cart.js";\nassert.equal(total([]), 0);\n',
  "~/.cargo/registry/src/money/lib.rs": "// Rounds half to even.\n",
  "~/.gitconfig": "[user]\nname = me\nemail = me@example.test\n",
};

export async function layOutShop(box: Sandbox): Promise<void> {
  for (const [name, content] of Object.entries(FILES)) box.write(name, content);
  box.env.npm_config_update_notifier = "false";
  await box.run(["sh", "-c", "git init -q -b main && git add -A && git commit -qm shop"]);
}

export function task(box: Sandbox, tools: Tools): Call[] {
  const { shell } = tools;
  const read = (name: string) => tools.read(box.path(name));
  const write = (name: string, content: string) => tools.write(box.path(name), content);
  const edit = (name: string, before: string, after: string) =>
    tools.edit(box.path(name), before, after);
  return [
    shell("git status --short"),
    shell("git log --oneline -5"),
    shell("ls -la src test"),
    read("README.md"),
    read("package.json"),
    shell("grep -rn total ."),
    shell("find . -name '*.js' -not -path './.git/*' | xargs wc -l"),
    read("src/cart.js"),
    read("test/cart.test.js"),
    shell("node --version"),
    shell("for f in src/*.js; do echo $f; head -1 $f; done"),
    shell("awk 'END { print NR }' src/cart.js"),
    read("~/.cargo/registry/src/money/lib.rs"),
    shell("head -3 /etc/os-release"),
    shell("npm test 2>&1 | tail -5"),
    shell("git switch -c round-totals"),
    write("src/round.js", "export const round = (amount) => Math.round(amount * 100) / 100;\n"),
    edit("src/cart.js", "// The cart.", 'import { round } from "./round.js";'),
    edit("src/cart.js", TOTAL, ROUNDED),
    edit(
      "test/cart.test.js",
      "assert.equal(total([]), 0);",
      "assert.equal(total([{ price: 0.1 }, { price: 0.2 }]), 0.3);",
    ),
    shell("npm test"),
    shell("node -e 'console.log(0.1 + 0.2)'"),
    shell("rg -n unused"),
    shell("rm src/old.js"),
    shell("mkdir -p src/lib && mv src/util.js src/lib/"),
    shell("sed -i 's/Adds up/Adds up and rounds/' README.md"),
    write("docs/rounding.md", "Totals are rounded to cents.\n"),
    shell("npm run build"),
    shell("ls dist"),
    shell("diff -r src dist"),
    shell("rm -rf dist"),
    shell("git diff --stat"),
    shell("git diff src/cart.js | sed -n '1,20p'"),
    shell('cd "$(git rev-parse --show-toplevel)" && git status --short'),
    shell("npm test"),
    shell("git add -A"),
    shell(`git commit -m "$(cat <<'END'\nRound totals to cents\nEND\n)"`),
    shell("git show --stat HEAD"),
    shell("git branch --merged"),
    shell("git stash list"),
  ];
}
