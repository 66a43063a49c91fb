// Runs each bench/NAME.bench.mjs in a process of its own, or those named on the command line.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { root } from "./measure.mjs";

const SUFFIX = ".bench.mjs";
const known = readdirSync(join(root, "bench"))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;

const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`no benchmark named "${unknown}"; there are: ${known.join(", ")}`);
  process.exit(2);
}

function succeeds(name) {
  return spawnSync(process.execPath, [join("bench", name + SUFFIX)], { cwd: root, stdio: "inherit" }).status === 0;
}

console.log(`${cpus().length} x ${cpus()[0].model}`);
const failed = names.filter((name) => !succeeds(name));
if (failed.length > 0) {
  console.error(`\nfailed, or missed a target: ${failed.join(", ")}`);
  process.exitCode = 1;
}
