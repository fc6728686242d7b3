// Takes the README's picture: the moment at which a worker that woke up too late is refused.

import { chromium } from "playwright-core";
import { launchOptions } from "./chromium.mjs";
import { PAGE } from "./visit.mjs";

const PICTURE = "docs/screenshot.png";

const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({
    viewport: { width: 1366, height: 768 },
    deviceScaleFactor: 1.5,
    colorScheme: "light",
    reducedMotion: "reduce",
  });
  await page.goto(`${PAGE}#lesson=fenced_out`);
  await page.getByRole("button", { name: "A reports back first" }).click();
  await page.locator(".narration").getByText("stale").waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: PICTURE, animations: "disabled" });
  console.log(PICTURE);
} finally {
  await browser.close();
}
