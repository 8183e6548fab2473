// The controls, the trust plot and the log.

const [play, back, on, slider, now, eyes, chart, log, pointed] =
  ["play", "back", "on", "tick", "now", "eyes", "trust", "log", "pointed"].map(id => document.getElementById(id));
const last = plan.trust.length - 1;
// Ticks a second: a long run takes half a minute.
const pace = Math.max(5, last / 30);
let [time, playing] = [0, null];

const events = [
  ...plan.robots.flatMap(robot => [...Map.groupBy(robot.sensed, it => it.tick)].map(([tick, found]) =>
    [tick, `${robot.name} senses ${found.length > 3 ? `${found.length} obstacles` : found.map(it => `[${it.cell.join(", ")}]`).join(", ")}`])),
  ...plan.goals.filter(goal => goal.tick !== null).map(goal => [goal.tick, `${goal.robot} visits ${goal.name}`]),
  ...plan.mode.flatMap((mode, tick) => tick > 0 && mode !== plan.mode[tick - 1] ? [[tick, `the mode becomes ${mode}`]] : []),
  ...plan.renewals.map(it => [it.tick, `${it.robot} has a new contract${it.assumes.length ? `, relying on ${it.assumes.join(", ")}` : ""}`]),
  ...plan.blocked.map(it => [it.tick, `${it.robot}'s move ${it.move} is blocked: ${it.hazard}`]),
].sort((a, b) => a[0] - b[0]);

function add(parent, name, attributes, text = "") {
  const child = parent.appendChild(document.createElementNS(parent.namespaceURI, name));
  Object.entries(attributes).forEach(([key, value]) => child.setAttribute(key, value));
  child.textContent = text;
  return child;
}

const [LEFT, RIGHT, TOP, BOTTOM] = [36, 410, 10, 176];
const across = tick => LEFT + (RIGHT - LEFT) * tick / Math.max(last, 1);
function drawTrust() {
  const { threshold } = plan.trust_model;
  const [least, most] = [Math.min, Math.max].map(pick => plan.trust.reduce((a, b) => pick(a, b), threshold));
  const [low, high] = [Math.floor(5 * least - 0.01) / 5, Math.ceil(5 * most - 1e-9) / 5];
  const up = trust => BOTTOM - (BOTTOM - TOP) * (trust - low) / (high - low);
  const rule = (trust, style) => add(chart, "line", { x1: LEFT, x2: RIGHT, y1: up(trust), y2: up(trust), style });
  for (const run of plan.mode.slice(0, last).map(mode => mode[0]).join("").matchAll(/m+/g)) {
    const [x, width] = [across(run.index), across(run[0].length) - LEFT];
    add(chart, "rect", { x, width, y: TOP, height: BOTTOM - TOP, style: "fill: var(--accent); opacity: 0.14" });
  }
  for (const part of [0, 0.25, 0.5, 0.75, 1]) {
    const [trust, tick] = [low + part * (high - low), Math.round(part * last)];
    rule(trust, "stroke: var(--faint); opacity: 0.2");
    add(chart, "text", { x: LEFT - 5, y: up(trust) + 4, "text-anchor": "end" }, Number(trust.toPrecision(3)));
    add(chart, "text", { x: across(tick), y: BOTTOM + 16, "text-anchor": part === 1 ? "end" : "middle" }, tick);
  }
  rule(threshold, "stroke: var(--doubt); stroke-width: 1.5; stroke-dasharray: 5 4");
  const points = plan.trust.map((trust, tick) => `${across(tick).toFixed(1)},${up(trust).toFixed(1)}`).join(" ");
  add(chart, "polyline", { points, style: "fill: none; stroke: var(--accent); stroke-width: 2; stroke-linejoin: round" });
  for (const tick of new Set(plan.blocked.map(stop => stop.tick))) {
    add(chart, "circle", { cx: across(tick), cy: up(plan.trust[tick]), r: 2.6, style: "fill: var(--bad)" });
  }
  return add(chart, "line", { y1: TOP, y2: BOTTOM, style: "stroke: var(--ink)" });
}
const cursor = drawTrust();

function show(wanted) {
  time = Math.max(0, Math.min(last, wanted));
  const tick = Math.floor(time);
  slider.value = tick;
  [back.disabled, on.disabled] = [tick === 0, tick === last];
  play.textContent = playing === null ? "Play" : "Pause";
  now.textContent = `tick ${tick} of ${last} · ${plan.mode[tick]} · trust ${plan.trust[tick].toFixed(2)}`;
  ["x1", "x2"].forEach(end => cursor.setAttribute(end, across(time)));
  log.replaceChildren();
  const told = events.findLastIndex(([at]) => at <= tick) + 1;
  for (const [at, text] of events.slice(Math.max(0, told - 50), told).reverse()) {
    const line = add(log, "li", { class: at === tick ? "fresh" : "" });
    add(line, "b", {}, at);
    line.append(" ", text);
  }
  drawFloor(time, eyes.value === "" ? null : Number(eyes.value));
}

function go(tick) {
  cancelAnimationFrame(playing);
  playing = null;
  show(tick);
}

play.onclick = () => {
  if (playing !== null) return go(Math.floor(time));
  const [from, since] = [time === last ? 0 : time, performance.now()];
  const frame = () => {
    const wanted = from + (performance.now() - since) * pace / 1000;
    playing = wanted < last ? requestAnimationFrame(frame) : null;
    show(wanted);
  };
  frame();
};
back.onclick = () => go(Math.ceil(time) - 1);
on.onclick = () => go(Math.floor(time) + 1);
slider.oninput = () => go(Number(slider.value));
chart.onclick = event => {
  const box = chart.getBoundingClientRect();
  go(Math.round(((event.clientX - box.x) * 420 / box.width - LEFT) * last / (RIGHT - LEFT)));
};
floor.onmousemove = event => {
  const cell = [event.offsetY / floor.clientHeight, event.offsetX / floor.clientWidth]
    .map((share, axis) => view[axis] + Math.floor(share * extent[axis]));
  pointed.textContent = `[${cell.join(", ")}]`;
};
onkeydown = event => event.target.matches("input, select") || { ArrowLeft: back, ArrowRight: on }[event.key]?.click();
for (const row of document.querySelectorAll("tr[data-tick]")) {
  row.onclick = () => {
    go(Number(row.dataset.tick));
    document.getElementById("replay").scrollIntoView();
  };
}
plan.robots.forEach((robot, at) => add(eyes, "option", { value: at }, `What ${robot.name} knows`));
eyes.onchange = onresize = () => show(time);
const repaint = matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  paintGround();
  show(time);
};
repaint();
