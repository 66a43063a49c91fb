// What a Windows executable holds, read naively or by GNU's tools, to compare with what `holdfast pdb` makes of it.
import { readFileSync, writeFileSync } from "node:fs";
import { runTool } from "./ocaml.mjs";

export const binutils = (tool, ...args) => runTool(`x86_64-w64-mingw32-${tool}`, args);

/** { bytes, coff, base, sections, at }, where `at` gives the offset in the file of an address. */
export function readImage(path) {
  const bytes = readFileSync(path);
  const coff = bytes.readUInt32LE(0x3c) + 4;
  const base = Number(bytes.readBigUInt64LE(coff + 44));
  const sections = Array.from({ length: bytes.readUInt16LE(coff + 2) }, (_, index) => {
    const header = coff + 20 + bytes.readUInt16LE(coff + 16) + 40 * index;
    const [size, offset, fileSize, fileOffset] = [8, 12, 16, 20].map((field) => bytes.readUInt32LE(header + field));
    return { header, size, address: base + offset, fileSize, fileOffset };
  });
  function at(address) {
    const section = sections.findLast((candidate) => candidate.address <= address);
    return section.fileOffset + address - section.address;
  }
  return { bytes, coff, base, sections, at };
}

/** Addresses by name. */
export function symbolsOf(path) {
  const lines = binutils("nm", "--defined-only", path).trim().split("\n");
  return new Map(lines.map((line) => [line.slice(19), Number.parseInt(line, 16)]));
}

function readSource({ bytes }, first, hasWideLocations) {
  const text = (offset) => bytes.toString("utf8", offset, bytes.indexOf(0, offset));
  const source = [];
  for (let call = first, low = 1; low & 1; call += 8) {
    low = bytes.readUInt32LE(call);
    const high = bytes.readUInt32LE(call + 4);
    const names = call + (low & 0x3fffffc);
    const isLong = hasWideLocations && high >>> 31;
    const line = hasWideLocations && !isLong ? high >>> 19 : (high >>> 12) & 0x7ffff;
    source.push({ name: text(names + (isLong ? 12 : 4)), file: text(names + bytes.readInt32LE(names)), line });
  }
  return source;
}

/** The frame descriptors of OCaml's own code: { address, offset, frameBytes, source }, with the innermost call first. */
export function descriptorsOf(path, compiler) {
  const image = readImage(path);
  const { bytes, at } = image;
  const tables = [...symbolsOf(path)].filter(([name]) => /^caml([A-Z].*|_startup)(__|\.)frametable$/.test(name));
  const aligned = (offset, unit) => Math.ceil(offset / unit) * unit;
  return tables.flatMap(([, table]) => {
    let next = at(table) + 8;
    return Array.from({ length: bytes.readUInt32LE(at(table)) }, () => {
      const offset = next;
      const sizeAndFlags = bytes.readUInt16LE(offset + 8);
      next += 12 + 2 * bytes.readUInt16LE(offset + 10);
      const parts = sizeAndFlags & 2 ? bytes[next] : 1;
      if (sizeAndFlags & 2) next += 1 + parts;
      let source = [];
      for (let part = 0; sizeAndFlags & 1 && part < parts; part++) {
        next = aligned(next, 4) + 4;
        const distance = bytes.readInt32LE(next - 4);
        if (distance && !source.length) source = readSource(image, next - 4 + distance, compiler.isAtLeast("5.2"));
      }
      next = aligned(next, 8);
      return { address: Number(bytes.readBigUInt64LE(offset)), offset, frameBytes: sizeAndFlags & ~3, source };
    });
  });
}

/** objdump's instructions in order: { address, next, text, owner, isOcaml, isRuntime }. `owner` is a function's address. */
export function instructionsOf(path) {
  const symbols = symbolsOf(path);
  const ranges = [...symbols]
    .filter(([name]) => name.endsWith("code_begin"))
    .map(([name, start]) => ({ name, start, end: symbols.get(name.replace(/begin$/, "end")) }));
  const instructions = [];
  let [owner, range] = [];
  for (const line of binutils("objdump", "--disassemble", "--no-show-raw-insn", path).split("\n")) {
    const address = Number.parseInt(line, 16);
    if (line.endsWith(">:")) {
      owner = address;
      range = ranges.find(({ start, end }) => start <= address && address < end);
    } else if (line.includes(":\t")) {
      const isRuntime = range?.name.startsWith("caml_system") ?? false;
      if (instructions.length) instructions.at(-1).next = address;
      instructions.push({
        address,
        text: line.split("\t")[1],
        owner,
        isOcaml: Boolean(range) && !isRuntime,
        isRuntime,
      });
    }
  }
  return instructions;
}

/** The table of functions: { start, end, prologue, frameRegister, codes, parent }, where a code is { at, operation, bytes }. */
export function unwindEntriesOf(path) {
  const { bytes, coff, base, at } = readImage(path);
  function entryAt(offset) {
    const [start, end, address] = [0, 4, 8].map((field) => base + bytes.readUInt32LE(offset + field));
    const record = at(address);
    const [flags, prologue, count, frame] = bytes.subarray(record, record + 4);
    const codes = [];
    for (let code = record + 4; code < record + 4 + 2 * count; ) {
      const [operation, detail] = [bytes[code + 1] & 15, bytes[code + 1] >> 4];
      const large = () => (detail ? bytes.readUInt32LE(code + 2) : 8 * bytes.readUInt16LE(code + 2));
      codes.push({
        at: bytes[code],
        operation,
        bytes: operation === 1 ? large() : ([8, 0, 8 * detail + 8][operation] ?? 0),
      });
      code += 2 * [1, 2 + detail, 1, 1, 2, 3, 1, 0, 2, 3, 1][operation];
    }
    const parent = flags & 0x20 ? entryAt(record + 4 + 2 * (count + (count % 2))) : undefined;
    return { start, end, prologue, frameRegister: frame & 15, codes, parent };
  }
  const table = at(base + bytes.readUInt32LE(coff + 156));
  return Array.from({ length: bytes.readUInt32LE(coff + 160) / 12 }, (_, index) => entryAt(table + 12 * index));
}

/** Does to the file what Windows does to a program that it loads elsewhere. Wine 8 never moves an executable itself. */
export function relocate(path, distance) {
  const { bytes, coff, base, at } = readImage(path);
  const move = (offset) => bytes.writeBigUInt64LE(bytes.readBigUInt64LE(offset) + BigInt(distance), offset);
  const start = at(base + bytes.readUInt32LE(coff + 172));
  for (let block = start; block < start + bytes.readUInt32LE(coff + 176); block += bytes.readUInt32LE(block + 4)) {
    for (let entry = block + 8; entry < block + bytes.readUInt32LE(block + 4); entry += 2) {
      const kindAndPlace = bytes.readUInt16LE(entry);
      if (kindAndPlace >> 12) move(at(base + bytes.readUInt32LE(block) + (kindAndPlace & 0xfff)));
    }
  }
  move(coff + 44);
  writeFileSync(path, bytes);
}
