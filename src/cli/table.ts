/** Lines up rows of cells. The first `leftColumns` are set to the left, and the rest, which hold figures, to the right. */
export function formatTable(rows: readonly (readonly string[])[], leftColumns = 1): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, i: number): string =>
    i < leftColumns ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  return rows.map((row) => row.map(pad).join("  ")).join("\n");
}

export const formatMs = (time: number): string => `${time.toFixed(time < 0.1 ? 3 : time < 10 ? 2 : 1)} ms`;
