// The decoder of arm64 against binutils, and its rules against the unwinding tables, on code that we did not write.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { compilers, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const NONE = 32;
const scratch = temporaryDirectory();
const decoder = join(scratch, "decoder");
const sources = [
  "tests/arm64/decoder.c",
  "lib/base/cursor.c",
  "lib/object/dwarf_lines.c",
  "lib/object/linux/unwind_rules.c",
  ...["instruction", "recognise", "rules"].map((name) => `lib/arch/arm64/arm64_${name}.c`),
];
const flags = ["-O1", "-DHF_ARCH_ARM64", "-Ilib", "-ffunction-sections", "-Wl,--gc-sections"];
runTool("cc", [...flags, ...sources, "-o", decoder], { cwd: root });

const system = join(dirname(compilers[0].tool("ocamlopt")), "../system/usr");
const objdump = (...args) => runTool("aarch64-linux-gnu-objdump", args);

/** The last bytes of a file's code. In an OCaml program they are its last modules and its runtime. */
function codeOf(file, bytes) {
  const [, size, start] = objdump("-h", file).match(/\.text +(\w+) +(\w+)/);
  const end = Number(`0x${start}`) + Number(`0x${size}`);
  return [`${end - Math.min(bytes, Number(`0x${size}`))}`, `${end}`];
}

function number(operand = "") {
  if (/^w?sp$/.test(operand)) return 31;
  return /^[xw]\d+$/.test(operand) ? Number(operand.slice(1)) : NONE;
}

/** What an access moves and where; or nothing for the exclusive, atomic, literal and lane-wise ones. */
function access(mnemonic, text) {
  const parts = text.match(/^(\w+)(?:, (\w+))?, \[(\w+)(?:, (?:#(-?\d+)|([^\]]+)))?\](!|, #(-?\d+))?$/);
  if (!parts || !/^(ld|st)(u?r|n?p|ar|lr)(s?[bhw])?$/.test(mnemonic)) return;
  const [, first, second, base, offset = 0, index, steps, after] = parts;
  const isWhole = first.startsWith("x") && !/s[bhw]$/.test(mnemonic) && !index;
  return {
    kind: mnemonic.startsWith("ld") ? "load" : "store",
    first: number(first),
    second: number(second),
    base: number(base),
    offset: Number(offset),
    step: steps ? Number(after ?? offset) : 0,
    words: isWhole ? (second ? 2 : 1) : 0,
  };
}

/** The fields that objdump's text decides. */
function expectation(mnemonic, text) {
  const operands = text.split(", ");
  const target = operands.at(-1);
  const [first, base] = operands.map(number);
  const kind = { bl: "call", blr: "call", b: "jump", br: "jump" }[mnemonic];
  if (kind) return mnemonic.endsWith("r") ? { kind, base: first, target: "0" } : { kind, target };
  if (mnemonic === "ret") return { kind: "return", base: text ? first : 30 };
  if (/^(b\.|[ct]bn?z)/.test(mnemonic)) return { kind: "branch", target };
  if (/^adrp?$/.test(mnemonic)) return { kind: "address", first, target };
  if (/^(ld|st|prf|cas|swp)/.test(mnemonic)) return access(mnemonic, text);
  if (mnemonic === "mov" && /^(x\d+|sp), (x\w+|sp)$/.test(text)) return { kind: "add", first, base, offset: 0 };

  const sum = /^(add|sub)$/.test(mnemonic) && text.match(/^(?:x\d+|sp), \w+, #(\w+)(, lsl #12)?$/);
  if (sum)
    return { kind: "add", first, base, offset: sum[1] * (sum[2] ? 4096 : 1) * (mnemonic === "sub" ? -1 : 1) + 0 };
  if (/^(c?cm[pn]|tst)$/.test(mnemonic)) return { kind: "other", first: NONE };

  // No compiler of ours uses scalable vectors, memory tags or the copying instructions.
  const isExotic = /\b[zp]\d|^(cnt[bhwd]|inc|dec|adds?vl|rds?vl|irg|gmi|cpy|set|sys|gcs|\.inst)/.test(
    `${mnemonic} ${text}`,
  );
  return isExotic ? undefined : { kind: "other", first };
}

for (const name of ["bin/ocamlopt.opt", "lib/aarch64-linux-gnu/libc.so.6"]) {
  const file = join(system, name);
  const [start, end] = codeOf(file, 600_000);

  test(`each instruction of ${name} is what objdump says`, () => {
    const listing = objdump("-dz", "--no-show-raw-insn", `--start-address=${start}`, `--stop-address=${end}`, file);
    const theirs = [...listing.matchAll(/^ +\w+:\t(\S+)\t?([^</;\n]*)/gm)];
    const ours = runTool(decoder, ["instructions", file, start, end]).trim().split("\n");
    assert.equal(ours.length, theirs.length);
    const wrong = [];
    let compared = 0;
    theirs.forEach(([line, mnemonic, text], index) => {
      const [, kind, ...fields] = ours[index].split(" ");
      const [first, second, base, offset, step, words] = fields.map(Number);
      const found = { kind, first, second, base, offset, step, words, target: fields.at(-1) };
      const expected = Object.entries(expectation(mnemonic, text.trim()) ?? {});
      compared += expected.length > 0;
      if (expected.some(([key, value]) => found[key] !== value)) wrong.push(`${line} is not ${ours[index]}`);
    });
    assert.deepEqual(wrong.slice(0, 10), []);
    assert.ok(compared > 0.99 * ours.length, `only ${compared} of ${ours.length} were compared`);
  });

  // The runtime's assembly has a few wrong rules, and gcc may tell of a store some instructions late.
  test(`the frames that the code of ${name} shows are those of its mended tables`, () => {
    const verdicts = runTool(decoder, ["rules", file, start, end]).trim().split("\n");
    const different = verdicts.filter((line) => line.includes("different"));
    assert.ok(verdicts.length > (end - start) / 4 / 4, `only ${verdicts.length} rules`);
    assert.ok(different.length < verdicts.length / 2000, `${different.length}: ${different.slice(0, 10)}`);
  });
}

test("each named encoding is what the assembler makes of its comment", () => {
  const header = readFileSync(join(root, "lib/arch/arm64/encodings.h"), "utf8");
  const named = [...header.matchAll(/^#define \w+ 0x(\w{8})U +\/\* (.*) \*\//gm)];
  assert.equal(named.length, header.match(/^#define \w+ 0x/gm).length);
  writeFileSync(join(scratch, "named.s"), `${named.map(([, , text]) => text).join("\n")}\n`);
  runTool("aarch64-linux-gnu-as", ["named.s", "-o", "named.o"], { cwd: scratch });
  assert.deepEqual(
    [...objdump("-d", join(scratch, "named.o")).matchAll(/^ +\w+:\t(\w{8})/gm)].map(([, word]) => word),
    named.map(([, word]) => word),
  );
});
