// Finds Chrome or Chromium, and holds the options that tests start it with.
//
//   node chromium.mjs path          prints the browser's path, or nothing if there is no browser
//   node chromium.mjs capabilities  prints the capabilities that `wasm-pack test` reads

import { fileURLToPath } from "node:url";
import { locate } from "./locate.mjs";

// Chrome comes first, because Ubuntu's Chromium is a snap that cannot read the tests' temporary files.
const NAMES = [
  "google-chrome",
  "google-chrome-stable",
  "Google Chrome",
  "chromium",
  "chromium-browser",
];

/** Options for Playwright's `chromium.launch`. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? locate(...NAMES),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    // Chromium refuses to run its sandbox as root. Everyone else keeps it.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { executablePath: binary, args } = launchOptions;
  // The Rust tests keep the page busy, on a slow machine for longer than the default 30 seconds.
  const timeouts = { script: 300_000 };
  const capabilities = JSON.stringify({ "goog:chromeOptions": { binary, args }, timeouts });
  console.log(process.argv[2] === "path" ? (binary ?? "") : capabilities);
}
