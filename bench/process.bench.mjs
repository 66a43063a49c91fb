// How much of the largest resident size of real programs has a part, with --native.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { holdfastJson } from "../tests/support/command.mjs";
import { holdfastBinary, printResults } from "./measure.mjs";
import { prepareProgram } from "./programs.mjs";

const PROGRAMS = ["ocamlopt", "js_of_ocaml", "coqc", "frama-c", "why3", "dose-distcheck"];

const results = PROGRAMS.flatMap((name) => {
  const { commandLine, cwd } = prepareProgram(name);
  const file = join(cwd, "run.holdfast");
  const flags = ["--quiet", "--native", "--names", "off", "-o", file];
  spawnSync(holdfastBinary, ["run", ...flags, "--", ...commandLine], { cwd });
  const { resident_bytes, parts } = holdfastJson(["explain", file]).resident_peak;
  const percent = (isCounted) =>
    (100 * parts.filter(isCounted).reduce((sum, { bytes }) => sum + bytes, 0)) / resident_bytes;
  return [
    { name: `${name}: largest resident size`, unit: "bytes", ours: resident_bytes },
    { name: "  unexplained", unit: "%", ours: percent(({ key }) => key === "other"), atMost: 5 },
    { name: "  known only as a bound", unit: "%", ours: percent(({ figure }) => figure === "at_most") },
    { name: "  C's, in use or free", unit: "%", ours: percent(({ key }) => key === "c" || key === "c_free") },
  ];
});
printResults("The parts of Debian's programs at their largest, with --native", results);
