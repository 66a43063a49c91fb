import { activeFilters } from "../state/filters";
import { linkHere } from "../state/navigation";
import { NO_FILTERS, useFilterSettings } from "../state/query";
import { Empty } from "../ui/layout";

export function NothingSelected() {
  if (activeFilters(useFilterSettings()).length === 0) {
    return <Empty title="No samples here">Choose another moment, or record with a higher --rate.</Empty>;
  }
  return (
    <Empty title="No samples pass the filters">
      <a href={linkHere(NO_FILTERS)}>Remove the filters</a>
    </Empty>
  );
}
