// Light or dark: the system's choice until the learner makes one.

const KEY = "spillgate:theme";
const { style } = document.documentElement;

export function restoreTheme(): void {
  try {
    const chosen = localStorage.getItem(KEY);
    if (chosen === "light" || chosen === "dark") style.colorScheme = chosen;
  } catch {
    // The notebook tells the learner when storage is denied.
  }
}

export function switchTheme(): void {
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  try {
    localStorage.setItem(KEY, style.colorScheme);
  } catch {
    // The choice lasts as long as the tab.
  }
}
