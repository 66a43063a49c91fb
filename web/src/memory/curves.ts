/* The server's live memory as curves for a chart. */
import type { Info, Memory } from "../api/types";
import { liveMemoryOf, nameOfSampledPeak } from "../state/moments";
import { seriesProperty } from "../theme/colours";
import type { Marker } from "../time/draw";
import type { Curves, Series } from "../time/series";

export const REST_COLOUR = "--series-rest";

export function curvesBySite(memory: Memory, withProcess: boolean): Curves {
  const areas: Series[] = memory.sites.map(({ name, live }, index) => ({
    name,
    colour: seriesProperty(index),
    values: live,
  }));
  if (memory.rest.some((bytes) => bytes > 0))
    areas.push({ name: "all others", colour: REST_COLOUR, values: memory.rest });
  const lines: Series[] = [];
  if (withProcess && memory.resident) lines.push({ name: "process (RSS)", colour: "--text", values: memory.resident });
  if (withProcess && memory.heap)
    lines.push({ name: "heap size", colour: "--muted", values: memory.heap, dashed: true });
  return { times: memory.times_us, areas, lines };
}

export function curvesBySelection({ times_us, live, filtered }: Memory): Curves {
  const counted = { name: "counted below", colour: seriesProperty(0), values: filtered ?? live };
  const others = live.map((bytes, index) => bytes - (counted.values[index] ?? 0));
  const areas = filtered ? [counted, { name: "not counted", colour: REST_COLOUR, values: others }] : [counted];
  return { times: times_us, areas, lines: [] };
}

/** Each marker's id is its moment. The first have the first choice of room for a label. */
export function markersOf(info: Info): Marker[] {
  const named = (shape: Marker["shape"]) => (item: Info["marks"][number]) => ({
    id: item.moment,
    label: "total_bytes" in item ? `${item.name} snapshot` : item.name,
    time: item.time_us,
    shape,
  });
  const peakTime = liveMemoryOf(info)?.peak_time_us;
  const label = nameOfSampledPeak(info);
  const peak: Marker[] = peakTime === undefined ? [] : [{ id: "peak", label, time: peakTime, shape: "dot" }];
  return [...info.snapshots.map(named("diamond")), ...peak, ...info.marks.map(named("triangle"))];
}
