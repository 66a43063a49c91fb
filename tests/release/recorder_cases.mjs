// The ways to make a recording that both builds try. PROGRAM, PID and CORE stand for the program and its remains.
export const RUNS = [
  "run -o out.holdfast -- PROGRAM",
  "run --output out.holdfast --quiet --rate 1 --snapshot exit -- PROGRAM",
  "run -o out.holdfast -q --rate 0 --snapshot main.ml:7 --snapshot every=1000s -- PROGRAM",
  "run -o out.holdfast --cpu --timeline --snapshot none --color always -- PROGRAM",
  "run -o out.holdfast --max-size 10MB --no-collect --snapshot exit --build-dir sources -- PROGRAM",
  "run -o out.holdfast --rate much -- PROGRAM",
  "run -o out.holdfast -- missing.exe",
];

export const SNAPSHOTS = [
  "snapshot --pid PID --output out.holdfast --wait 60s --color always",
  "snapshot -p PID -o out.holdfast --quiet",
  "snapshot --core CORE --exe PROGRAM -o out.holdfast -q",
];

export const NAMES = ["names out.holdfast", "names out.holdfast --build-dir sources"];

/** For a program that links the library, beside HOLDFAST=out.holdfast. */
export const VARIABLES = [
  {},
  { HOLDFAST_RATE: "0.01", HOLDFAST_SNAPSHOT: "exit" },
  { HOLDFAST_RATE: "0", HOLDFAST_SNAPSHOT: "none", HOLDFAST_TIMELINE: "1" },
  { HOLDFAST_SNAPSHOT: "exit", HOLDFAST_NO_COLLECT: "1", HOLDFAST_MAX_SIZE: "10MB" },
  { HOLDFAST_RATE: "much" },
];
