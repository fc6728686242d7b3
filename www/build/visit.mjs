// Helpers for the tests, the benchmark and the animation, which all open the built page.

export const PAGE = new URL("../../dist/spillgate.html", import.meta.url);
export const MANUAL = new URL("manual.html", PAGE);

/**
 * Lists every activity of the course, as the page's Course dialog shows it.
 * @param {import("playwright-core").Page} page
 * @returns {Promise<{ title: string, link: string }[]>}
 */
export async function listStops(page) {
  await page.getByRole("button", { name: "Course" }).click();
  const map = page.getByRole("dialog", { name: "Course" });
  const stops = await map.evaluate(async (dialog) => {
    const found = [];
    for (const chapter of dialog.querySelectorAll("ol button")) {
      chapter.dispatchEvent(new MouseEvent("click", { bubbles: true }));
      // Preact renders in a microtask.
      await Promise.resolve();
      for (const link of dialog.querySelectorAll(".activity-link")) {
        found.push({
          title: link.lastChild?.textContent ?? "",
          link: link.getAttribute("href") ?? "",
        });
      }
    }
    return found;
  });
  await page.keyboard.press("Escape");
  await map.waitFor({ state: "detached" });
  return stops;
}

/** @param {import("playwright-core").Page} page */
export const listLessons = async (page) =>
  (await listStops(page)).filter(({ link }) => link.startsWith("#lesson="));

/** @param {import("playwright-core").Page} page */
export async function askForAllHints(page) {
  const hint = page.getByRole("button", { name: /^(Give me a|Another) hint$/ });
  while (await hint.isEnabled()) await hint.click();
}
