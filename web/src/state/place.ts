/* Where the user is. All of it lives in the URL's fragment, as `#tab?name=value`, so that back, forward, reload and
 * sharing a link work, also in a page opened from disk. */

export type Settings = Readonly<Record<string, string>>;

export interface Place {
  readonly tab: string;
  readonly settings: Settings;
}

/** An undefined or empty value removes the setting. */
export type Changes = Readonly<Record<string, string | number | undefined>>;

export function parsePlace(fragment: string): Place {
  const text = fragment.replace(/^#/, "");
  const split = text.includes("?") ? text.indexOf("?") : text.length;
  return { tab: text.slice(0, split), settings: Object.fromEntries(new URLSearchParams(text.slice(split + 1))) };
}

export function formatPlace({ tab, settings }: Place): string {
  const query = new URLSearchParams(settings);
  query.sort();
  const text = query.toString();
  return text ? `#${tab}?${text}` : `#${tab}`;
}

export function withChanges(place: Place, changes: Changes): Place {
  const entries = Object.entries({ ...place.settings, ...changes })
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([name, value]) => [name, String(value)]);
  return { tab: place.tab, settings: Object.fromEntries(entries) };
}

export function pick(settings: Settings, names: readonly string[]): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name)));
}

/** Changes that remove each of the settings. */
export function without(names: readonly string[]): Changes {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/** The setting if it is one of the options, and otherwise the first option: a URL may have been edited by hand. */
export function oneOf<Options extends readonly [{ id: string }, ...{ id: string }[]]>(
  value: string | undefined,
  options: Options,
): Options[number] {
  return options.find((option) => option.id === value) ?? options[0];
}

/** The setting as a count or an id. */
export function wholeNumber(value: string | undefined): number | undefined {
  return /^\d{1,15}$/.test(value ?? "") ? Number(value) : undefined;
}

/** For a query, which leaves out what is at its default: the first option. */
export function unlessFirst<Option extends { readonly id: string }>(
  option: Option,
  options: readonly Option[],
): Option["id"] | undefined {
  return option === options[0] ? undefined : option.id;
}
