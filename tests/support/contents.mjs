// A second reader of snapshots and their contents, written from docs/file-format.md, for sound files.
import { readFileSync } from "node:fs";

export const CONTENTS = 0x0306;
const [GRAPH, END, HEADER_BYTES] = [0x0302, 0x0304, 40];
const DATA_KINDS = [undefined, "data", "int32", "int64", "nativeint"];

/** Each is { type, snapshot, offset, bytes, payload }. */
export function chunksOf(path) {
  const file = readFileSync(path);
  const chunks = [];
  for (let offset = 0; offset < file.length; offset += chunks.at(-1).bytes.length) {
    const bytes = file.subarray(offset, offset + HEADER_BYTES + file.readUInt32LE(offset + 28));
    const snapshot = bytes.toString("hex", 8, 24);
    chunks.push({ type: bytes.readUInt16LE(6), snapshot, offset, bytes, payload: bytes.subarray(HEADER_BYTES) });
  }
  return chunks;
}

class Cursor {
  constructor(bytes) {
    this.bytes = bytes;
    this.offset = 0;
  }

  get hasMore() {
    return this.offset < this.bytes.length;
  }

  big() {
    let value = 0n;
    for (let shift = 0n, byte = 0x80; byte >= 0x80; shift += 7n) {
      byte = this.bytes.readUInt8(this.offset++);
      value |= BigInt(byte & 0x7f) << shift;
    }
    return value;
  }

  number() {
    return Number(this.big());
  }

  signed() {
    const value = this.big();
    return (value >> 1n) ^ -(value & 1n);
  }

  string() {
    const length = this.number();
    this.offset += length;
    return this.bytes.subarray(this.offset - length, this.offset);
  }
}

function readShape(body) {
  const [bytes, , type, , tag] = [body.number(), body.number(), `${body.string()}`, body.number(), body.number()];
  return { words: bytes / 8 - 1, type, tag };
}

function readGraph(records) {
  const shapes = [{}];
  const nodes = [undefined];
  let [fields, field, begun, target] = [[], 0, 0, 0];
  while (records.hasMore) {
    const record = records.number();
    const [operation, argument] = [record % 4, Math.floor(record / 4)];
    if (operation === 0) {
      [fields, field] = [Object.assign(nodes[++begun], shapes[argument]).fields, 0];
    } else if (operation === 3) {
      const body = new Cursor(records.string());
      if (argument === 0) shapes.push(readShape(body));
      if (argument === 1 || argument === 2) fields = [];
    } else {
      if (operation === 1) nodes.push({ fields: [] });
      else target += Number(records.signed());
      field += argument + 1;
      fields[field - 1] = operation === 1 ? nodes.at(-1) : nodes[target];
    }
  }
  return nodes;
}

function readFields(body, block, constantAt) {
  for (let field = -1; body.hasMore; ) {
    const head = body.number();
    field += (head >> 1) + 1;
    block.fields[field] = head & 1 ? constantAt(body.number()) : body.signed();
  }
}

function readContents(records, nodes) {
  const constants = [];
  const constantAt = (number) => {
    constants[number] ??= { isStatic: true, fields: [] };
    return constants[number];
  };
  for (let [node, defined] = [0, 0]; records.hasMore; ) {
    const head = records.number();
    const body = new Cursor(records.string());
    const kind = head % 8;
    node += head >> 3;
    if (kind === 5) {
      Object.assign(constantAt(defined++), { tag: body.number(), words: body.number(), type: `${body.string()}` });
    } else if (kind < 5) {
      const block = head >> 3 ? nodes[node] : constantAt(defined - 1);
      if (kind === 0) readFields(body, block, constantAt);
      else
        Object.assign(block, { kind: DATA_KINDS[kind], length: body.number(), data: body.bytes.subarray(body.offset) });
    }
  }
}

/**
 * The nodes of the snapshot that ended last. A node or a constant is { tag, words, type, fields, isStatic? }, and if it
 * has data also { kind, length, data }. A field is one of those, a BigInt, or undefined.
 */
export function blocksOf(path) {
  const chunks = chunksOf(path);
  const { snapshot } = chunks.findLast(({ type }) => type === END);
  const records = (type) => {
    const own = chunks.filter((chunk) => chunk.type === type && chunk.snapshot === snapshot);
    return new Cursor(Buffer.concat(own.map(({ payload }) => payload)));
  };
  const nodes = readGraph(records(GRAPH));
  readContents(records(CONTENTS), nodes);
  return nodes.slice(1);
}
