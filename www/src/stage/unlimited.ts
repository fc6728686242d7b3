/** The queue uses its largest allowed number to mean an unlimited capacity or an endless lease. */
export function isUnlimited(bound: number): boolean {
  return bound === Number.MAX_SAFE_INTEGER;
}
