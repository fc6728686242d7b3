import type { Actor } from "#engine";
import { Icon } from "../ui/icon.tsx";
import { TONE_ICONS, toneOf } from "../ui/status.tsx";
import { Term } from "../ui/term.tsx";
import type { Moment } from "./moment.ts";
import "./actors.css";
import { ActionButtons } from "./action-buttons.tsx";
import { anchor } from "./anchors.ts";
import { isUnlimited } from "./unlimited.ts";

/** With more actors than this, each card shrinks to a name and the last reply. */
const MAX_CARDS = 5;

function Belief({ actor: { life, claim, working, heard, held } }: { actor: Actor }) {
  if (held) return <b>Halfway through my {held}</b>;
  if (working && claim && isUnlimited(claim.lease))
    return (
      <>
        I hold <code>{claim.id}</code>
      </>
    );
  if (working && claim) {
    return (
      <>
        I hold <code>{claim.id}</code> until&nbsp;{claim.lease},{" "}
        <Term of="generation">generation {claim.generation}</Term>
      </>
    );
  }
  if (heard && !heard.status) return <>No reply. Did it happen?</>;
  if (life === "dead") return <>Its memory is gone</>;
  if (!heard) return <>Nothing yet</>;
  return (
    <>
      I heard <b>{heard.status}</b>
      {heard.id && (
        <>
          {" for "}
          <code>{heard.id}</code>
        </>
      )}
    </>
  );
}

function ActorCard({ actor, moment }: { actor: Actor; moment: Moment }) {
  const { name, role, life } = actor;
  const mistaken = moment.leases.some((lease) => lease.actor === name && !lease.live);
  const acting = moment.summary?.actor === name;
  // A process that is running a statement has been restarted or woken.
  const shownLife = acting && moment.statementsRun !== null ? "running" : life;
  return (
    <li class={`actor ${shownLife} ${acting ? "acting" : ""}`} data-anchor={anchor.actor(name)}>
      <div class="who">
        <Icon name={shownLife === "dead" ? "crash" : shownLife === "paused" ? "pause" : role} />
        <b class="clip">{name}</b>
        {shownLife === "running" ? (
          <Term of={role} />
        ) : (
          <span class="life">{shownLife === "dead" ? "dead" : "frozen"}</span>
        )}
      </div>
      <div class={`belief ${mistaken ? "refused" : ""}`}>
        <Belief actor={actor} />
        {mistaken && <span class="untrue"> (untrue)</span>}
      </div>
      <ActionButtons moment={moment} kind="actor" name={name} shown={2} />
    </li>
  );
}

function ActorChip({ name, moment }: { name: string; moment: Moment }) {
  const last = moment.overview.steps
    .slice(0, moment.finished)
    .findLast(({ actor }) => actor === name);
  const tone = last && toneOf(last);
  return (
    <li
      class={`actor chip ${tone ?? ""} ${moment.summary?.actor === name ? "acting" : ""}`}
      data-anchor={anchor.actor(name)}
    >
      <Icon name={tone ? TONE_ICONS[tone] : "client"} />
      <b class="clip">{name}</b>
      <span class="clip">{last?.status}</span>
      <ActionButtons moment={moment} kind="actor" name={name} shown={0} />
    </li>
  );
}

export function Actors({ moment }: { moment: Moment }) {
  const { actors } = moment.world;
  const crowd = actors.length > MAX_CARDS;
  return (
    <ul class={crowd ? "actors crowd" : "actors"}>
      {actors.map((actor) =>
        crowd ? (
          <ActorChip key={actor.name} name={actor.name} moment={moment} />
        ) : (
          <ActorCard key={actor.name} actor={actor} moment={moment} />
        ),
      )}
    </ul>
  );
}
