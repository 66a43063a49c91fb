/* A flame graph or an icicle of a weighted tree. The selected and the zoomed node belong to the caller, which keeps
 * them in the URL. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { FlameCanvas, type FlameOptions } from "./FlameCanvas";
import { type Box, FULL_WIDTH, layOut, type TreeNode } from "./layout";
import { useGlide } from "./motion";

interface FlameGraphProps<Node> extends FlameOptions<Node> {
  nodes: readonly Node[];
  zoomed: number | undefined;
  /** Without a node: all the way out. */
  onZoom(node: Node | undefined): void;
  selected: number | undefined;
  onSelect(node: Node): void;
  tooltip(node: Node): ComponentChildren;
}

export function FlameGraph<Node extends TreeNode>(props: FlameGraphProps<Node>) {
  const layout = useMemo(() => layOut(props.nodes, props.zoomed), [props.nodes, props.zoomed]);
  const [shown, onShow] = useGlide(layout);
  function zoomTo(box: Box<Node> | undefined) {
    onShow(FULL_WIDTH);
    props.onZoom(box?.parent && box.node);
  }
  return (
    <FlameCanvas
      {...props}
      layout={layout}
      whole={FULL_WIDTH}
      shown={shown}
      onShow={onShow}
      onZoom={zoomTo}
      selected={layout.byId.get(props.selected ?? -1)}
      onSelect={({ node }) => props.onSelect(node)}
      tooltip={({ node }) => props.tooltip(node)}
    />
  );
}
