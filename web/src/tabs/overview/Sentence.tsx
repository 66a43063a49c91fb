export type Step = readonly [label: string, link: string];

/** With its amounts in bold. */
export function Sentence({ text, step }: { text: string; step?: Step | undefined }) {
  const pieces = text.split(/(?<![±.\d])(\d[\d.]* (?:[kMGT]?B\b|m?s(?= of CPU)))/);
  return (
    <p>
      {pieces.map((piece, index) => (index % 2 === 1 ? <b key={index}>{piece}</b> : piece))}{" "}
      {step && <a href={step[1]}>{step[0]} →</a>}
    </p>
  );
}
