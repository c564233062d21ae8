// One warp's request, as its lanes fall on sectors or banks, beside the best that it could be.

import {
  box,
  counted,
  distinct,
  drawing,
  greatest,
  grouped,
  html,
  percent,
  range,
  svg,
} from "./dom.js";

export const LANES = 32;
const SECTOR_BYTES = 32;
const BANKS = 32;
const BANK_BYTES = 4;
export const CELL = 14; // the width of a lane, a sector or a bank
const WARP_WIDTH = LANES * CELL;

function activeLanes(offsets) {
  return offsets.map((offset, lane) => ({ lane, offset })).filter(({ offset }) => offset >= 0);
}

// The same lanes, with the elements that they use side by side from an aligned address.
function packed(lanes, size) {
  const elements = distinct(lanes.map(({ offset }) => offset));
  return lanes.map(({ lane, offset }) => ({ lane, offset: size * elements.indexOf(offset) }));
}

function laneRow(lanes) {
  return range(LANES).map((lane) => {
    const offset = lanes.find((each) => each.lane === lane)?.offset;
    const isActive = offset !== undefined;
    return [
      box(
        isActive ? "used" : "empty",
        lane * CELL + 1,
        0,
        CELL - 2,
        CELL,
        `lane ${lane}: ${isActive ? `byte ${offset}` : "inactive"}`,
      ),
      isActive && svg("text.on-used", { x: (lane + 0.5) * CELL, y: 10 }, lane),
    ];
  });
}

// Each sector is a column of its bytes, of which those that a lane asked for are filled.
function sectorPicture(lanes, size) {
  const [top, byteHeight] = [62, 2];
  const height = SECTOR_BYTES * byteHeight;
  const sectorOf = ({ offset }) => Math.floor(offset / SECTOR_BYTES);
  const sectors = distinct(lanes.map(sectorOf)).sort((a, b) => a - b);
  const leftOf = (sector) => (sectors.indexOf(sector) + (LANES - sectors.length) / 2) * CELL + 1;
  const columns = sectors.map((sector) =>
    box(
      "empty",
      leftOf(sector),
      top,
      CELL - 2,
      height,
      `bytes ${sector * SECTOR_BYTES} to ${(sector + 1) * SECTOR_BYTES - 1}`,
    ),
  );
  const uses = lanes.map((each) => {
    const left = leftOf(sectorOf(each));
    const [from, to, bend] = [(each.lane + 0.5) * CELL, left + CELL / 2 - 1, (CELL + top) / 2];
    return [
      svg("path.wire", { d: `M${from} ${CELL} C${from} ${bend} ${to} ${bend} ${to} ${top}` }),
      box(
        "used",
        left,
        top + (each.offset % SECTOR_BYTES) * byteHeight,
        CELL - 2,
        size * byteHeight - 0.5,
        `lane ${each.lane}: byte ${each.offset}`,
      ),
    ];
  });
  const used = distinct(lanes.map(({ offset }) => offset)).length * size;
  return {
    cost: counted(sectors.length, "sector"),
    note: `${percent(used / (sectors.length * SECTOR_BYTES))} of their bytes used`,
    height: top + height,
    shapes: [laneRow(lanes), columns, uses],
  };
}

// The pass in which each lane is served. Wide accesses go by half or quarter warps, and lanes that
// ask for one word share it.
function passesOf(lanes, unit) {
  const slots = (BANKS * BANK_BYTES) / unit;
  const served = [];
  for (const [, group] of grouped(lanes, ({ lane }) => Math.floor(lane / slots))) {
    const nextPass = Array(slots).fill(greatest(served, ({ pass }) => pass + 1));
    for (const [word, sharers] of grouped(group, ({ offset }) => Math.floor(offset / unit))) {
      served.push({ slot: word % slots, pass: nextPass[word % slots]++, sharers });
    }
  }
  return served;
}

// A column for each bank and a row for each pass.
function bankPicture(lanes, size) {
  const unit = Math.max(size, BANK_BYTES);
  const served = passesOf(lanes, unit);
  const passes = greatest(served, ({ pass }) => pass + 1);
  const [top, width, height] = [13, (CELL * unit) / BANK_BYTES, passes > 16 ? 8 : CELL];
  const banks = range(BANKS).map((bank) => [
    bank % 4 === 0 && svg("text", { x: (bank + 0.5) * CELL, y: 9 }, bank),
    box("empty", bank * CELL + 1, top, CELL - 2, passes * height, `bank ${bank}`),
  ]);
  const words = served.map(({ slot, pass, sharers }) => [
    box(
      "used",
      slot * width + 1,
      top + pass * height,
      width - 2,
      height - 0.5,
      sharers.map(({ lane, offset }) => `lane ${lane}: byte ${offset}`).join("\n"),
    ),
    svg(
      "text.on-used",
      { x: (slot + 0.5) * width, y: top + (pass + 0.5) * height + 3 },
      sharers[0].lane,
    ),
  ]);
  return {
    cost: counted(passes, "pass", "passes"),
    note: `${distinct(served.map(({ slot }) => slot)).length * (unit / BANK_BYTES)} of ${BANKS} banks used`,
    height: top + passes * height,
    shapes: [banks, words],
  };
}

// As `packed`, in whole words and on the lowest lanes, which fills each pass.
function packedInBanks(lanes, size) {
  const unit = Math.max(size, BANK_BYTES);
  return packed(lanes, unit).map(({ offset }, lane) => ({ lane, offset }));
}

export function warpPictures({ access, lanes: { size, offsets } }) {
  const isShared = access === "shared";
  const lanes = activeLanes(offsets);
  const [draw, improve] = isShared ? [bankPicture, packedInBanks] : [sectorPicture, packed];
  const figure = (tone, title, { cost, note, height, shapes }) =>
    html(
      `figure.${tone}`,
      html("figcaption", html("b", `${title}: ${cost}`), html("span", note)),
      drawing(WARP_WIDTH, height, `${title}: ${cost}`, shapes),
    );
  return [
    html(
      "div.side-by-side",
      figure("caution", "This warp", draw(lanes, size)),
      figure("good", "Ideal", draw(improve(lanes, size), size)),
    ),
    html(
      "p.faint",
      isShared
        ? "Each column is a bank, and each row a pass. Lanes in one column wait for each other."
        : "Each column is a 32-byte sector that has to move, filled where a lane wants its bytes.",
    ),
  ];
}
