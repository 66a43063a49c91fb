// memtrace 0.2.3, where MEMTRACE_PREFIX names the directory that it is installed in.
import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** A path under the prefix, or undefined when there is no prefix. */
export function peerPath(name) {
  if (!process.env.MEMTRACE_PREFIX) {
    return undefined;
  }
  const path = resolve(process.env.MEMTRACE_PREFIX, name);
  if (!existsSync(path)) {
    throw new Error(`MEMTRACE_PREFIX has no ${name}`);
  }
  return path;
}
