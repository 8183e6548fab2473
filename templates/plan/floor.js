// Draws the grid at one tick.

const plan = JSON.parse(document.getElementById("plan").textContent);
const [rows, columns] = [plan.grid.length, plan.grid[0].length];
// A map may be mostly unknown. The view is the box round the cells that are not walls, with a margin.
const [view, extent] = (() => {
  const spans = plan.grid.map((line, row) => [row, line.search(/[^#]/), line.split("").findLastIndex(cell => cell !== "#")]);
  const open = spans.filter(([, first]) => first >= 0);
  const low = [open[0][0], open.reduce((least, span) => Math.min(least, span[1]), columns)].map(at => Math.max(0, at - 2));
  const high = [open.at(-1)[0], open.reduce((most, span) => Math.max(most, span[2]), 0)];
  return [low, [rows, columns].map((size, axis) => Math.min(size, high[axis] + 3) - low[axis])];
})();
const floor = document.getElementById("floor");
const OFFSETS = { N: [-1, 0], E: [0, 1], S: [1, 0], W: [0, -1], ".": [0, 0] };

const colour = name => getComputedStyle(document.documentElement).getPropertyValue(name);
// Red, green and purple are for obstacles and goals.
const HUES = ["#2470d6", "#e07b00", "#0b9aa6", "#d6409f", "#8a6d3b", "#5b5bd6", "#7d8c00", "#6b7f99"];
const hue = robot => HUES[robot % HUES.length];
const stepped = ([row, column], letter) => [row + OFFSETS[letter][0], column + OFFSETS[letter][1]];
const contractsOf = Map.groupBy([...plan.contracts, ...plan.renewals], terms => terms.robot);
const robotNumber = name => Number(name.slice(1)) - 1;

// What never changes, at one pixel a cell.
const ground = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
function paintGround() {
  const pen = ground.getContext("2d");
  pen.clearRect(0, 0, columns, rows);
  for (const [pattern, fill, alpha] of [[/#+/g, "--wall", 1], [/x+/g, "--bad", 0.2]]) {
    Object.assign(pen, { fillStyle: colour(fill), globalAlpha: alpha });
    plan.grid.forEach((line, row) => [...line.matchAll(pattern)].forEach(run => pen.fillRect(run.index, row, run[0].length, 1)));
  }
}

// The cells that a robot's latest contract still has ahead of it.
function planned(robot, tick) {
  const terms = contractsOf.get(robot.name)?.findLast(terms => terms.tick <= tick);
  const cells = [robot.path[tick]];
  for (const letter of terms?.route.slice(tick - terms.tick) ?? "") cells.push(stepped(cells.at(-1), letter));
  return cells;
}

// `time` may lie between two ticks. `eyes` is the robot whose knowledge is shown, or null for all.
function drawFloor(time, eyes) {
  const tick = Math.floor(time);
  const side = Math.min((floor.parentElement.clientWidth - 32) / extent[1], Math.max(320, innerHeight - 270) / extent[0], 64);
  const scale = side * devicePixelRatio;
  Object.assign(floor, { width: Math.ceil(extent[1] * scale), height: Math.ceil(extent[0] * scale) });
  Object.assign(floor.style, { width: `${extent[1] * side}px`, height: `${extent[0] * side}px` });
  const pen = floor.getContext("2d");
  pen.scale(scale, scale);
  pen.translate(-view[1], -view[0]);
  Object.assign(pen, { imageSmoothingEnabled: false, lineJoin: "round", lineCap: "round", textAlign: "center", textBaseline: "middle" });
  const pixel = 1 / side;
  const shape = (style, trace) => {
    pen.save();
    Object.assign(pen, style).beginPath();
    pen.setLineDash(style.dashed ? [4 * pixel, 5 * pixel] : []);
    trace();
    if (style.fillStyle) pen.fill(); else pen.stroke();
    pen.restore();
  };
  const through = cells => () => cells.forEach(([row, column]) => pen.lineTo(column + 0.5, row + 0.5));
  // Browsers round tiny font sizes, so text is set in pixels.
  const label = (text, [row, column], fillStyle, size, textAlign = "center") => {
    pen.save();
    pen.scale(pixel, pixel);
    Object.assign(pen, { fillStyle, textAlign, font: `600 ${size}px system-ui, sans-serif` });
    pen.fillText(text, (column + 0.5) * side, (row + 0.5) * side + 0.5);
    pen.restore();
  };

  shape({ fillStyle: colour("--inset") }, () => pen.rect(0, 0, columns, rows));
  shape({ strokeStyle: colour("--rule"), lineWidth: pixel }, () => {
    pen.rect(0, 0, columns, rows);
    for (let row = 1; side >= 7 && row < rows; row++) pen.rect(0, row, columns, 0);
    for (let column = 1; side >= 7 && column < columns; column++) pen.rect(column, 0, 0, rows);
  });
  for (const { corners: [low, high] } of plan.zones) {
    shape({ fillStyle: colour("--doubt"), globalAlpha: 0.16 }, () => pen.rect(low[1], low[0], high[1] - low[1] + 1, high[0] - low[0] + 1));
  }
  pen.drawImage(ground, 0, 0);
  for (const { name, corners: [low] } of plan.zones) {
    label(name, [low[0] - 0.5 + 9 * pixel, low[1] - 0.5 + 3 * pixel], colour("--doubt"), 11, "left");
  }

  const shown = [...plan.robots.entries()].filter(([at]) => eyes === null || at === eyes);
  shape({ fillStyle: colour("--bad") }, () => {
    for (const [, robot] of shown) robot.sensed.forEach(it => it.tick <= tick && pen.rect(it.cell[1], it.cell[0], 1, 1));
  });
  for (const [at, robot] of shown) {
    const lineWidth = Math.max(1.5 * pixel, 0.09);
    shape({ strokeStyle: hue(at), lineWidth, globalAlpha: 0.75 }, through(robot.path.slice(0, tick + 1)));
    shape({ strokeStyle: hue(at), lineWidth: 1.5 * pixel, dashed: true }, through(planned(robot, tick)));
  }
  const [reached, open] = ["--good", "--goal"].map(colour);
  for (const goal of plan.goals) {
    const [[row, column], half] = [goal.cell, Math.max(0.4, 3.5 * pixel)];
    const fillStyle = goal.tick !== null && goal.tick <= tick ? reached : open;
    shape({ fillStyle }, () => pen.roundRect(column + 0.5 - half, row + 0.5 - half, 2 * half, 2 * half, half / 3));
    if (side >= 20) label(goal.name, goal.cell, "#fff", Math.min(12, side / 2.5));
  }
  plan.robots.forEach((robot, at) => {
    const [from, to] = [robot.path[tick], robot.path[tick + 1] ?? robot.path[tick]];
    const cell = from.map((part, axis) => part + (to[axis] - part) * (time - tick));
    const circle = radius => () => pen.arc(cell[1] + 0.5, cell[0] + 0.5, radius, 0, 2 * Math.PI);
    if (at === eyes || eyes === null && plan.robots.length <= 8) {
      shape({ strokeStyle: hue(at), lineWidth: pixel, dashed: true, globalAlpha: 0.6 }, circle(Math.min(plan.sensor_range, rows + columns)));
    }
    shape({ fillStyle: hue(at), globalAlpha: eyes === null || at === eyes ? 1 : 0.4 }, circle(Math.max(0.38, 4.5 * pixel)));
    if (side >= 16) label(at + 1, cell, "#fff", Math.min(13, side / 2.2));
  });
  for (const stop of plan.blocked.filter(stop => stop.tick === tick)) {
    const from = plan.robots[robotNumber(stop.robot)].path[tick];
    const [[down, right], half] = [OFFSETS[stop.move], Math.max(0.16, 4 * pixel)];
    const [y, x] = [from[0] + down / 2, from[1] + right / 2];
    for (const [strokeStyle, width] of [[colour("--card"), 6], [colour("--bad"), 3]]) {
      for (const lean of [half, -half]) shape({ strokeStyle, lineWidth: width * pixel }, through([[y - half, x - lean], [y + half, x + lean]]));
    }
  }
}
