import type { Lesson } from "#engine";
import { Dialog } from "../parts/dialog.tsx";
import { href } from "../route.ts";
import "./lesson-menu.css";

export function LessonMenu(props: {
  lessons: Lesson[];
  current: Lesson | undefined;
  onClose(): void;
}) {
  const { lessons, current } = props;
  const chapters = [...new Set(lessons.map(({ chapter }) => chapter))];
  return (
    <Dialog title="Lessons" onClose={props.onClose}>
      <div class="chapters">
        {chapters.map((chapter) => (
          <section key={chapter}>
            <h3 class="label">{chapter}</h3>
            {lessons
              .filter((lesson) => lesson.chapter === chapter)
              .map((lesson) => (
                <a
                  key={lesson.name}
                  href={href({ lesson: lesson.name })}
                  aria-current={lesson === current && "page"}
                >
                  <span class="quiet">{lessons.indexOf(lesson) + 1}</span>
                  {lesson.title}
                </a>
              ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
