// Gzips standard input with Zopfli, which makes the engine 4% smaller than zlib's best does.

import { buffer } from "node:stream/consumers";
import { gzipAsync } from "@gfx/zopfli";

process.stdout.write(await gzipAsync(await buffer(process.stdin), { numiterations: 5 }));
