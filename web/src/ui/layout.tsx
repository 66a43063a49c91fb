import type { ComponentChildren } from "preact";
import { sourceSpelling } from "../format/names";

interface PanelProps {
  title: string;
  /** One line that tells a newcomer how to read the panel. */
  hint?: ComponentChildren;
  tools?: ComponentChildren;
  /** Takes the height that is left in the window, and scrolls inside. */
  fills?: boolean;
  children: ComponentChildren;
}

export function Panel({ title, hint, tools, fills, children }: PanelProps) {
  return (
    <section class={fills ? "panel fills" : "panel"} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p class="hint">{hint}</p>
        {tools && <div class="toolbar">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

/** Stands where there is nothing to show: says why, and what to do about it. */
export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty" role="status">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Names with their values; those without a value are left out. */
export function Facts({ items }: { items: readonly (readonly [string, ComponentChildren])[] }) {
  return (
    <dl class="facts">
      {items
        .filter(([, value]) => value !== undefined && value !== "" && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** `colour` is a property of theme.css. */
export function Swatch({ colour, shape = "area" }: { colour: string; shape?: "area" | "solid" | "dashed" }) {
  return <span class={`swatch ${shape}`} style={{ color: `var(${colour})` }} />;
}

/** A name from the program, with its position in the source. */
/** Where room is short, the library's prefix gives way first, and the line's number last. */
export function CodeName({ name, position }: { name: string; position?: string | undefined }) {
  const [, library, rest] = /^(\w+__(?=[A-Z]))?(.*)$/s.exec(sourceSpelling(name)) ?? [];
  return (
    <span class="code-name parts" title={sourceSpelling(position ? `${name}  ${position}` : name)}>
      <span class="code">
        {library && <span class="library">{library}</span>}
        <span>{rest}</span>
      </span>
      {position && (
        <span class="position">
          <bdi> {sourceSpelling(position)}</bdi>
        </span>
      )}
    </span>
  );
}
