// Writes traces in mirage-profile's format, with exactly the events that a test or a benchmark wants.
import { closeSync, openSync, writeSync } from "node:fs";

const SIGNATURE = Buffer.from("c11ffcc105883b8d521a487bb397456ab150680c", "hex");
const HEADER_BYTES = 30;
const PACKET_BYTES = 1 << 18;
const LONGEST_EVENT = 2048;

export const KINDS = { task: 1, bind: 2, join: 6 };
export const IDLE = -1;

/** Each kind of event in the order of its opcode, with its fields: a number, a byte or a text. */
export const EVENTS = {
  create: "nnb",
  read: "nn",
  resolve: "nn",
  fail: "nnt",
  merge: "nn",
  label: "nt",
  increase: "nnt",
  run: "n",
  gc: "n",
  signal: "nn",
};

/** `write` gets a function for each kind of event, which takes the time in nanoseconds and then the fields. */
export function writeMirageTrace(path, write) {
  const file = openSync(path, "w");
  const packet = Buffer.alloc(PACKET_BYTES);
  let [length, sequence] = [HEADER_BYTES, 0];
  function flush() {
    SIGNATURE.copy(packet);
    packet.writeUInt32LE(8 * length, 20);
    packet.writeUInt16LE(sequence++, 24);
    packet.writeUInt32LE(8 * length, 26);
    writeSync(file, packet, 0, length);
    length = HEADER_BYTES;
  }
  const append = {
    n: (value) => packet.writeInt32LE(Math.floor(value / 2 ** 32), packet.writeUInt32LE(value >>> 0, length)),
    b: (value) => packet.writeUInt8(value, length),
    t: (value) => length + packet.write(`${value}\0`, length),
  };
  const writerOf =
    (fields, opcode) =>
    (time, ...values) => {
      if (length + LONGEST_EVENT > PACKET_BYTES) flush();
      length = append.n(time);
      length = append.b(opcode);
      for (let index = 0; index < fields.length; index++) length = append[fields[index]](values[index]);
    };
  write(Object.fromEntries(Object.entries(EVENTS).map(([name, fields], opcode) => [name, writerOf(fields, opcode)])));
  flush();
  closeSync(file);
  return path;
}
