import { useState } from "preact/hooks";
import type { Catalogue, Lesson } from "#engine";
import type { Engine } from "../engine/client.ts";
import { Icon } from "../parts/icon.tsx";
import "./header.css";
import { LessonMenu } from "./lesson-menu.tsx";
import { RunAll } from "./run-all.tsx";

function switchTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

export function Header(props: { engine: Engine; catalogue: Catalogue; current: Lesson }) {
  const { lessons } = props.catalogue;
  const [menuOpen, setMenuOpen] = useState(false);
  return (
    <header class="header">
      <span class="brand">
        <Icon name="logo" />
        <span>Spillgate</span>
      </span>
      <nav aria-label="Playground">
        <button
          type="button"
          class="button"
          aria-haspopup="dialog"
          onClick={() => setMenuOpen(true)}
        >
          <Icon name="list" />
          Lessons
        </button>
      </nav>
      <span class="tagline clip">
        A real SQLite queue, running in this page. Step through it and crash it.
      </span>
      <RunAll engine={props.engine} lessons={lessons} />
      <button
        type="button"
        class="button"
        aria-label="Switch between light and dark"
        onClick={switchTheme}
      >
        <Icon name="theme" />
      </button>
      {menuOpen && (
        <LessonMenu lessons={lessons} current={props.current} onClose={() => setMenuOpen(false)} />
      )}
    </header>
  );
}
