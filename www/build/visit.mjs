// Helpers for the tests, the benchmark and the animation, which all open the built page.

export const PAGE = new URL("../../dist/spillgate.html", import.meta.url);
export const MANUAL = new URL("manual.html", PAGE);

/**
 * Lists each activity in the Course dialog once: the main path in its order, and then the rest.
 * @param {import("playwright-core").Page} page
 * @returns {Promise<{ title: string, link: string }[]>}
 */
export async function listStops(page) {
  await page.getByRole("button", { name: "Course" }).click();
  const map = page.getByRole("dialog", { name: "Course" });
  const stops = await map.evaluate(async (dialog) => {
    const found = new Map();
    for (const tab of dialog.querySelectorAll(".course-map fieldset button")) {
      tab.dispatchEvent(new MouseEvent("click", { bubbles: true }));
      // Preact renders in a microtask.
      await Promise.resolve();
      for (const anchor of dialog.querySelectorAll(".activity-link")) {
        // The title is the link's own text, between its tick and its label.
        const title = [...anchor.childNodes].find((node) => node instanceof Text)?.data ?? "";
        const link = anchor.getAttribute("href") ?? "";
        found.set(link, { title, link });
      }
    }
    return [...found.values()];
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
