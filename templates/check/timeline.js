// A trace as a chart: a column for each step, and a lane for each resource, skill or place.

/** A model with no more variables than this shows them all from the start. */
const FEW_LANES = 12;
const COLOURS = 6;

class Timeline {
  element = html("div", { class: "timeline" });

  /** `pick` is told the column that is clicked. */
  constructor(trace, steps, pick) {
    Object.assign(this, { trace, steps, pick });
    // For each variable that the run involves, in order of first change: its `[column, value]` at each change.
    this.changes = new Map();
    const involve = (variable) => this.changes.get(variable) ?? this.changes.set(variable, []).get(variable);
    steps.forEach((step, at) => step.changes.forEach(([variable, , to]) => involve(variable).push([at + 1, to])));
    trace.watched.forEach(involve);
  }

  /** Draws the involved lanes or all of them, keeping those whose names match. */
  draw(all, wanted) {
    const involved = [...this.changes.keys()];
    // In a long run, the order of first change keeps the lanes of one step close together.
    if (involved.length <= FEW_LANES) involved.sort((one, other) => one - other);
    const variables = (all ? [...data.variables.keys()] : involved).filter((at) =>
      matches(data.variables[at].name, wanted),
    );
    this.lanes = new Map(variables.map((variable) => [variable, this.lane(variable)]));
    this.heads = [null, ...this.steps].map((step, column) => this.head(step, column));
    this.corner = html("div", { class: "name" });
    this.cursor = html("div", { class: "cursor" });
    const click = ({ clientX }) => {
      const column = this.heads.findIndex((head) => clientX < head.getBoundingClientRect().right);
      if (column >= 0 && clientX > this.corner.getBoundingClientRect().right) this.pick(column);
    };
    const names = largest(variables.map((at) => short(data.variables[at].name).length));
    const style = `--columns: ${this.heads.length}; --letters: ${Math.min(names, 28)}`;
    const heading = html("div", { class: "lane heading" }, this.corner, this.heads);
    this.element.replaceChildren(html("div", { style, click }, heading, [...this.lanes.values()], this.cursor));
  }

  head(step, column) {
    const { noReturn, decidedAfter, loopFrom } = this.trace;
    const marks = [
      column === noReturn && ["fatal", "no return"],
      column === decidedAfter && ["deciding", "decides"],
      loopFrom !== null && column > loopFrom && ["looping", "loop"],
    ].filter(Boolean);
    const name = step ? short(step.action) : "initial";
    const cut = name.indexOf(".", data.skillsets > 1 ? name.indexOf(".") + 1 : 0);
    const [owner, rest] = cut < 0 || !data.skillsets ? [name, ""] : [name.slice(0, cut), name.slice(cut + 1)];
    return html(
      "div",
      { class: `head ${marks[0]?.[0] ?? ""}`, title: step?.action },
      html(
        "small",
        {},
        column,
        marks.map(([, text]) => ` · ${text}`),
      ),
      html("b", {}, owner),
      html("span", {}, rest),
    );
  }

  lane(at) {
    const variable = data.variables[at];
    const stretches = [[0, variable.initial], ...(this.changes.get(at) ?? [])];
    const bar = ([column, value], number) => {
      const end = stretches[number + 1]?.[0] ?? this.steps.length + 1;
      const rest = variable.role === "resource" ? variable.initial : 0;
      const colour = variable.role === "resource" ? `colour${value % COLOURS}` : (variable.values[value] ?? "running");
      const look = { class: `stretch ${value === rest ? "" : colour}`, style: `grid-column: span ${end - column}` };
      return html(
        "div",
        { ...look, title: `${variable.name}: ${shown(variable, value)}` },
        html("span", {}, shown(variable, value)),
      );
    };
    const name = html(
      "div",
      { class: `name is-${variable.role}`, title: `${variable.role} ${variable.name}` },
      short(variable.name),
    );
    return html("div", { class: "lane" }, name, stretches.map(bar));
  }

  /** Moves the cursor to a column, and brings into view what that step changes. */
  show(column) {
    const [box, head] = [this.element, this.heads[column]];
    this.cursor.style.setProperty("--column", column);
    box.querySelectorAll(".now").forEach((element) => element.classList.remove("now"));
    const changed = (this.steps[column - 1]?.changes ?? []).flatMap(([variable]) => this.lanes.get(variable) ?? []);
    [head, ...changed].forEach((element) => element.classList.add("now"));
    if (changed.length) centre(box, changed.at(-1), head.offsetHeight);
    const [least, most] = [
      head.offsetLeft + head.offsetWidth - box.clientWidth,
      head.offsetLeft - this.corner.offsetWidth,
    ];
    const margin = Math.min(head.offsetWidth, (most - least) / 2);
    box.scrollLeft = Math.min(Math.max(box.scrollLeft, least + margin), most - margin);
  }
}
