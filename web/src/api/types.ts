/**
 * The server's JSON API. `make` generates each route's parameters and answer from src/query/questions.
 *
 * The page is at /TOKEN/ and asks for `api/ROUTE?QUERY` with GET, or with POST to change something. A failure has a status of 400 or above.
 */
import type { Answer, HeapDiff, Routes, SampledDiff } from "../../../build/linux/generated/api";

export type * from "../../../build/linux/generated/api";

export type Query<Route extends keyof Routes> = Routes[Route][0];

/** The page never asks for a sum of files. */
export type AnswerOf<Route extends keyof Routes> = Exclude<Routes[Route][1], { files: number }>;

/* What several routes have in common, about one file. */
type OfOneFile<Fields> = Omit<Fields, "file"> & { file?: number };
export type SampleQuery = OfOneFile<Query<"total">>;
export type AllocationQuery = Omit<SampleQuery, "cpu">;
export type Filters = Omit<AllocationQuery, "file" | "at">;
export type DiffQuery = Omit<Query<"diff">, "by" | "limit">;
export type SnapshotQuery = Pick<Query<"heap/children">, "file" | "at" | "process">;

/** A row of either kind of comparison, which has only its own kind's keys. */
export type DiffRow = { name: string } & Partial<SampledDiff["rows"][number] & HeapDiff["rows"][number]>;
export type Diff = Omit<DiffRow, "name"> & { by: string; rows: DiffRow[]; rest: { count: number } };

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
