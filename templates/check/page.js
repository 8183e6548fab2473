// Brings the page to life. Nothing is drawn until it is unfolded.

const players = new Map();

/** Plays the traces of an open card, or else shows its source. */
function unfold(card) {
  const stage = card.querySelector(":scope > .body > .stage:empty");
  if (!stage || !card.open) return;
  const [traces, focus] = [stage.dataset.traces ?? "[]", stage.dataset.focus ?? "null"].map((text) => JSON.parse(text));
  if (traces.length) {
    players.set(
      card,
      new Player(
        stage,
        traces.map((trace) => data.traces[trace]),
        focus,
      ),
    );
  } else if (focus) {
    const source = new SourcePane();
    stage.append(source.element);
    source.show(focus);
  }
}

/** Unfolds the card that a link leads to, and all that hides it. */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  if (target) unfold(target);
  target?.scrollIntoView();
}

function showSource(lines) {
  const source = new SourcePane();
  const close = html("button", { click: () => dialog.close() }, "Close");
  const click = ({ target }) => target === dialog && dialog.close();
  const dialog = html("dialog", { click, close: () => dialog.remove() }, source.element, close);
  document.body.append(dialog);
  dialog.showModal();
  source.show(lines);
}

/** The keys go to the trace that has the focus. The arrows also reach the first trace in sight. */
function press(event) {
  const { key, target } = event;
  const isBusy = target.matches("input:not([type=checkbox]), select") || document.querySelector("dialog");
  if (isBusy || event.altKey || event.ctrlKey || event.metaKey) return;
  const inSight = (card) => {
    const { top, bottom } = card.querySelector(".player").getBoundingClientRect();
    return card.open && !card.closest("details:not([open])") && bottom > 100 && top < innerHeight - 60;
  };
  const focused = target.closest(".player")?.closest(".card");
  const nearest = [target.closest(".card"), ...players.keys()].filter((card) => players.has(card));
  const player = players.get(focused ?? nearest.find(inSight));
  if (!player) return;
  if (key === "ArrowLeft" || key === "ArrowRight") player.move(key === "ArrowLeft" ? -1 : 1);
  else if (focused && (key === "Home" || key === "End")) player.go(key === "Home" ? 0 : Infinity);
  else return;
  event.preventDefault();
}

/** Fills a section with a figure for each item, a page at a time, under a filter by name. */
function catalogue(id, items, pageSize, look, draw) {
  const figures = html("div", { class: look });
  let waiting;
  const extend = () => {
    const figure = (item) =>
      html("figure", { class: "card" }, html("figcaption", {}, item.name, " ", place(item.at)), draw(item));
    figures.append(...waiting.splice(0, pageSize).map(figure));
    more.textContent = `Show more (${waiting.length} left)`;
    more.hidden = waiting.length === 0;
  };
  const filter = (wanted) => {
    waiting = items.filter((item) => matches(item.name, wanted));
    figures.replaceChildren(waiting.length ? "" : html("p", { class: "faint" }, "None."));
    extend();
  };
  const more = html("button", { class: "more", click: extend });
  const prompt = `Find among ${items.length} ${id}`;
  const search = html("input", {
    type: "search",
    placeholder: prompt,
    "aria-label": prompt,
    input: () => filter(search.value),
  });
  fill(document.getElementById(id), {}, [items.length > pageSize && search, figures, more]);
  filter("");
}

function drawModel() {
  const blamed = [...document.querySelectorAll("[data-subject]")];
  const tones = new Map(blamed.map((card) => [card.dataset.subject, card.matches(".error") ? "error" : "warning"]));
  const fault = (skill) => {
    const found = [skill, skill.start, ...skill.endings].map(({ name }) => tones.get(name));
    return found.includes("error") ? 2 : Number(found.includes("warning"));
  };
  const skills = data.skills.toSorted((one, other) => fault(other) - fault(one));
  document.body.append(arrowHeads());
  catalogue("resources", data.resources, 15, "gallery", resourceDiagram);
  catalogue("skills", skills, 12, "nets", (skill) => skillDiagram(skill, (name) => tones.get(name)));
}

document.addEventListener("toggle", ({ target }) => unfold(target), true);
document.addEventListener("keydown", press);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.dataset.lines) {
    event.preventDefault();
    showSource(JSON.parse(link.dataset.lines));
  } else if (link) {
    reveal(link.hash);
  }
});
document.querySelectorAll(".card[open]").forEach(unfold);
if (document.getElementById("skills")) drawModel();
reveal(location.hash);
