// Pictures of resources and skills. Each has a fixed shape, so it needs no layout search and looks like its neighbours.

/** The width of a letter in a diagram's font. */
const LETTER = 7.3;
/** Longer text is cut, and shown whole on hovering. */
const LABEL = 44;
/** With more states, a resource that permits every change is drawn without arrows. */
const FEW_STATES = 4;
/** With more states, a resource is not drawn. */
const MANY_STATES = 40;

const cut = (text) => (text.length > LABEL ? `${[...text].slice(0, LABEL - 1).join("")}…` : text);
/** Breaks a long condition before `and` and `or`. */
const wrap = (text) => (text.length > LABEL ? text.split(/ (?=(?:and|or) )/) : [text]);
const widthOf = (texts) => largest(texts.map((text) => cut(text).length)) * LETTER;
const label = (x, y, text, look) => svg("text", { x, y, class: look }, cut(text), svg("title", {}, text));
const arrow = (d, look = "flow") => svg("path", { d, class: look, "marker-end": `url(#${look}-head)` });
const curve = (x, y, toX, toY) => `M${x},${y} C${(x + toX) / 2},${y} ${(x + toX) / 2},${toY} ${toX},${toY}`;
const token = (cx, cy) => svg("circle", { cx, cy, r: 4, class: "token" });
const drawing = (width, height, ...parts) =>
  svg("svg", { class: "diagram", width, viewBox: `0 0 ${width} ${height}` }, parts);

function arrowHeads() {
  const size = { viewBox: "0 0 8 8", refX: 7.5, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const head = (look) => svg("marker", { id: `${look}-head`, ...size }, svg("path", { d: "M0,0 L8,4 L0,8 z" }));
  return svg("svg", { class: "heads", "aria-hidden": "true" }, ["flow", "effect"].map(head));
}

/** States in a column. Changes go down on the right, and up on the left. */
function resourceDiagram({ states, initial, sources }) {
  if (states.length > MANY_STATES)
    return html("p", {}, `${states.length} states, too many to draw. It starts in `, code(states[initial]));
  const unarrowed = !sources && states.length > FEW_STATES;
  const pairs = unarrowed
    ? []
    : states.flatMap((_, to) => (sources?.[to] ?? [...states.keys()]).map((from) => [from, to]));
  const changes = pairs.filter(([from, to]) => from !== to);
  const bulge = ([from, to]) => 10 + 26 * Math.sqrt(Math.abs(from - to));
  const [left, width] = [largest(changes.map(bulge)) + 2, widthOf(states) + 48];
  const y = (state) => 20 + 42 * state;
  const node = (name, state) => [
    svg("rect", { x: left, y: y(state) - 14, width, height: 28, rx: 14, class: "node" }),
    state === initial && token(left + 14, y(state)),
    label(left + width / 2, y(state), name, "centred"),
  ];
  const change = ([from, to]) => {
    const side = from < to ? 1 : -1;
    const x = from < to ? left + width : left;
    const [far, start, end] = [x + side * bulge([from, to]), y(from) + 3 * side, y(to) - 3 * side];
    return arrow(`M${x},${start} C${far},${start} ${far},${end} ${x + side},${end}`);
  };
  const picture = drawing(2 * left + width, y(states.length - 1) + 20, states.map(node), changes.map(change));
  return [picture, unarrowed && html("p", { class: "faint" }, "Any state can follow any other.")];
}

const RADIUS = 11;

/** A place, with its name below it or else to its right. */
function netPlace(x, y, name, look = "phase") {
  const text = look === "phase" ? label(x, y + 24, name, "centred") : label(x + RADIUS + 7, y, name);
  return [svg("circle", { cx: x, cy: y, r: RADIUS, class: `node ${look}` }), text];
}

/** A transition as a box of a title and its guards, not yet placed. `tone` is that of its finding, if it has one. */
function transition(title, conditions, tone, at) {
  const guards = conditions.flatMap(wrap);
  const height = 28 + 16 * guards.length;
  const draw = (x, top, width) =>
    svg(
      "a",
      { href: "#", "data-lines": JSON.stringify(at), class: tone },
      svg("rect", { x, y: top, width, height, rx: 4, class: "box" }),
      label(x + 10, top + 14, title, "strong"),
      guards.map((guard, line) => label(x + 10, top + 30 + 16 * line, guard, "guard")),
    );
  return { width: widthOf([title, ...guards]) + 20, height, draw };
}

/** The places that an action's effects mark: of those on one resource, only the last counts. */
function outcomeOf({ effects }) {
  const states = new Map(effects.map(([resource, state]) => [resource, state]));
  return [...states].map(
    ([resource, state]) => `${short(data.resources[resource].name)} = ${data.resources[resource].states[state]}`,
  );
}

/** The height at which a skill's phases lie, and how far along ready lies. */
const [SPINE, READY] = [42, 28];

/** Ready, the start with the places that it marks below it, and running. */
function beginning(skill, toneOf) {
  const box = transition(
    "start",
    skill.start.guards.map(({ text }) => text),
    toneOf(skill.start.name),
    skill.at,
  );
  const [left, below, marked] = [READY + 46, SPINE - 14 + box.height, outcomeOf(skill.start)];
  const running = left + Math.max(box.width, widthOf(marked) + 30) + 62;
  const y = (number) => below + 26 + 28 * number;
  const effect = (name, number) => [
    arrow(`M${left + 12},${below} V${y(number) - 8} q0,8 8,8 H${left + 44 - RADIUS}`, "effect"),
    netPlace(left + 44, y(number), name, "state"),
  ];
  const parts = [
    [netPlace(READY, SPINE, "ready"), token(READY, SPINE), arrow(`M${READY + RADIUS},${SPINE} H${left}`)],
    [box.draw(left, SPINE - 14, box.width), marked.map(effect)],
    [arrow(`M${left + box.width},${SPINE} H${running - RADIUS}`), netPlace(running, SPINE, "running")],
  ];
  return { parts, running, bottom: y(marked.length - 1) };
}

/** The request of a two-phase interrupt, from running down to interrupting at the height `y`. */
function request(skill, toneOf, x, y) {
  const box = transition("interrupt", [], toneOf(`${skill.name}.interrupt`), skill.endings.at(-1).at);
  return [
    [arrow(`M${x},${SPINE + 33} V${y - 62}`), box.draw(x - box.width / 2, y - 62, box.width)],
    [arrow(`M${x},${y - 34} V${y - RADIUS}`), netPlace(x, y, "interrupting")],
  ];
}

/** A row for each ending, and the rail that leads from them all back to ready. */
function endings(skill, toneOf, running) {
  const boxes = skill.endings.map(({ name, undeclared, guards, at }) => {
    const conditions = undeclared ? ["not declared: no effect"] : guards.map(({ text }) => `unless ${text}`);
    return transition(name.slice(skill.name.length + 1).replace(".", " "), conditions, toneOf(name), at);
  });
  const [left, width] = [running + 86, largest(boxes.map((box) => box.width))];
  const [right, parts] = [left + width, []];
  let bottom = SPINE - 24;
  const rows = boxes.map((box, number) => {
    const requested = skill.twoPhase && number === boxes.length - 1;
    const top = Math.max(bottom + 10, requested ? SPINE + 104 : 0);
    const y = top + 14;
    bottom = top + box.height;
    const from =
      requested || number === 0 ? `M${running + RADIUS},${y}` : `M${left - 36},${SPINE} q8,0 8,8 V${y - 8} q0,8 8,8`;
    parts.push(requested && request(skill, toneOf, running, y), arrow(`${from} H${left}`));
    parts.push(box.draw(left, top, width), svg("path", { d: `M${right},${y - 6} h8 q8,0 8,-8` }));
    return y;
  });
  parts.push(arrow(`M${right + 16},${rows.at(-1) - 14} V16 q0,-8 -8,-8 H${READY + 8} q-8,0 -8,8 V${SPINE - RADIUS}`));
  return { parts, rows, right, bottom };
}

/** From left to right: the beginning, the endings, and the places that those mark. */
function skillDiagram(skill, toneOf) {
  const first = beginning(skill, toneOf);
  const { parts, rows, right, bottom } = endings(skill, toneOf, first.running);
  const outcomes = skill.endings.map(outcomeOf);
  const names = [...new Set(outcomes.flat())];
  const [x, pitch] = [right + 110, Math.max(34, (bottom - SPINE) / names.length)];
  const heights = new Map(names.map((name, number) => [name, SPINE + pitch * (number + 0.5) - 14]));
  const places = names.map((name) => netPlace(x, heights.get(name), name, "state"));
  const effects = outcomes.map((marked, number) =>
    marked.map((name) => arrow(curve(right, rows[number] + 5, x - RADIUS, heights.get(name)), "effect")),
  );
  const width = (names.length ? x + widthOf(names) : right) + 24;
  const height = largest([bottom - 8, rows.at(-1) + 20, first.bottom, ...heights.values()]) + RADIUS + 4;
  return drawing(width, height, first.parts, parts, places, effects);
}
