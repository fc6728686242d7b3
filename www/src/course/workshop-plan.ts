// The workshop plan of the docs, with links that work wherever this page is.

import { createContext } from "preact";
import text from "../../../docs/workshop.md";

/** `| minutes | [title](page#id) | what to do |` */
const ROW = /^\| (.+?) \| \[(.+?)\]\(.*?#(.+?)\) \| (.+) \|$/gm;

const [heading = "", lead = ""] = text.split("\n\n");

export const PLAN = {
  address: "#plan=workshop",
  title: heading.slice("# ".length),
  lead,
  rows: [...text.matchAll(ROW)].map(([, minutes = "", title = "", id = "", advice = ""]) => ({
    minutes,
    title,
    id,
    advice,
    address: `#${id}&plan=workshop`,
  })),
};

/** The address's `plan`. While it has one, Next follows the plan and not the course. */
export const FollowedPlan = createContext<string | null>(null);
