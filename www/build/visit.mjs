// The built page as tests, the benchmark and the screenshot all open it.

export const PAGE = new URL("../../dist/spillgate.html", import.meta.url);

/**
 * Every lesson, as the page's own menu lists it.
 * @param {import("playwright-core").Page} page
 * @returns {Promise<{ title: string, link: string }[]>}
 */
export async function listLessons(page) {
  await page.getByRole("button", { name: "Lessons" }).click();
  const menu = page.getByRole("dialog", { name: "Lessons" });
  await menu.waitFor();
  const lessons = await menu.getByRole("link").evaluateAll((links) =>
    links.map((link) => ({
      title: link.lastChild?.textContent ?? "",
      link: link.getAttribute("href") ?? "",
    })),
  );
  await page.keyboard.press("Escape");
  await menu.waitFor({ state: "detached" });
  return lessons;
}
