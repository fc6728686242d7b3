// Renders the README, the changelog and docs/ into one HTML file, to be served beside the playground.
// A page's anchor is its path, such as `use-overnight`. A heading's adds its slug: `use-cli-pipe`.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import Slugger from "github-slugger";
import { Marked, Renderer } from "marked";

const MANUAL = "dist/manual.html";
const PLAYGROUND = "spillgate.html";
const INDEX = "docs/README.md";
const LOGO = "M2 2v12M14 2v12M2 5h12M5 10q1.5-2 3 0t3 0";

/**
 * @typedef {object} Page
 * @property {string} path
 * @property {string} id
 * @property {string} title as HTML
 * @property {string} html
 */

/** @type {string[]} */
const problems = [];
/** @type {Set<string>} */
const anchors = new Set();
/** @type {{ anchor: string, source: string }[]} */
const links = [];

/** @param {string} path */
function idOf(path) {
  if (path === INDEX) return "contents";
  return path
    .replace(/^docs\/|\.md$/g, "")
    .replaceAll("/", "-")
    .toLowerCase();
}

/** @param {string} anchor */
function declare(anchor) {
  if (anchors.has(anchor)) problems.push(`Two pages or headings have the anchor #${anchor}.`);
  anchors.add(anchor);
  return anchor;
}

/** @param {string} html */
const textOf = (html) => html.replace(/<[^>]*>|&#?\w+;/g, "");

/**
 * Returns where a link leads in the manual, or nothing for a source file, which the manual lacks.
 *
 * @param {string} href
 * @param {string} from the page that has the link
 */
function addressOf(href, from) {
  if (/^https?:/.test(href)) return href;
  const [file = "", fragment] = href.split("#");
  const target = file ? posix.join(posix.dirname(from), file) : from;
  if (target === `dist/${PLAYGROUND}`) return PLAYGROUND + href.slice(file.length);
  if (paths.includes(target)) {
    const anchor = fragment ? `${idOf(target)}-${fragment}` : idOf(target);
    links.push({ anchor, source: `${from} links to ${href}` });
    return `#${anchor}`;
  }
  if (!existsSync(target)) problems.push(`${from} links to ${href}, which does not exist.`);
  return undefined;
}

/**
 * @param {string} path
 * @returns {Page}
 */
function render(path) {
  const id = declare(idOf(path));
  const slugger = new Slugger();
  let [title, tables] = ["", 0];
  const markdown = new Marked({
    renderer: {
      heading({ tokens, depth }) {
        const html = this.parser.parseInline(tokens);
        title ||= html;
        const anchor = declare(`${id}-${slugger.slug(textOf(html))}`);
        return `<h${depth} id="${anchor}"><a href="#${anchor}">${html}</a></h${depth}>\n`;
      },
      link(token) {
        const href = addressOf(token.href, path);
        if (!href) return this.parser.parseInline(token.tokens);
        return Renderer.prototype.link.call(this, { ...token, href });
      },
      // The only picture is a film of the playground, which is one link away.
      image: () => "",
      // Code and tables may scroll sideways, so the keyboard must reach them.
      code(token) {
        return Renderer.prototype.code.call(this, token).replace("<pre>", '<pre tabindex="0">');
      },
      table(token) {
        const table = Renderer.prototype.table
          .call(this, token)
          .replaceAll("<th></th>", "<td></td>");
        return `<div class="table" role="group" aria-label="Table ${++tables}" tabindex="0">${table}</div>\n`;
      },
    },
  });
  const html = markdown.parse(readFileSync(path, "utf8"), { async: false });
  return { path, id, title, html };
}

/**
 * Lists the pages by folder, in the order in which the index links to them.
 *
 * @param {Page[]} pages
 */
function navigation(pages) {
  const index = pages.find(({ path }) => path === INDEX)?.html ?? "";
  /** @param {Page} page */
  const rank = ({ id }) => (index.includes(`"#${id}"`) ? index.indexOf(`"#${id}"`) : index.length);
  /** @type {Map<string, Page[]>} */
  const groups = new Map([["Start", []]]);
  for (const page of pages.toSorted((left, right) => rank(left) - rank(right))) {
    const folder = /^docs\/(.+)\//.exec(page.path)?.[1] ?? "Start";
    groups.set(folder, [...(groups.get(folder) ?? []), page]);
  }
  groups.get("Start")?.sort((left, right) => pages.indexOf(left) - pages.indexOf(right));
  /** @param {Page} page */
  const item = ({ id, title }) => `<li><a href="#${id}">${title}</a></li>`;
  return [...groups]
    .map(([name, members]) => `<p class="label">${name}</p><ul>${members.map(item).join("")}</ul>`)
    .join("\n");
}

/** @param {Page[]} pages */
function stylesFor(pages) {
  const { outputFiles } = buildSync({
    entryPoints: ["www/src/manual.css"],
    bundle: true,
    minify: true,
    write: false,
  });
  const current = pages.map(({ id }) => `body:has(#${id}:target,#${id} :target) [href="#${id}"]`);
  const atFirst = `body:not(:has(:target)) [href="#${idOf(INDEX)}"]`;
  return `${outputFiles[0]?.text}${[...current, atFirst]}{--current:var(--accent-wash)}`;
}

const docs = readdirSync("docs", { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const paths = [...new Set([INDEX, "README.md", "CHANGELOG.md", ...docs.sort()])];
const pages = paths.map(render);

for (const { anchor, source } of links) {
  if (!anchors.has(anchor)) problems.push(`${source}, but that page has no such heading.`);
}
if (problems.length > 0) {
  console.error(problems.join("\n"));
  process.exit(1);
}

const icon = /<link rel="icon".*>/.exec(readFileSync("www/src/index.html", "utf8"))?.[0];
const manual = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The Spillgate manual</title>
${icon}
<style>${stylesFor(pages)}</style>
</head>
<body>
<header>
<a class="brand" href="#${idOf(INDEX)}"><svg viewBox="0 0 16 16" aria-hidden="true"><path d="${LOGO}"/></svg>Spillgate <span class="quiet">manual</span></a>
<a class="button primary" href="${PLAYGROUND}">Open the playground</a>
</header>
<main>
${pages.map(({ id, html }) => `<article id="${id}">\n${html}</article>`).join("\n")}
</main>
<nav aria-label="Pages of the manual">
${navigation(pages)}
</nav>
</body>
</html>
`;

mkdirSync("dist", { recursive: true });
writeFileSync(MANUAL, manual);
console.log(`${MANUAL}: ${Math.round(gzipSync(manual).length / 1000)} KB gzipped`);
