import { useState } from "preact/hooks";
import { DRAFT_ID } from "../course/own-files.ts";
import { NotebookButton } from "../notebook/notebook-dialog.tsx";
import { href } from "../route.ts";
import { type SharedRun, useSession } from "../session.ts";
import { ShareAddress, ShareDialog } from "../share/share-dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { switchTheme } from "../ui/theme.ts";
import { CourseMap } from "./course-map.tsx";
import "./header.css";
import { ActivityMenu } from "./activity-menu.tsx";

const MENUS = ["Course", "Handlers", "Break it", "Overload"] as const;

/** These menus list the activities whose ids start with `prefix`. */
const LISTS = {
  Handlers: {
    prefix: "handler=",
    lead: "In each level you fix the function that does a task. A judge then tries to break it with lost replies and crashes.",
  },
  "Break it": {
    prefix: "design=",
    lead: "Each design is the real queue with one change that looks harmless. Find the order of events that breaks it.",
  },
  Overload: {
    prefix: "overload=",
    lead: "Each experiment sends thousands of tasks through the real queue, and compares two ways to handle them.",
  },
};

function menuOf(current: string | undefined): string {
  if (current === "front") return "Home";
  if (current === "scenarios") return "Scenarios";
  if (current === "design=real") return "Sandbox";
  if (current?.startsWith("handler=")) return "Handlers";
  if (current?.startsWith("design=")) return "Break it";
  return current?.startsWith("overload=") ? "Overload" : "Course";
}

export function Header({ current }: { current: string | undefined }) {
  const { activities, shareTarget } = useSession();
  const [open, setOpen] = useState<(typeof MENUS)[number]>();
  const [shared, setShared] = useState<SharedRun | string>();
  const close = () => setOpen(undefined);
  const currentMenu = menuOf(current);
  const activity = activities.find(({ id }) => id === current);
  const titleOf = (id: string) => {
    if (id === DRAFT_ID) return "Your own lesson";
    const found = activities.find((activity) => activity.id === id);
    return found?.part === "Design" ? `${found.chapter.title}: what still holds?` : found?.title;
  };
  return (
    <header class="header">
      <a class="brand" href="#home">
        <Icon name="logo" />
        <span>Spillgate</span>
      </a>
      <nav aria-label="Playground">
        <a href="#scenarios" aria-current={currentMenu === "Scenarios" && "page"}>
          <span>
            The eleven<span class="long-name"> scenarios</span>
          </span>
        </a>
        {MENUS.map((name) => (
          <button
            key={name}
            type="button"
            aria-haspopup="dialog"
            aria-current={currentMenu === name && "page"}
            onClick={() => setOpen(name)}
          >
            {name}
            <Icon name="down" />
          </button>
        ))}
        <a href={href({ design: "real" })} aria-current={currentMenu === "Sandbox" && "page"}>
          Sandbox
        </a>
      </nav>
      <NotebookButton step={activity} titleOf={titleOf} />
      <button
        type="button"
        class="button"
        aria-haspopup="dialog"
        onClick={() => setShared(shareTarget.current)}
      >
        Share
      </button>
      <button
        type="button"
        class="button"
        aria-label="Switch between light and dark"
        onClick={switchTheme}
      >
        <Icon name="theme" />
      </button>
      {open === "Course" && <CourseMap current={activity} onClose={close} />}
      {open && open !== "Course" && (
        <ActivityMenu
          title={open}
          lead={LISTS[open].lead}
          listed={activities.filter(({ id }) => id.startsWith(LISTS[open].prefix))}
          current={activity}
          onClose={close}
        />
      )}
      {typeof shared === "object" && (
        <ShareDialog {...shared} onClose={() => setShared(undefined)} />
      )}
      {typeof shared === "string" && (
        <ShareAddress fragment={shared} onClose={() => setShared(undefined)} />
      )}
    </header>
  );
}
