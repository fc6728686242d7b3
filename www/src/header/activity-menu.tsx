import type { Stop } from "../course/activities.ts";
import { StopLink } from "../course/navigation.tsx";
import { Dialog } from "../ui/dialog.tsx";
import "./activity-menu.css";

interface Props {
  title: string;
  lead: string;
  stops: Stop[];
  here: Stop | undefined;
  onClose(): void;
}

/** The stops of one kind, by chapter. */
export function Menu({ title, lead, stops, here, onClose }: Props) {
  const chapters = [...new Set(stops.map(({ chapter }) => chapter))];
  return (
    <Dialog title={title} onClose={onClose}>
      <p class="quiet">{lead}</p>
      <div class="chapters">
        {chapters.map((chapter) => (
          <section key={chapter.name}>
            {chapters.length > 1 && <h3 class="label">{chapter.title}</h3>}
            {stops
              .filter((stop) => stop.chapter === chapter)
              .map((stop) => (
                <StopLink key={stop.id} {...{ stop, here }} />
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
