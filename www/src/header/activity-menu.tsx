import type { Activity } from "../course/activities.ts";
import { ActivityLink } from "../course/navigation.tsx";
import { Dialog } from "../ui/dialog.tsx";
import "./activity-menu.css";

interface Props {
  title: string;
  lead: string;
  listed: Activity[];
  current: Activity | undefined;
  onClose(): void;
}

/** A dialog that lists the activities of one kind, grouped by chapter. */
export function ActivityMenu({ title, lead, listed, current, onClose }: Props) {
  const chapters = [...new Set(listed.map(({ chapter }) => chapter))];
  return (
    <Dialog title={title} onClose={onClose}>
      <p class="quiet">{lead}</p>
      <div class="chapters">
        {chapters.map((chapter) => (
          <section key={chapter.name}>
            {chapters.length > 1 && <h3 class="label">{chapter.title}</h3>}
            {listed
              .filter((activity) => activity.chapter === chapter)
              .map((activity) => (
                <ActivityLink key={activity.id} {...{ activity, current }} />
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
