/** A value of a chart or a total, in its unit. */
export function amount(value: number | null | undefined, scale: number): string {
  return value == null ? "none" : (value / scale).toLocaleString("en");
}
