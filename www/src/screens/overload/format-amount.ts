/** Formats a value of a chart or a total, divided by the scale of its unit. */
export function formatAmount(value: number | null | undefined, scale: number): string {
  return value == null ? "none" : (value / scale).toLocaleString("en");
}
