// Build settings that the page and the npm package share.

import { readFile } from "node:fs/promises";

/** @satisfies {import("esbuild").BuildOptions} */
export const bundleOptions = {
  bundle: true,
  minify: true,
  target: "es2022",
  // The engine's loader would look for its .wasm file here, but we hand it the bytes.
  define: { "import.meta.url": '""' },
};

export const packedEngine = await readFile("build/wasm/spillgate.wasm.xz");

/**
 * Makes `import value from "inline:NAME"` give `contents`.
 *
 * @param {string} name
 * @param {"text" | "binary"} loader
 * @param {string | Uint8Array} contents
 * @returns {import("esbuild").Plugin}
 */
export function inline(name, loader, contents) {
  return {
    name,
    setup(builder) {
      const filter = new RegExp(`^inline:${name}$`);
      builder.onResolve({ filter }, ({ path }) => ({ path, namespace: name }));
      builder.onLoad({ filter, namespace: name }, () => ({ contents, loader }));
    },
  };
}
