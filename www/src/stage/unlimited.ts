/** The largest number that the queue takes stands for a limit or a lease without end. */
export function isUnlimited(bound: number): boolean {
  return bound === Number.MAX_SAFE_INTEGER;
}
