// Source text, coloured, with some lines marked.

const KEYWORDS = `after all allow always and assume because data effect event exists failure fair false forall guard in
  include initial input interrupt interrupting invariant leads let message never not or output parameter period possible
  postcondition postconditions precondition progress resource skill skills skillset start state success to transition
  true type until when`;
const WORD = String.raw`[\p{L}\p{N}_]`;
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?<value>"[^"\n]*"|\p{Lu}${WORD}*)`,
    String.raw`(?<keyword>(?:${KEYWORDS.split(/\s+/).join("|")})(?!${WORD}))`,
    String.raw`(?<operator>->|<=>|=>|[=!<>]=)`,
    String.raw`(?<plain>${WORD}+|[^])`,
  ].join("|"),
  "gu",
);
/** How many lines are drawn on each side of the one in focus. */
const CONTEXT = 400;

const tokenized = new Map();

/** A file's lines, each a list of `[kind, text]`. */
function linesOf(file) {
  if (tokenized.has(file)) return tokenized.get(file);
  const lines = [[]];
  for (const { 0: text, groups } of data.files[file][1].trimEnd().matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined);
    text.split("\n").forEach((part, number) => {
      if (number > 0) lines.push([]);
      const previous = lines.at(-1).at(-1);
      if (previous?.[0] === kind) previous[1] += part;
      else lines.at(-1).push([kind, part]);
    });
  }
  tokenized.set(file, lines);
  return lines;
}

class SourcePane {
  name = html("header");
  text = html("div", { class: "text" });
  element = html("div", { class: "source" }, this.name, this.text);
  rows = new Map();

  /** Brings the lines `focus` into view. Each mark is some lines, and the class to give them. */
  show(focus, marks = [[focus, "acting"]]) {
    const [file, line] = focus;
    if (file !== this.file || Math.abs(line - this.middle) > CONTEXT / 2) this.draw(file, line);
    for (const row of this.rows.values()) row.className = "line";
    for (const [[within, first, last], kind] of marks) {
      for (let at = first; within === file && at <= last; at++) this.rows.get(at)?.classList.add(kind);
    }
    const row = this.rows.get(line);
    if (!row) return;
    // All the marks if they fit; or else the focus, near the top since a block runs on below its name.
    const marked = [...this.rows.values()].filter((one) => one === row || one.classList.length > 1);
    const spare = this.text.clientHeight - (marked.at(-1).offsetTop + marked.at(-1).offsetHeight - marked[0].offsetTop);
    this.text.scrollTop = spare >= 0 ? marked[0].offsetTop - spare / 3 : row.offsetTop - this.text.clientHeight / 5;
  }

  draw(file, middle) {
    const first = Math.max(1, middle - CONTEXT);
    const token = ([kind, text]) => (kind === "plain" ? text : html("span", { class: kind }, text));
    const row = (tokens, at) => [first + at, html("div", { "data-line": first + at }, tokens.map(token))];
    Object.assign(this, {
      file,
      middle,
      rows: new Map(
        linesOf(file)
          .slice(first - 1, middle + CONTEXT)
          .map(row),
      ),
    });
    const [last, all] = [first + this.rows.size - 1, linesOf(file).length];
    this.name.textContent =
      data.files[file][0] + (this.rows.size < all ? ` · lines ${first} to ${last} of ${all}` : "");
    this.text.replaceChildren(html("div", {}, [...this.rows.values()]));
  }
}
