/**
 * The server's JSON API. `make` generates each route's parameters and answer from src/query/questions.
 *
 * The page is at /TOKEN/ and asks for `api/ROUTE?QUERY` with GET. A failure has a status of 400 or above.
 */
import type { Answer, Routes } from "../../../build/linux/generated/api";

export type * from "../../../build/linux/generated/api";

export type Query<Route extends keyof Routes> = Routes[Route][0];

/* What several routes have in common, about one file. */
type OfOneFile<Fields> = Omit<Fields, "file"> & { file?: number };
export type SampleQuery = OfOneFile<Query<"total">>;
export type AllocationQuery = Omit<SampleQuery, "cpu">;
export type Filters = Omit<AllocationQuery, "file" | "at">;
export type DiffQuery = Omit<Query<"diff">, "by" | "limit">;
export type SnapshotQuery = Pick<Query<"heap/children">, "file" | "at">;

export interface Failure {
  error: string;
}

/** What an exported page holds in `<script type="application/json" id="answers">`. */
export interface Exported {
  /** By `ROUTE?QUERY`. */
  answers: Record<string, Answer>;
  /** By route, the parameters that make no difference to those: words of the form NAME or NAME=VALUE. */
  ignored: Record<string, string>;
  left_out: string[];
}
