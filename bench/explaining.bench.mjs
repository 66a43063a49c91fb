// How much of the heaps of stripped programs the first rows explain, without build files.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { holdfastJson } from "../tests/support/command.mjs";
import { holdfastBinary, printResults } from "./measure.mjs";
import { prepareProgram } from "./programs.mjs";

const MOST_LEFT = { coqc: 15, js_of_ocaml: 15, "frama-c": 40, why3: 15, "dose-distcheck": 15 };
const HAS_SOURCE_NAME = ({ name, rest }) => !rest && !/^<|^[\w.]+\[\d+\]$/.test(name.split(" = ")[0]);
const percent = (rows, total) => (100 * rows.reduce((sum, row) => sum + row.bytes, 0)) / total;

const results = Object.entries(MOST_LEFT).flatMap(([name, atMost]) => {
  const { commandLine, cwd } = prepareProgram(name);
  const file = join(cwd, "run.holdfast");
  spawnSync(holdfastBinary, ["run", "--quiet", "--names", "off", "-o", file, "--", ...commandLine], { cwd });
  const { rows, total_bytes } = holdfastJson(["heap", file, "--by", "owner", "--limit", "10"]);
  const types = holdfastJson(["heap", file, "--by", "type", "--limit", "all"]).rows;
  const bare = types.filter((row) => /^tag \d+, size \d+$/.test(row.name));
  return [
    { name: `${name}: heap`, unit: "bytes", ours: total_bytes },
    {
      name: "  outside ten named owners",
      unit: "%",
      ours: 100 - percent(rows.filter(HAS_SOURCE_NAME), total_bytes),
      atMost,
    },
    { name: "  only a tag and size", unit: "%", ours: percent(bare, total_bytes), atMost: 10 },
  ];
});
printResults("Debian's programs at their peaks, without build files", results);
