/* Light or dark: the system's choice until the user makes one. Colours are in theme.css. */
import { useEffect, useState } from "preact/hooks";

export interface Theme {
  readonly dark: boolean;
  readonly text: string;
  readonly muted: string;
  readonly line: string;
  readonly surface: string;
  readonly accent: string;
  readonly font: string;
  /** A colour of theme.css, such as "--series-1". */
  colour(property: string): string;
}

const STORAGE_KEY = "holdfast-theme";
const systemPrefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<(theme: Theme) => void>();
let current: Theme | undefined;

/** Browsers refuse storage to some pages. The choice then lasts until the page is closed. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function apply(dark: boolean): Theme {
  document.documentElement.setAttribute("data-theme", dark ? "dark" : "light");
  const style = getComputedStyle(document.documentElement);
  const colour = (property: string) => style.getPropertyValue(property).trim();
  const theme = {
    dark,
    text: colour("--text"),
    muted: colour("--muted"),
    line: colour("--line"),
    surface: colour("--surface"),
    accent: colour("--accent"),
    font: `12px ${colour("--font")}`,
    colour,
  };
  current = theme;
  for (const listener of listeners) listener(theme);
  return theme;
}

function applyPreference(): Theme {
  const chosen = withStorage((storage) => storage.getItem(STORAGE_KEY));
  return apply(chosen ? chosen === "dark" : systemPrefersDark.matches);
}

systemPrefersDark.addEventListener("change", applyPreference);

export function toggleTheme(): void {
  const { dark } = apply(!current?.dark);
  withStorage((storage) => storage.setItem(STORAGE_KEY, dark ? "dark" : "light"));
}

export function useTheme(): Theme {
  const [theme, setTheme] = useState(() => current ?? applyPreference());
  useEffect(() => {
    listeners.add(setTheme);
    return () => listeners.delete(setTheme);
  }, []);
  return theme;
}
