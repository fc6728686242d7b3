// The overload experiments.

import assert from "node:assert/strict";
import {
  audit,
  button,
  downloaded,
  heading,
  journey,
  LAPTOP,
  load,
  PHONE,
  see,
  standingStill,
} from "./support.mjs";

const settled = (page) => page.locator(".view[aria-busy=false]").waitFor();

const STORM = "#overload=storm&v=1&set=0.3.45.600&seed=1";
const MOVING = { reducedMotion: "no-preference" };

const slider = (page) => page.getByRole("slider", { name: "Tick", exact: true });
const tickOf = async (page) =>
  Number((await page.locator(".watch-bar .tick").innerText()).replace(/\D/g, ""));
const passes = (page, tick) =>
  page.waitForFunction(
    (tick) => document.querySelector(".watch-bar input")?.valueAsNumber > tick,
    tick,
  );

async function opened(page, link) {
  await load(page, link);
  await button(page, "show it now").click();
  await page.locator(".prediction:focus").waitFor();
  return page.locator(".conclusion").innerText();
}

/** Lists what is cut off, sticks out of its picture or overlaps its neighbour. */
const misfits = (page) =>
  page.evaluate(() => {
    const textBox = (element) => {
      const range = document.createRange();
      range.selectNodeContents(element);
      return range.getBoundingClientRect();
    };
    const found = [];
    for (const picture of document.querySelectorAll(".picture")) {
      const frame = picture.getBoundingClientRect();
      const parts = [...picture.querySelectorAll("h2, dt, dd, li, text, .signs span")];
      const boxes = parts.map(textBox);
      boxes.forEach((box, index) => {
        const overlaps = (other) =>
          other !== box &&
          Math.min(box.right, other.right) > Math.max(box.left, other.left) &&
          Math.min(box.bottom, other.bottom) > Math.max(box.top, other.top) + 3;
        if (box.left < frame.left || box.right > frame.right || boxes.some(overlaps))
          found.push(parts[index].textContent);
      });
    }
    const view = document.querySelector(".view");
    if (view.scrollWidth > view.clientWidth) found.push("the view is too wide");
    if (innerWidth > 1000 && view.scrollHeight > view.clientHeight)
      found.push("the view is too tall");
    if (view.innerHTML.includes("NaN")) found.push("NaN");
    return found;
  });

for (const [viewport, colorScheme] of [
  [LAPTOP, "light"],
  [{ width: 1280, height: 720 }, "dark"],
  [{ width: 768, height: 1024 }, "light"],
  [PHONE, "dark"],
  [{ width: 360, height: 740 }, "light"],
]) {
  journey(
    `every experiment opens drawn, and fits ${viewport.width} px`,
    { viewport, colorScheme },
    async (page) => {
      for (const [name, largest] of [
        ["bounded", "200.200.2000.60000"],
        ["storm", "0.3.70.1500"],
        ["neighbour", "0.2.600.120"],
        ["quarantine", "30.120.15000"],
        ["bill", "64.300.300.10"],
      ]) {
        await load(page, `#overload=${name}`);
        await see(page, ".withheld .conclusion", "Make your prediction");
        await settled(page);
        assert.deepEqual(await misfits(page), [], name);
        await page.locator(".choice").first().click();
        await page.locator(".prediction:focus .choice.good").waitFor();
        // The bounded queue's explanation is the only one that uses no term of the glossary.
        await see(page, name === "bounded" ? ".explanation p" : ".explanation .term", /\w/);
        assert.match(await page.locator(".conclusion").innerText(), /\d/);
        assert.equal(await page.locator(".picture").count(), 2);
        assert.equal(await page.locator(".chart").count(), 1);
        assert.deepEqual(await misfits(page), [], name);
        if (viewport.width >= 1280) await audit(page, name);
        await load(page, `#overload=${name}&set=${largest}&tick=999999`);
        await page.waitForFunction(() => {
          const tick = document.querySelector("[aria-busy=false] .watch-bar input");
          return tick && tick.value === tick.max;
        });
        assert.deepEqual(await misfits(page), [], `${name} at its largest`);
      }
    },
  );
}

journey(
  "a link opens paused at its tick, with the totals that it always had",
  MOVING,
  async (page) => {
    await load(page, `${STORM}&tick=3000`);
    await see(page, ".watch-bar", "Tick 3,000");
    await button(page, "Play").waitFor();
    await button(page, "Numbers").click();
    assert.deepEqual(await page.locator(".numbers > table tr:nth-child(2) td").allInnerTexts(), [
      "73",
      "361",
    ]);
  },
);

journey("the picture draws as many things as it counts, or says its scale", {}, async (page) => {
  for (const link of [`${STORM}&tick=6000`, "#overload=bounded&set=150.16.300.6000&tick=4000"]) {
    await load(page, link);
    await see(page, ".watch-bar", link.endsWith("6000") ? "6,000" : "4,000");
    for (const picture of await page.locator(".picture").all()) {
      for (const [station, pile] of [
        [1, ".in-queue"],
        [2, ".at-work"],
        [3, ".at-end"],
      ]) {
        const words = await picture.locator(".station-names div").nth(station).innerText();
        const [count, perDot] = [/\d+/.exec(words)[0], /1 dot = (\d+)/.exec(words)?.[1] ?? 1];
        const drawn = await picture
          .locator(`${pile} path:not([data-subject=free])`)
          .evaluateAll(
            (paths) => paths.flatMap((path) => path.getAttribute("d").match(/M/g)).length,
          );
        assert.equal(drawn, Math.ceil(count / perDot), words);
      }
    }
  }
});

journey(
  "the storm shows the outage, the open breaker and the abandoned calls",
  {},
  async (page) => {
    await load(page, `${STORM}&tick=2000`);
    await see(page, ".signs", /Circuit breaker stops calls\s*Outage/);
    await slider(page).press("End");
    await see(page, ".signs", /Circuit breaker allows calls\s*Service up/);
    const abandoned = (side) =>
      page.locator(".picture").nth(side).locator(".at-end [data-subject=wasted]").count();
    assert.deepEqual([await abandoned(0), await abandoned(1)], [1, 0]);
  },
);

journey(
  "the picture plays by itself, and asks for no frame while it is paused",
  MOVING,
  async (page) => {
    await page.addInitScript(() => {
      const request = requestAnimationFrame;
      window.framesAsked = 0;
      window.requestAnimationFrame = (callback) => {
        window.framesAsked++;
        return request(callback);
      };
      window.afterFrames = async (frames) => {
        for (let frame = 0; frame < frames; frame++) await new Promise(request);
        return window.framesAsked;
      };
    });
    await load(page, STORM);
    await page.locator(".watch.moving").waitFor();
    await passes(page, 100);
    const traffic = () => page.locator(".under-way").first().innerHTML();
    const earlier = await traffic();
    await passes(page, (await tickOf(page)) + 50);
    assert.notEqual(await traffic(), earlier);
    await button(page, "Pause").press("Enter");
    await button(page, "Play").waitFor();
    const tick = await tickOf(page);
    await page.waitForFunction((tick) => location.hash.endsWith(`tick=${tick}`), tick);
    const asked = await page.evaluate(async () => [
      await window.afterFrames(10),
      await window.afterFrames(10),
    ]);
    assert.deepEqual([asked[1], await tickOf(page)], [asked[0], tick]);
    await page.keyboard.press("Enter");
    await passes(page, tick);
  },
);

journey(
  "with reduced motion the picture waits, and the chart and the keys seek",
  {},
  async (page) => {
    await load(page, STORM);
    await see(page, ".watch-bar", /Play\s*Tick 4,500/);
    await slider(page).press("ArrowRight");
    await see(page, ".watch-bar", "Tick 4,515");
    const seek = async (share) => {
      const chart = page.locator(".pickable").last();
      await chart.click({ position: { x: (await chart.boundingBox()).width * share, y: 30 } });
      await page.waitForFunction(
        (tick) => Math.abs(document.querySelector(".watch-bar input")?.valueAsNumber - tick) < 40,
        9000 * share,
      );
    };
    await seek(0.25);
    await button(page, "All charts").click();
    await see(page, ".chart", "Backlog");
    await seek(0.75);
    await button(page, "Play").click();
    await passes(page, 6800);
  },
);

journey(
  "the answer stays hidden until the vote, after a reload and after Back",
  {},
  async (page) => {
    const hidden = async () => {
      await see(page, ".withheld .conclusion", "Make your prediction");
      assert.equal(await page.locator("button.choice").count(), 3);
      assert.equal(await page.locator(".explanation, .setting, .tabs button + button").count(), 0);
      await slider(page).press("End");
      assert.equal(await tickOf(page), 1350);
      const curve = await page.locator(".canvas .line").first().getAttribute("d");
      assert.equal(curve.split("L").length, 9);
    };
    // The page rewrites this address, which shows that it has had its chance to add the settings.
    await load(page, "#overload=storm&v=1");
    await hidden();
    await page.waitForFunction(() => location.hash === "#overload=storm");
    await page.reload();
    await hidden();
    await load(page, "#overload=bill");
    await heading(page, "The runaway bill").waitFor();
    await page.evaluate(() => history.back());
    await heading(page, "The retry storm").waitFor();
    await hidden();
    await page.locator("button.choice").first().click();
    await see(page, ".conclusion", "One side has recovered");
    assert.equal(await page.locator("button.choice").count(), 0);
  },
);

journey(
  "before the vote the picture stops ahead of the outage, and then goes on",
  MOVING,
  async (page) => {
    await load(page, "#overload=storm&tick=1300");
    await button(page, "Play").click();
    await see(page, ".watch-bar", /Play\s*Tick 1,350/);
    await page.locator("button.choice").last().click();
    await see(page, ".signs", "Outage");
  },
);

journey(
  "an answer that was shown takes no guess, and a cleared vote can be made again",
  {},
  async (page) => {
    await opened(page, "#overload=bill");
    assert.equal(await page.locator("button.choice").count(), 0);
    await load(page, "#overload=storm");
    await page.locator("button.choice").first().click();
    await heading(page, "Not what you predicted").waitFor();
    await page.getByLabel("Second policy").selectOption("Immediate retries");
    await see(page, ".conclusion", "Both sides are still down");
    await page.evaluate(() => {
      localStorage.clear();
      dispatchEvent(new StorageEvent("storage", { key: null, storageArea: localStorage }));
    });
    await see(page, ".withheld .conclusion", "Make your prediction");
    await load(page, "#overload=storm&v=1");
    await page.waitForFunction(() => location.hash === "#overload=storm");
    await page.locator("button.choice").last().click();
    await heading(page, "You predicted it").waitFor();
    await see(page, ".conclusion", "One side has recovered");
  },
);

journey("each tenant has one colour, in the picture and in every chart", {}, async (page) => {
  const colours = (selector) =>
    page.locator(selector).evaluateAll((paths) =>
      paths.map((path) => {
        const { fill, stroke } = getComputedStyle(path);
        return fill === "none" ? stroke : fill;
      }),
    );
  await load(page, "#overload=neighbour&set=0.2.300.60&tick=3500");
  await settled(page);
  const [shop, bulk] = [
    await colours("li:has-text('shop:') path"),
    await colours("li:has-text('bulk:') path"),
  ];
  assert.deepEqual(new Set(await colours(".at-end path")), new Set([shop[0], bulk[0]]));
  await button(page, "All charts").click();
  await see(page, ".chart", "Refusals");
  shop.push(...(await colours(".key:has-text('Shop') path, .key:has-text('95th') path")));
  bulk.push(...(await colours(".key:has-text('Bulk') path")));
  assert.deepEqual(
    [shop.length, new Set(shop).size, bulk.length, new Set(bulk).size],
    [10, 1, 8, 1],
  );
  assert.notEqual(shop[0], bulk[0]);
});

journey("the chart of loads passes through the totals of the chosen load", {}, async (page) => {
  await load(page, "#overload=bounded&v=1&set=200.16.2000.6000&seed=1");
  await settled(page);
  await button(page, "Numbers").click();
  await page.getByText("Useful work at each load").click();
  const totals = await page
    .locator(".numbers > table tr:has-text('Finished in time') td")
    .allInnerTexts();
  const [unbounded, , bounded] = await page
    .locator("details[open] tbody tr:last-child td")
    .allInnerTexts();
  assert.deepEqual([unbounded, bounded], totals);
});

journey(
  "a control changes the result, and a link gives the same numbers again",
  {},
  async (page) => {
    const usual = await opened(page, "#overload=storm");
    await see(page, ".fault", "Outage");
    await page.getByLabel("Second policy").selectOption("Immediate retries");
    await see(page, ".conclusion", "Both sides are still down");
    await button(page, "Another seed").click();
    await see(page, ".findings-title", "seed 2");
    const changed = await page.locator(".conclusion").innerText();
    assert.notEqual(changed, usual);
    await button(page, "Share").click();
    const other = await page.context().newPage();
    await other.goto(await page.getByRole("textbox", { name: "The link" }).inputValue());
    await settled(other);
    assert.equal(await other.locator(".conclusion").innerText(), changed);
  },
);

journey("the numbers are a table and a CSV file", {}, async (page) => {
  await opened(page, "#overload=storm");
  await button(page, "Numbers").click();
  await page.getByText("Backlog, in tasks").click();
  const last = await page
    .locator("details[open] tbody tr")
    .last()
    .locator("th, td")
    .allInnerTexts();
  const [tick, backlog] = last.map((cell) => cell.replaceAll(",", ""));
  assert.match(
    String(await downloaded(page, "Save as CSV")),
    new RegExp(`"Backlog".*"Immediate retries".*,${tick},${backlog}\n`),
  );
});

journey(
  "a run shows its progress and can be stopped",
  { inWorker: standingStill },
  async (page) => {
    await load(page, "#overload=storm");
    await page.getByRole("progressbar").waitFor();
    await button(page, "Stop").click();
    await page.getByRole("progressbar").waitFor({ state: "detached" });
    await button(page, "Run").click();
    await page.getByRole("progressbar").waitFor();
  },
);

journey(
  "a link with bad settings, a newer version or no such experiment says so",
  {},
  async (page) => {
    for (const [link, cause] of [
      ["#overload=storm&set=0.3.9999999.600", "load must be from 10 to 70"],
      ["#overload=bounded&set=150.16", "takes 4 settings, not 2"],
      ["#overload=bounded&set=150.16.x.6000", "patience must be from 100"],
      ["#overload=storm&set=.3.45.600", "left must be from 0 to 3"],
      ["#overload=bounded&set=150.16.300.6e3", "duration must be from 3000"],
      ["#overload=storm&v=2", "newer Spillgate"],
      ["#overload=nothing", "does not exist"],
    ]) {
      await load(page, link);
      await see(page, ".plain-message", cause);
    }
  },
);
