// Finds Firefox, and holds its launch options. Run as a script, it fails if Firefox is missing.

import { fileURLToPath } from "node:url";
import { locate } from "./locate.mjs";

/** Options for Playwright's `firefox.launch`. */
export const launchOptions = {
  // This channel drives a stock Firefox over WebDriver BiDi, not Playwright's patched build.
  // From 1.65 on, Playwright sends a command for colour schemes that Firefox 153 ESR refuses.
  channel: "moz-firefox",
  executablePath: process.env.FIREFOX ?? locate("firefox", "firefox-esr"),
  args: ["--offline"],
  // Playwright turns off updates, telemetry and safe browsing. These settings turn off Firefox's
  // other background requests.
  firefoxUserPrefs: {
    "app.normandy.enabled": false,
    "browser.region.network.url": "",
    "browser.region.update.enabled": false,
    "browser.topsites.contile.enabled": false,
    "dom.push.connection.enabled": false,
    "extensions.blocklist.enabled": false,
    "extensions.systemAddon.update.enabled": false,
    "network.captive-portal-service.enabled": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
  },
};

if (process.argv[1] === fileURLToPath(import.meta.url) && !launchOptions.executablePath)
  process.exit(1);
