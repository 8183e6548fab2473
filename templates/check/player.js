// Steps through traces: the timeline, what the current step does, and the source that says so.

/** How many changes or values are spelled out in a row. The timeline has them all. */
const SPELLED = 12;

const actions = new Map(
  [...data.events, ...data.skills.flatMap((skill) => [skill.start, ...skill.endings])].map((one) => [one.name, one]),
);

const some = (items) => [items.slice(0, SPELLED), items.length > SPELLED && `and ${items.length - SPELLED} more`];
const chip = (...parts) => [html("code", { class: "chip" }, parts), " "];
const note = (tone, label, ...parts) => html("p", { class: `note ${tone}` }, html("b", {}, label), " ", parts);

class Player {
  /** `traces` are the ways in which one thing happens. `focus` is the source to show before the first step. */
  constructor(stage, traces, focus) {
    const button = (label, sign, click) => html("button", { "aria-label": label, title: label, click }, sign);
    const redraw = () => this.redraw();
    this.focus = focus;
    this.back = [
      button("First step (Home)", "«", () => this.go(0)),
      button("Previous step (←)", "‹", () => this.move(-1)),
    ];
    this.next = button("Next step (→)", "›", () => this.move(1));
    this.end = button("Last step (End)", "»", () => this.go(Infinity));
    this.slider = html("input", {
      type: "range",
      "aria-label": "Step",
      input: () => this.go(this.slider.valueAsNumber),
    });
    this.position = html("output", { class: "position" });
    this.all = html("input", { type: "checkbox", checked: data.variables.length <= FEW_LANES, change: redraw });
    this.wanted = html("input", {
      type: "search",
      placeholder: "Find a lane",
      "aria-label": "Find a lane",
      input: redraw,
    });
    this.chart = html("div", { class: "chart" });
    this.story = html("div", { class: "story", "aria-live": "polite" });
    this.outcome = html("div", { class: "outcome" });
    this.source = data.skillsets > 0 && new SourcePane();

    const option = ({ steps }) =>
      html("option", {}, steps.length ? `Ending in ${short(data.steps[steps.at(-1)].action)}` : "The initial state");
    const change = ({ target }) => this.load(traces[target.selectedIndex]);
    const choice = traces.length > 1 && html("select", { "aria-label": "Trace", change }, traces.map(option));
    const lanes = data.variables.length > FEW_LANES && [
      html("label", {}, this.all, ` All ${data.variables.length} lanes`),
      this.wanted,
    ];
    const controls = html(
      "div",
      { class: "controls" },
      this.back,
      this.next,
      this.end,
      this.position,
      this.slider,
      choice,
      lanes,
    );
    const run = html("div", { class: "run" }, this.chart, this.story);
    stage.append(
      html("div", { class: "player", tabindex: 0 }, controls, run, this.source && this.source.element),
      this.outcome,
    );
    this.load(traces[0]);
  }

  load(trace) {
    this.trace = trace;
    this.steps = trace.steps.map((step) => data.steps[step]);
    this.slider.max = this.steps.length;
    this.timeline = new Timeline(trace, this.steps, (column) => this.go(column));
    this.chart.replaceChildren(this.timeline.element);
    this.outcome.replaceChildren(...this.conclusions().filter(Boolean));
    // The step that matters most is what a reader should meet first.
    this.at = trace.noReturn ?? trace.decidedAfter ?? this.steps.length;
    this.redraw();
  }

  redraw() {
    this.timeline.draw(this.all.checked || this.wanted.value !== "", this.wanted.value);
    this.go(this.at);
  }

  /** Going on from the last step of a loop goes round it again. */
  move(by) {
    const wraps = this.at + by > this.steps.length && this.trace.loopFrom !== null;
    this.go(wraps ? this.trace.loopFrom + 1 : this.at + by);
  }

  go(column) {
    const last = this.steps.length;
    this.slider.value = this.at = Math.max(0, Math.min(column, last));
    this.position.textContent = `Step ${this.at} of ${last}`;
    const focused = document.activeElement;
    this.back.forEach((button) => (button.disabled = this.at === 0));
    this.end.disabled = this.at === last;
    this.next.disabled = this.at === last && this.trace.loopFrom === null;
    if (focused.disabled) focused.closest(".player").focus({ preventScroll: true });
    const step = this.steps[this.at - 1];
    this.story.replaceChildren(...(step ? this.tell(step) : [html("h4", {}, "The initial state")]));
    this.timeline.show(this.at);
    if (this.source) step ? this.mark(step) : this.source.show(this.focus ?? [0, 1, 1], []);
  }

  tell(step) {
    const change = ([at, from, to]) => {
      const variable = data.variables[at];
      return chip(`${short(variable.name)}: ${shown(variable, from)} → `, html("b", {}, shown(variable, to)));
    };
    const remark = (...parts) => html("p", { class: "remark" }, parts);
    const stop = ([skill, { text, at }]) =>
      remark("Invariant ", code(lastPart(text)), " is false, which stops ", code(short(skill)), ". ", place(at));
    const skip = ({ text, at }) =>
      remark("The effects of ", code(short(text)), " are infeasible, so skipped. ", place(at));
    const guess = ([{ text, at }, value]) =>
      remark(code(text), ` is taken as ${value}, which the real data may rule out. `, place(at));
    return [
      html("h4", {}, code(step.action), " ", step.at && place(step.at)),
      html("p", {}, step.changes.length ? some(step.changes.map(change)) : "Nothing changes."),
      ...(step.undeclared ? [remark("The skill has no interrupt block, so it ends with no effect.")] : []),
      ...step.stopped.map(stop),
      ...step.skipped.map(skip),
      ...step.guesses.map(guess),
      ...step.remarks.map(({ text, at }) => remark(`${text[0].toUpperCase()}${text.slice(1)}. `, place(at))),
    ];
  }

  /** Marks the action with its guards and effects, and the invariants that it breaks. */
  mark(step) {
    const linesOf = (name, at) => {
      const { guards = [], effects = [] } = actions.get(name) ?? {};
      return [at, ...guards.map((guard) => guard.at), ...effects.map((effect) => effect[2])];
    };
    const broken = step.stopped.map(([, invariant]) => invariant);
    const marks = [
      ...linesOf(step.action, step.at).map((lines) => [lines, "acting"]),
      ...[...broken, ...step.skipped].flatMap(({ text, at }) => linesOf(text, at)).map((lines) => [lines, "breaking"]),
    ];
    this.source.show(broken[0]?.at ?? step.at, marks);
  }

  /** What the run comes to. */
  conclusions() {
    const { noReturn, decidedAfter, lost, unmet, loopFrom, deadlock, watched } = this.trace;
    const last = this.steps.length;
    const after = (step) => (step ? `After step ${step}` : "In the initial state");
    const need = ({ text, at }) => [" Never true again: ", code(text), " ", place(at)];
    const loop = last === loopFrom + 1 ? `Step ${last} repeats` : `Steps ${loopFrom + 1} to ${last} repeat`;
    const fact = (at) => {
      const variable = data.variables[at];
      const value = this.timeline.changes.get(at).at(-1)?.[1] ?? variable.initial;
      return chip(`${short(variable.name)}: `, html("b", {}, shown(variable, value)));
    };
    return [
      noReturn !== null &&
        note(
          "error",
          "No return",
          after(noReturn),
          ", ",
          lost ? [code(lost), " can never run again."] : "the outcome is settled.",
          unmet.map(need),
        ),
      decidedAfter !== null &&
        note(
          "",
          "Decided",
          after(decidedAfter),
          ", the inner part of the formula is judged. Any later steps show why.",
        ),
      loopFrom !== null && note("warning", "Loop", loop, " for ever."),
      deadlock && note("error", "Deadlock", "No action is enabled at the end."),
      watched.length > 0 && note("", "At the end", some(watched.map(fact))),
    ];
  }
}
