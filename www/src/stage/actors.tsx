// The clients and the workers, each with what it believes.

import type { Actor } from "#engine";
import { Status } from "../ui/status.tsx";
import { Term } from "../ui/term.tsx";
import { ActionButtons } from "./action-buttons.tsx";
import { Character, type Mood } from "./character.tsx";
import { anchor } from "./geometry.ts";
import type { Moment } from "./moment.ts";
import { isUnlimited } from "./unlimited.ts";
import "./actors.css";

/** With more actors than this on one side, each card shrinks to a name and the last reply. */
const MAX_CARDS = 4;

interface Props {
  actor: Actor;
  moment: Moment;
}

/** Returns the actor's last step that was answered or crashed, since the queue was created. */
function lastExchange({ actor: { name, heard }, moment: { overview, finished } }: Props) {
  if (!heard) return undefined;
  return overview.steps.findLast(
    (step, index) => index < finished && step.actor === name && step.status !== null,
  );
}

function Belief({ actor: { life, claim, working, heard, held }, moment }: Props) {
  if (held) return <p>I am halfway through my {held}.</p>;
  if (life === "dead") return <p>Its memory is gone.</p>;
  const unanswered = heard && !heard.status && <p class="unsure">I got no reply. Did it work?</p>;
  if (!working || !claim) return unanswered || null;
  const { id, generation, lease } = claim;
  const mistaken = moment.leases.some(
    (span) => span.id === id && span.generation === generation && !span.live,
  );
  // A fencing token matters only where another worker could take the task.
  const hasRival = moment.actors.filter(({ role }) => role === "worker").length > 1;
  return (
    <>
      <p class={mistaken ? "mistaken" : ""}>
        I hold <code>{id}</code>
        {!isUnlimited(lease) && <> until tick&nbsp;{lease}</>}
        {hasRival && (
          <>
            , <Term of="fencing token">fencing token&nbsp;{generation}</Term>
          </>
        )}
        .{mistaken && <b> (no longer true)</b>}
      </p>
      {unanswered}
    </>
  );
}

export function moodOf({ life, heard }: Actor): Mood {
  if (life !== "running") return life === "dead" ? "dead" : "frozen";
  return heard && !heard.status ? "unsure" : "calm";
}

function ActorCard(props: Props & { brief: boolean }) {
  const { moment, brief } = props;
  const { name, role } = props.actor;
  const acting = moment.summary?.actor === name;
  // A process that is running a statement has been restarted or woken.
  const restarted = acting && moment.statementsRun !== null;
  const actor: Actor = restarted ? { ...props.actor, life: "running", heard: null } : props.actor;
  const mood = moodOf(actor);
  const last = lastExchange({ actor, moment });
  return (
    <li class={`actor ${mood} ${acting ? "acting" : ""}`} data-anchor={anchor.actor(name)}>
      <div class="who">
        <Character role={role} mood={mood} />
        <b>{name}</b>
        {(mood === "dead" || mood === "frozen") && <span class="life">{mood}</span>}
        {role === "operator" && !brief && <Term of={role} />}
      </div>
      <ActionButtons
        moment={moment}
        kind="actor"
        name={name}
        shown={brief ? 0 : role === "worker" ? 3 : 2}
      />
      {!brief && <Belief actor={actor} moment={moment} />}
      {/* An actor sees only the reply, and cannot tell that the work was a repeat. */}
      {last && (brief || (actor.heard?.status && mood !== "dead")) && (
        <Status of={{ ...last, duplicate: null }} />
      )}
    </li>
  );
}

export function Actors(props: { title: "Clients" | "Workers"; actors: Actor[]; moment: Moment }) {
  const { title, actors, moment } = props;
  if (actors.length === 0) return null;
  const brief = actors.length > MAX_CARDS;
  return (
    <div class={`cast ${brief ? "crowd" : ""}`}>
      <h2 class="zone-title">
        {title}
        <small>
          what they <Term of="believes">believe</Term>
        </small>
      </h2>
      <ul>
        {actors.map((actor) => (
          <ActorCard key={actor.name} {...{ actor, moment, brief }} />
        ))}
      </ul>
    </div>
  );
}
