// Node writes to a full pipe later, so a line can be printed and yet not have left the process.

export function hasUnsentPrints(): boolean {
  return process.stdout.writableLength + process.stderr.writableLength > 0;
}

export async function flushPrints(): Promise<void> {
  for (const stream of [process.stdout, process.stderr])
    if (stream.writableLength > 0) await new Promise((resolve) => stream.write("", resolve));
}
