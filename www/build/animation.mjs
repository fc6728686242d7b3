// Films the README's animation on the front door: an attack charges Ada twice, and one line fixes it.
// The page is paused and moved a step at a time, so a slow machine makes no slower film.

import { chromium } from "playwright-core";
import sharp from "sharp";
import { launchOptions } from "./chromium.mjs";
import { PAGE } from "./visit.mjs";

const ANIMATION = "docs/front-door.gif";
const ATTACK = "Kill the worker";
const MAX_BYTES = 800_000;
const MARGIN = 14;
const GLIDE_FRAMES = 8;
/** How long each part of the film lasts, in milliseconds. */
const MS = { frame: 40, order: 400, attack: 440, replay: 280, press: 300, outcome: 2300 };

const POINTER = `<svg id="pointer" width="56" height="56" viewBox="-20 -20 40 40"
  style="position: fixed; z-index: 9; margin: -28px; pointer-events: none">
  <circle r="14" fill="#0b6b8a" opacity="0"/>
  <path d="M0 0v16l4-3.5 3 6.5 2.6-1.2-3-6.3H12z" fill="#1b232e" stroke="#fff" stroke-width="1.2"/>
</svg>`;

const browser = await chromium.launch(launchOptions);
try {
  const page = await browser.newPage({
    viewport: { width: 1180, height: 900 },
    deviceScaleFactor: 1.5,
    colorScheme: "light",
    reducedMotion: "reduce",
  });
  const [demo, outcome] = [page.locator(".demo"), page.locator(".outcome")];
  /** @param {import("playwright-core").Locator} locator */
  const boxOf = async (locator) => {
    const box = await locator.boundingBox();
    if (!box) throw new Error(`${locator} is not on the screen.`);
    return box;
  };

  /** @type {{ image: Buffer, delay: number }[]} */
  const frames = [];
  let bottom = 0;
  /** @param {number} delay */
  const shoot = async (delay) => {
    const { y, height } = await boxOf(demo);
    bottom = Math.max(bottom, y + height);
    frames.push({ image: await page.screenshot(), delay });
  };

  /**
   * Films the page's own motion by setting its clock, frame by frame.
   * @param {number} duration
   */
  const shootMotion = async (duration) => {
    const count = Math.round(duration / MS.frame);
    for (let frame = 1; frame <= count; frame++) {
      await page.evaluate((share) => {
        const animations = document.getAnimations();
        const ends = animations.map(({ effect }) => Number(effect?.getComputedTiming().endTime));
        for (const animation of animations) {
          animation.pause();
          animation.currentTime = share * Math.max(...ends);
        }
      }, frame / count);
      await shoot(MS.frame);
    }
  };

  /** @param {() => Promise<unknown>} act */
  const untilNextStep = async (act) => {
    const told = await page.evaluate(() => document.querySelector(".demo .told")?.textContent);
    await act();
    await page.waitForFunction(
      (before) => document.querySelector(".demo .told")?.textContent !== before,
      told,
    );
  };
  const stepButton = demo.getByRole("button", { name: "Step", exact: true, includeHidden: true });
  const step = () => untilNextStep(() => stepButton.dispatchEvent("click"));

  /** @param {number} delay */
  const playToOutcome = async (delay) => {
    while ((await outcome.count()) === 0) {
      await shootMotion(delay);
      await step();
    }
    await shootMotion(MS.frame);
    await shoot(MS.outcome);
  };

  let pointer = { x: 0, y: 0 };
  /** @param {{ x: number, y: number }} place */
  const point = (place, pressed = false) => {
    pointer = place;
    return page.locator("#pointer").evaluate(
      (svg, { x, y, pressed }) => {
        Object.assign(svg.style, { left: `${x}px`, top: `${y}px` });
        svg.querySelector("circle")?.setAttribute("opacity", pressed ? "0.45" : "0");
      },
      { ...place, pressed },
    );
  };

  /** @param {import("playwright-core").Locator} button */
  const press = async (button) => {
    const { x, y, width, height } = await boxOf(button);
    const [from, to] = [pointer, { x: x + width - 16, y: y + 0.6 * height }];
    for (let frame = 1; frame <= GLIDE_FRAMES; frame++) {
      const share = (1 - Math.cos((Math.PI * frame) / GLIDE_FRAMES)) / 2;
      await point({ x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) });
      await shoot(MS.frame);
    }
    await point(to, true);
    await shoot(MS.press);
    await point(to);
    await untilNextStep(() => button.dispatchEvent("click"));
  };

  await page.goto(PAGE.href);
  await stepButton.waitFor();
  // Reduced motion has made the page start paused. It stays paused when motion comes back.
  await page.emulateMedia({ reducedMotion: "no-preference" });
  // A visitor whose page plays by itself sees no Step button. What follows the demonstration is cut.
  await page.addStyleTag({ content: ".demo .row-of-buttons, .demo ~ * { visibility: hidden }" });
  await page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), POINTER);
  const [stage, title] = [await boxOf(demo), await boxOf(page.getByRole("heading", { level: 1 }))];
  await point({ x: stage.x + 0.6 * stage.width, y: stage.y + 0.5 * stage.height });

  // One order goes through unharmed. The attack strikes the second, which has just arrived.
  for (let steps = 0; steps < 4; steps++) {
    await shootMotion(MS.order);
    await step();
  }
  await shootMotion(MS.order);
  await press(demo.getByRole("button", { name: ATTACK }));
  await playToOutcome(MS.attack);
  await page.locator(".outcome.broken").waitFor();
  await press(outcome.getByRole("button"));
  await playToOutcome(MS.replay);
  await page.locator(".outcome.good").waitFor();

  const scale = await page.evaluate(() => devicePixelRatio);
  const crop = {
    left: Math.round(scale * (stage.x - MARGIN)),
    top: Math.round(scale * (title.y - MARGIN)),
    width: Math.round(scale * (stage.width + 2 * MARGIN)),
    height: Math.round(scale * (bottom - title.y + 2 * MARGIN)),
  };
  const images = await Promise.all(
    frames.map(({ image }) => sharp(image).extract(crop).toBuffer()),
  );
  const delay = frames.map(({ delay }) => delay);
  const { size } = await sharp(images, { join: { animated: true } })
    .gif({ delay, loop: 0, dither: 0, interPaletteMaxError: 0 })
    .toFile(ANIMATION);
  const seconds = delay.reduce((sum, each) => sum + each) / 1000;
  console.log(`${ANIMATION}: ${seconds} seconds, ${Math.round(size / 1000)} KB`);
  if (size > MAX_BYTES) throw new Error(`${ANIMATION} is over ${MAX_BYTES / 1000} KB.`);
} finally {
  await browser.close();
}
