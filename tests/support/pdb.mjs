// Stamped programs, and what other tools read in them.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { holdfastJson } from "./command.mjs";
import { compile, runTool, temporaryDirectory } from "./ocaml.mjs";
import { binutils, readImage } from "./pe.mjs";
import { compileProbe, windowsPath, wine } from "./windows.mjs";

const hex = (number) => `0x${number.toString(16)}`;
const probes = new Map();

function probe(name) {
  if (!probes.has(name)) probes.set(name, compileProbe(name, temporaryDirectory(), ["-O2", "-ldbghelp"]));
  return probes.get(name);
}

/** Builds files of tests/windows/pdb, after their stubs. */
export const compileTurns = (compiler, names, options = {}) =>
  compile(compiler, { sources: ["turns_stubs.c", ...names].map((name) => `tests/windows/pdb/${name}`), ...options });

/** The JSON of `holdfast pdb`, with the paths of the copy and the PDB as Linux has them. */
export function stamp(program, ...flags) {
  const directory = join(temporaryDirectory(), "debug");
  const answer = holdfastJson(["pdb", program, "-o", directory, ...flags]);
  const copy = join(directory, basename(program));
  return { ...answer, copy, pdb: copy.replace(/exe$/, "pdb") };
}

export function strippedCopy(program) {
  const copy = join(temporaryDirectory(), basename(program));
  binutils("strip", program, "-o", copy);
  return copy;
}

/** For each address, llvm-symbolizer's frames from the innermost: { name, file, line }. */
export function symbolize(program, addresses) {
  const output = runTool("llvm-symbolizer", ["--output-style=JSON", `--obj=${program}`], {
    input: addresses.map(hex).join("\n"),
  });
  const frameOf = (frame) => ({ name: frame.FunctionName, file: frame.FileName, line: frame.Line });
  return output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).Symbol.map(frameOf));
}

/** dbghelp's { name, file, line } for each address, and the address of the variable for each name. */
export function askDbghelp(program, questions) {
  const input = questions.map((question) => (typeof question === "number" ? hex(question) : question)).join("\n");
  const { status, stdout } = wine(probe("look_up"), [windowsPath(program)], { input, cwd: "/", maxBuffer: 1 << 28 });
  assert.equal(status, 0);
  // Wine puts its own directory before a relative name.
  const answers = stdout
    .replaceAll("\tZ:\\", "\t")
    .split("\r\n")
    .map((line) => line.split("\t"));
  return questions.map((question, index) => {
    const [name, file, line] = answers[index];
    return typeof question === "number" ? { name, file, line: Number(line) } : Number(name);
  });
}

/**
 * Runs a program under StackWalk64: { status, stdout, stacks }. A stack is a list of { address, pointer }, whose
 * addresses are as the program was linked. With `traps`, it takes one at each of those addresses; otherwise it samples.
 */
export function walkStacks({ path: program, linkedBase = readImage(program).base }, args, traps) {
  const directory = temporaryDirectory();
  const [report, trapFile] = ["report", "traps"].map((name) => join(directory, name));
  const image = readImage(program);
  if (traps) writeFileSync(trapFile, traps.map((address) => (address - linkedBase).toString(16)).join("\n"));
  const commandLine = [windowsPath(program), ...args].map((word) => `"${word}"`).join(" ");
  const { status, stdout } = wine(probe("walk_stacks"), [report, traps ? trapFile : "-", commandLine], {
    cwd: directory,
  });

  const [first, ...lines] = readFileSync(report, "utf8").trim().split("\n");
  const base = Number.parseInt(first, 16);
  assert.equal(base, image.base);
  const imageBytes = image.bytes.readUInt32LE(image.coff + 76);
  function frameOf(word) {
    const [address, pointer] = word.split(":").map((digits) => Number.parseInt(digits, 16));
    return {
      address: address >= base && address < base + imageBytes ? address - base + linkedBase : -address,
      pointer,
    };
  }
  const stacks = lines.map((line) => line.split(" ").filter(Boolean).map(frameOf));
  return { status, stdout, stacks };
}
