// The light or dark theme follows the system's setting until the learner chooses one.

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
    // Without storage, the chosen theme lasts until the tab closes.
  }
}
