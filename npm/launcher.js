#!/usr/bin/env node
// Starts the askgate binary, which is in this platform's own package.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

/** @returns {string} */
function binary() {
  const name = `askgate-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/askgate`);
  } catch {
    console.error(
      `askgate: the package ${name} is missing. Either this platform is not supported, or optional dependencies were left out.`,
    );
    process.exit(1);
  }
}

const [program, args] = [binary(), process.argv.slice(2)];
// Node has this from 22.15 on. With it, signals go straight to askgate.
process.execve?.(program, [program, ...args], process.env);
const { error, signal, status } = spawnSync(program, args, { stdio: "inherit" });
if (error) console.error(`askgate: cannot start ${program}: ${error.message}`);
if (signal) process.kill(process.pid, signal);
process.exit(status ?? 1);
