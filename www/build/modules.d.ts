// What page.mjs makes of the imports that are not TypeScript.

/** The bundled www/src/engine/worker.ts, as the text of a classic script. */
declare module "inline:worker" {
  const source: string;
  export default source;
}

declare module "*.svg" {
  const markup: string;
  export default markup;
}

declare module "*.css" {}
