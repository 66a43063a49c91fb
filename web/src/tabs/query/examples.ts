/** Starting points. docs/sql.md has longer ones. */
export const EXAMPLES = [
  {
    id: "fans",
    label: "Where memory fans out",
    sql: `SELECT id, retained_bytes, type, path(id) AS path FROM blocks b
WHERE retained_bytes > 10000 AND NOT EXISTS
  (SELECT 1 FROM nodes WHERE dominator = b.id AND retained_bytes > b.retained_bytes / 2)
ORDER BY retained_bytes DESC LIMIT 50`,
  },
  {
    id: "types",
    label: "Types in each owner",
    sql: "SELECT owner, type, count(*) AS blocks, sum(bytes) AS bytes\nFROM blocks\nGROUP BY owner, type\nORDER BY bytes DESC LIMIT 50",
  },
  {
    id: "strings",
    label: "The longest strings",
    sql: "SELECT id, bytes, value, path(id) AS path\nFROM blocks\nWHERE type = 'string'\nORDER BY bytes DESC LIMIT 50",
  },
  {
    id: "pointers",
    label: "Blocks with the most pointers to them",
    sql: "SELECT target, count(*) AS pointers\nFROM edges\nGROUP BY target\nORDER BY pointers DESC LIMIT 50",
  },
  {
    id: "roots",
    label: "The largest roots",
    sql: "SELECT *\nFROM roots\nORDER BY retained_bytes DESC LIMIT 50",
  },
  {
    id: "sites",
    label: "Allocation sites",
    sql: "SELECT site, sum(samples) AS samples, round(sum(estimated_bytes)) AS bytes\nFROM samples\nGROUP BY site\nORDER BY bytes DESC LIMIT 50",
  },
] as const;
