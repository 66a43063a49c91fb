import { useEffect, useRef } from "preact/hooks";

/** By `KeyboardEvent.key`; a named key may have "Shift+" in front. */
export type KeyActions = Readonly<Record<string, (() => void) | undefined>>;

export function handleKey(event: KeyboardEvent, actions: KeyActions): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  const action = actions[event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function isTyping(target: EventTarget | null): boolean {
  if (target instanceof HTMLSelectElement || target instanceof HTMLTextAreaElement) return true;
  return target instanceof HTMLInputElement && target.type !== "checkbox";
}

/** Keys that work anywhere on the page, except in a text field, while the component is shown. */
export function usePageKeys(actions: KeyActions): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (!isTyping(event.target)) handleKey(event, latest.current);
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
