/* A request as text, and its answer in an exported page. */
import type { Answer, Exported } from "./types";

type Value = string | number | readonly string[] | undefined;

/** `ROUTE?QUERY`, the same for equal requests. */
export function spellRequest(route: string, query: object): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query) as [string, Value][]) {
    for (const item of [value ?? []].flat()) if (item !== "") parameters.append(name, String(item));
  }
  return joinRequest(route, parameters);
}

function joinRequest(route: string, parameters: URLSearchParams): string {
  parameters.sort();
  const text = parameters.toString();
  return text ? `${route}?${text}` : route;
}

/** Finds the answer that an exported page has for a request, which may be one with less detail. */
export function answersOf({ answers, ignored }: Exported): (request: string) => Answer | undefined {
  function essence(request: string): string {
    const [route = "", ...query] = request.split("?");
    const words = ignored[route]?.split(" ") ?? [];
    const kept = [...new URLSearchParams(query.join("?"))].filter(
      ([name, value]) => !words.includes(name) && !words.includes(`${name}=${value}`),
    );
    return joinRequest(route, new URLSearchParams(kept));
  }
  const index = new Map(Object.entries(answers).map(([request, answer]) => [essence(request), answer]));
  return (request) => index.get(essence(request));
}
