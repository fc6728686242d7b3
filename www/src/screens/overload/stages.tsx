// The Stage tab shows the database of each policy at one tick.

import { useEffect, useState } from "preact/hooks";
import type { LoadReport, Scene } from "#engine";
import { useSession } from "../../session.ts";
import { momentOfScene } from "../../stage/moment.ts";
import { Stage } from "../../stage/stage.tsx";

/**
 * Each scene needs a new simulation, so it is requested only when the slider has stopped moving.
 */
const MS_AFTER_DRAGGING = 60;

export function Stages({ report, tick }: { report: LoadReport; tick: number }) {
  const { engine } = useSession();
  const [scenes, setScenes] = useState<Scene[]>([]);
  useEffect(() => {
    const ask = () =>
      Promise.all(report.sides.map((_, side) => engine.ask("loadScene", side, tick))).then(
        setScenes,
        () => setScenes([]),
      );
    const timer = setTimeout(ask, MS_AFTER_DRAGGING);
    return () => clearTimeout(timer);
  }, [engine, report, tick]);
  return (
    <div class="stages">
      {scenes.map((scene, side) => (
        <section key={side} aria-label={report.sides[side]}>
          <h3 class="policy-name">{report.sides[side]}</h3>
          <Stage
            moment={momentOfScene(scene)}
            show={
              scene.stored.accounts.length > 0
                ? ["calls"]
                : scene.stored.tenants.length > 1
                  ? ["tenants"]
                  : []
            }
            brief
          />
        </section>
      ))}
    </div>
  );
}
