import { Dialog } from "../parts/dialog.tsx";
import "./menu.css";

export interface Entry {
  title: string;
  chapter: string;
  href: string;
  current: boolean;
}

/** Numbered links, by chapter. */
export function Menu(props: { title: string; lead?: string; entries: Entry[]; onClose(): void }) {
  const { entries } = props;
  const chapters = [...new Set(entries.map(({ chapter }) => chapter))];
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      {props.lead && <p class="quiet">{props.lead}</p>}
      <div class="chapters">
        {chapters.map((chapter) => (
          <section key={chapter}>
            <h3 class="label">{chapter}</h3>
            {entries
              .filter((entry) => entry.chapter === chapter)
              .map((entry) => (
                <a key={entry.href} href={entry.href} aria-current={entry.current && "page"}>
                  <span class="quiet">{entries.indexOf(entry) + 1}</span>
                  {entry.title}
                </a>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
