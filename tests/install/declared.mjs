// What `holdfast --help` declares, and the build installed in a temporary prefix.
import { dirname, join } from "node:path";
import { binary, holdfastText } from "../support/command.mjs";
import { runTool, temporaryDirectory } from "../support/ocaml.mjs";

const section = (help, heading) => help.match(new RegExp(`\\n${heading}:\\n((?: .*\\n)*)`))?.[1].match(/\S.*/g) ?? [];

const overview = holdfastText(["--help"]);
const rows = [...section(overview, "Commands"), ...section(overview, ".* commands that print JSON")];

/** Each has `name`, `summary`, `help`, `examples` and `options`, which have `flag`, `value` and `help`. */
export const commands = rows.map((row) => {
  const [name, summary] = row.split(/ {2,}/);
  const help = holdfastText([name, "--help"]);
  const options = section(help, "Options").map(
    (line) => line.match(/(?<flag>--\S+)(?: (?<value>\S+))? +(?<help>.*)/).groups,
  );
  return { name, summary, help, options, examples: section(help, "Examples") };
});

export function installBuild() {
  const prefix = join(temporaryDirectory(), "prefix");
  runTool("cmake", ["--install", dirname(binary), "--prefix", prefix]);
  return prefix;
}
