/* Hot paths: the longest chains of calls that each account for a given share of the samples.
 *
 * In the bottom-up tree, a node stands for the stacks that end in its chain. Going from the leaves, a node becomes a
 * path if what no longer path has claimed of it reaches the share. So no sample is in two paths. */
import type { TreeNode } from "../../flame/layout";

export interface HotPath<Node> {
  readonly id: number;
  /** The innermost function first. */
  readonly calls: readonly Node[];
  readonly weight: number;
  /** Whether the chain has many callers, of which none is heavy enough to be a part of it. */
  readonly scatters: boolean;
}

function chainTo<Node extends TreeNode>(nodes: readonly Node[], last: Node): Node[] {
  const calls: Node[] = [];
  for (let call: Node | undefined = last; call && call.parent >= 0; call = nodes[call.parent]) calls.push(call);
  return calls.reverse();
}

/** Heaviest first. */
export function hotPaths<Node extends TreeNode & { self: number }>(
  nodes: readonly Node[],
  leastShare: number,
): HotPath<Node>[] {
  const least = Math.max(1, leastShare * (nodes[0]?.total ?? 0));
  const claimed = nodes.map(() => 0);
  const paths: HotPath<Node>[] = [];
  for (const [index, node] of [...nodes.entries()].slice(1).reverse()) {
    const weight = node.total - (claimed[index] ?? 0);
    if (weight >= least) paths.push({ id: node.id, calls: chainTo(nodes, node), weight, scatters: weight > node.self });
    claimed[node.parent] = (claimed[node.parent] ?? 0) + node.total - (weight >= least ? 0 : weight);
  }
  return paths.sort((left, right) => right.weight - left.weight);
}
