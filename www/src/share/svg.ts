// Exports the stage as an SVG picture, by copying the boxes, text and paths of the browser's
// layout.

const NAMESPACE = "http://www.w3.org/2000/svg";
const LEFT_OUT = ".visually-hidden, .action-buttons, [popover]";
const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-dashoffset",
  "stroke-linecap",
  "stroke-linejoin",
  "font-size",
  "font-weight",
  "text-anchor",
];
const NO_COLOUR = "rgba(0, 0, 0, 0)";

type Attributes = Record<string, string | number>;

function add(parent: Element, tag: string, attributes: Attributes): Element {
  const element = parent.appendChild(document.createElementNS(NAMESPACE, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

function traceBox(
  picture: Element,
  { x, y, width, height }: DOMRect,
  style: CSSStyleDeclaration,
): void {
  const border = Math.min(
    Number.parseFloat(style.borderTopWidth),
    Number.parseFloat(style.borderLeftWidth),
  );
  // A patterned background is drawn in its first colour.
  const fill = /rgb\(.*?\)/.exec(style.backgroundImage)?.[0] ?? style.backgroundColor;
  if (fill === NO_COLOUR && !border) return;
  add(picture, "rect", {
    x,
    y,
    width,
    height,
    rx: Math.min(Number.parseFloat(style.borderTopLeftRadius), height / 2),
    fill: fill === NO_COLOUR ? "none" : fill,
    ...(border &&
      style.borderTopColor !== NO_COLOUR && {
        stroke: style.borderTopColor,
        "stroke-width": border,
      }),
    ...(style.borderTopStyle === "dashed" && { "stroke-dasharray": "4 3" }),
  });
}

/** Adds a `text` element for each line. Its width is fixed, in case the viewer lacks the font. */
function traceText(picture: Element, node: Text, style: CSSStyleDeclaration): void {
  const edge =
    node.parentElement?.closest(".clip")?.getBoundingClientRect().right ?? Number.POSITIVE_INFINITY;
  const lines: { text: string; first: DOMRect; right: number }[] = [];
  const range = document.createRange();
  for (const { 0: character, index } of node.data.matchAll(/\S/gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const box = range.getBoundingClientRect();
    const line = lines.at(-1);
    if (box.width === 0 || box.right > edge + 1) continue;
    if (line && Math.abs(line.first.y - box.y) < 4) {
      line.text += /\s/.test(node.data[index - 1] ?? "") ? ` ${character}` : character;
      line.right = box.right;
    } else lines.push({ text: character, first: box, right: box.right });
  }
  for (const { text, first, right } of lines) {
    add(picture, "text", {
      x: first.x,
      y: first.y + first.height * 0.78,
      textLength: right - first.x,
      fill: style.color,
      "font-family": style.fontFamily,
      "font-size": style.fontSize,
      "font-weight": style.fontWeight,
    }).textContent = style.textTransform === "uppercase" ? text.toUpperCase() : text;
  }
}

function traceDrawing(picture: Element, drawing: SVGSVGElement): void {
  const copy = picture.appendChild(drawing.cloneNode(true) as SVGSVGElement);
  const copies = [copy, ...copy.querySelectorAll("*")];
  [drawing, ...drawing.querySelectorAll("*")].forEach((original, index) => {
    const style = getComputedStyle(original);
    copies[index]?.removeAttribute("style");
    for (const name of [...PAINT, "marker-end"])
      copies[index]?.setAttribute(name, style.getPropertyValue(name).replaceAll('"', ""));
  });
  const { x, y, width, height } = drawing.getBoundingClientRect();
  for (const [name, value] of Object.entries({ x, y, width, height }))
    copy.setAttribute(name, String(value));
}

function trace(picture: Element, element: Element): void {
  const style = getComputedStyle(element);
  if (element.matches(LEFT_OUT) || style.display === "none" || style.clipPath !== "none") return;
  if (element instanceof SVGSVGElement) {
    traceDrawing(picture, element);
    return;
  }
  traceBox(picture, element.getBoundingClientRect(), style);
  for (const child of element.childNodes) {
    if (child instanceof Text) traceText(picture, child, style);
    else if (child instanceof Element) trace(picture, child);
  }
}

export function toSvg(root: HTMLElement, title: string): string {
  for (const animation of root.getAnimations({ subtree: true })) animation.finish();
  const { x, y, width } = root.getBoundingClientRect();
  // The stage may be taller than its window.
  const height = [...root.children].reduce((sum, part) => sum + part.scrollHeight, 0);
  const { backgroundColor: fill, fontFamily } = getComputedStyle(document.body);
  const picture = add(document.createElement("div"), "svg", {
    viewBox: `${x} ${y} ${width} ${height}`,
    width,
    height,
    "font-family": fontFamily,
  });
  add(picture, "title", {}).textContent = title;
  add(picture, "rect", { x, y, width, height, fill });
  trace(picture, root);
  return new XMLSerializer().serializeToString(picture);
}
