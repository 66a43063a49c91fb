/* Figures as the commands print them: decimal units and three significant digits. */

type Units = readonly (readonly [name: string, size: number])[];

const SIZE_UNITS: Units = [
  ["B", 1],
  ["kB", 1e3],
  ["MB", 1e6],
  ["GB", 1e9],
  ["TB", 1e12],
];

/** In microseconds. */
const TIME_UNITS: Units = [
  ["ns", 1e-3],
  ["µs", 1],
  ["ms", 1e3],
  ["s", 1e6],
];

function threeDigits(value: number): string {
  if (value >= 99.95) return value.toFixed(0);
  return value.toFixed(value >= 9.995 ? 1 : 2);
}

function withUnit(value: number, units: Units): string {
  const index = units.findIndex(([, size], at) => value / size < 999.5 || at === units.length - 1);
  const [name, size] = units[index] ?? ["", 1];
  return `${index === 0 ? (value / size).toFixed(0) : threeDigits(value / size)} ${name}`;
}

export function formatBytes(bytes: number): string {
  return withUnit(bytes, SIZE_UNITS);
}

export function formatDuration(microseconds: number): string {
  return microseconds === 0 ? "0 s" : withUnit(microseconds, TIME_UNITS);
}

/** For an axis, where "1 MB" reads better than "1.00 MB". */
export function withoutTrailingZeros(figure: string): string {
  return figure.replace(/\.0+ /, " ").replace(/(\.\d*[1-9])0+ /, "$1 ");
}

export function formatChange(change: number, format: (value: number) => string = formatBytes): string {
  if (change === 0) return format(0);
  return `${change > 0 ? "+" : "−"}${format(Math.abs(change))}`;
}

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString("en-US");
}

export function formatCounted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function share(part: number, whole: number): number {
  return whole > 0 ? part / whole : 0;
}

export function formatShare(part: number, whole: number): string {
  return `${(100 * share(part, whole)).toFixed(1)}%`.replace("-", "−");
}

/** Each part's share of their sum, rounded up or down so that the shares add up to 100% as printed. */
export function formatShares(parts: readonly number[]): string[] {
  const whole = parts.reduce((sum, part) => sum + part, 0);
  const exact = parts.map((part) => 1000 * share(part, whole));
  const missing = whole > 0 ? 1000 - exact.reduce((sum, tenths) => sum + Math.floor(tenths), 0) : 0;
  const byLoss = exact
    .map((tenths, index) => ({ index, loss: tenths % 1 }))
    .sort((left, right) => right.loss - left.loss);
  const raised = new Set(byLoss.slice(0, missing).map(({ index }) => index));
  return exact.map((tenths, index) => formatShare(Math.floor(tenths) + Number(raised.has(index)), 1000));
}

/** A time with as many digits as tell apart two times that are `step` apart, in the unit that suits `largest`. */
export function formatInstant(microseconds: number, step: number, largest = microseconds): string {
  const [name, size] = TIME_UNITS.findLast(([, unit]) => unit <= largest) ?? ["s", 1e6];
  const digits = Math.ceil(-Math.log10(step / size) - 1e-9);
  return `${(microseconds / size).toFixed(Math.min(9, Math.max(0, digits)))} ${name}`;
}

/** A time as the commands take it, such as "1.5s", to the nanosecond. */
export function spellTime(microseconds: number): string {
  const [name, size, digits] = microseconds >= 1e6 ? (["s", 1e6, 9] as const) : (["ms", 1e3, 6] as const);
  return `${(microseconds / size).toFixed(digits).replace(/\.?0+$/, "")}${name}`;
}

const SPELT_UNITS = new Map(Object.entries({ ns: 1e-3, us: 1, ms: 1e3, s: 1e6, m: 6e7, h: 3.6e9 }));

/** Microseconds, from a time as the commands take it. */
export function parseTime(text: string | undefined): number | undefined {
  if (text === "0") return 0;
  const [, digits, unit] = /^(\d+\.?\d*|\.\d+)([a-z]+)$/.exec(text ?? "") ?? [];
  const size = SPELT_UNITS.get(unit ?? "");
  return size === undefined ? undefined : Math.round(Number(digits) * size * 1e3) / 1e3;
}
