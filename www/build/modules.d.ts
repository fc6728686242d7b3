// What the build makes of the imports that are not TypeScript.

/** The bundled www/src/engine/worker.ts, as the text of a classic script. */
declare module "inline:worker" {
  const source: string;
  export default source;
}

/** The gzipped WebAssembly module. Only the npm package imports it; the page has it in a tag. */
declare module "inline:engine" {
  const gzipped: Uint8Array<ArrayBuffer>;
  export default gzipped;
}

declare module "*.svg" {
  const markup: string;
  export default markup;
}

declare module "*.css" {}
