import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { handleKey, usePageKeys } from "./keys";

export interface Option {
  readonly id: string;
  readonly label: string;
  readonly hint?: string;
}

interface ChoiceProps {
  label: string;
  options: readonly Option[];
  value: string | undefined;
  onChange(id: string): void;
}

/** A few options side by side. */
export function Segments({ label, options, value, onChange }: ChoiceProps) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(({ id, label, hint }) => (
        <button key={id} type="button" title={hint} aria-pressed={id === value} onClick={() => onChange(id)}>
          {label}
        </button>
      ))}
    </fieldset>
  );
}

/** Any number of options, in a list that drops down. */
export function Menu({ label, options, value, onChange }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map((option) => (
        <option key={option.id} value={option.id}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

const TYPING_PAUSE_MS = 120;

/** Reports its text at each pause in the typing. The key "/" leads to it. */
export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef(0);
  const [draft, setDraft] = useState<string>();
  usePageKeys({ "/": () => input.current?.focus() });
  useEffect(() => () => clearTimeout(timer.current), []);

  function commit(text: string) {
    clearTimeout(timer.current);
    setDraft(undefined);
    onChange(text);
  }
  function type(text: string) {
    setDraft(text);
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => commit(text), TYPING_PAUSE_MS);
  }
  function leave() {
    commit("");
    input.current?.blur();
  }
  return (
    <input
      type="search"
      ref={input}
      aria-label={label}
      placeholder={`${label}  ( / )`}
      spellcheck={false}
      value={draft ?? value}
      onInput={(event) => type(event.currentTarget.value)}
      onKeyDown={(event) => handleKey(event, { Escape: leave })}
    />
  );
}

/** A setting in force, with a button that removes it. */
export function Chip({ children, onRemove }: { children: string; onRemove(): void }) {
  return (
    <span class="chip">
      <span title={children}>{children}</span>
      <button type="button" aria-label={`Remove: ${children}`} onClick={onRemove}>
        ×
      </button>
    </span>
  );
}

export function Toolbar({ children }: { children: ComponentChildren }) {
  return <div class="toolbar">{children}</div>;
}

interface TextFieldProps {
  label: string;
  example: string;
  value: string;
  onChange(text: string): void;
}

/** Reports its text on Enter, or when the user leaves it. */
export function TextField({ label, example, value, onChange }: TextFieldProps) {
  const [draft, setDraft] = useState<string>();
  function commit() {
    setDraft(undefined);
    if (draft !== undefined) onChange(draft.trim());
  }
  return (
    <input
      type="text"
      aria-label={label}
      placeholder={example}
      spellcheck={false}
      value={draft ?? value}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onKeyDown={(event) => handleKey(event, { Enter: commit })}
      onBlur={commit}
    />
  );
}

export function Check({ label, checked, onToggle }: { label: string; checked: boolean; onToggle(): void }) {
  return (
    <label>
      <input type="checkbox" checked={checked} onChange={onToggle} />
      {label}
    </label>
  );
}
