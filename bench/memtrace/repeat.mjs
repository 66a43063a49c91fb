// Makes a long trace in format 2 out of a short one.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const AT = { bits: 4, firstTime: 8, lastTime: 16, checkBucket: 38, firstId: 50, endId: 58, events: 66 };
const TIME_BITS = 25;
const NO_CHECK = 0xffff;
const LOCATION = 1;

function packetsOf(trace) {
  const packets = [];
  for (let offset = 0; offset < trace.length; offset += packets.at(-1).length) {
    packets.push(trace.subarray(offset, offset + trace.readUInt32LE(offset + AT.bits) / 8));
  }
  return packets;
}

const hasEvents = (packet) => packet.length > AT.events && packet.readUInt32LE(AT.events) >>> TIME_BITS !== LOCATION;

function add(packet, offset, amount) {
  packet.writeBigUInt64LE(packet.readBigUInt64LE(offset) + amount, offset);
}

/** Writes the trace with its events `times` over. What is live at the end of each round stays live. */
export function repeatTrace(source, times, target) {
  const trace = readFileSync(source);
  writeFileSync(target, trace);
  const [info, ...rest] = packetsOf(trace);
  const packets = rest.filter(hasEvents);
  const ids = packets.at(-1).readBigUInt64LE(AT.endId);

  // An event holds the low bits of its time, so a round lasts a whole number of their periods.
  const period = 1n << BigInt(TIME_BITS);
  const duration = packets.at(-1).readBigUInt64LE(AT.lastTime) - info.readBigUInt64LE(AT.firstTime);
  const roundTime = (duration / period + 1n) * period;

  for (let round = 1; round < times; round++) {
    for (const packet of packets) {
      add(packet, AT.firstTime, roundTime);
      add(packet, AT.lastTime, roundTime);
      add(packet, AT.firstId, ids);
      add(packet, AT.endId, ids);
      packet.writeUInt16LE(NO_CHECK, AT.checkBucket);
    }
    appendFileSync(target, Buffer.concat(packets));
  }
}
