// Gzips standard input with Zopfli, which makes the engine 4% smaller than zlib's best does.

import { buffer } from "node:stream/consumers";
import { gzipAsync } from "@gfx/zopfli";

const options = { numiterations: 5, blocksplittingmax: 0 };
process.stdout.write(await gzipAsync(await buffer(process.stdin), options));
