// Only one page of cards exists at a time. Samples' text is set as text, never as markup.
const PAGE_SIZE = 25;
const TEXTS = ["question", "output", "truth"];
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const rows = JSON.parse(byId("rows").textContent);
const slices = [...new Set(rows.map((row) => row.slice))].sort();
let chosen = rows;
let start = 0;

function shape(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function mark(region, { width, height }, kind) {
  const [x0, y0, x1, y1] = region.at.map((value, axis) => value * (axis % 2 ? height : width));
  if (region.kind === "point") return shape("circle", { class: kind, cx: x0, cy: y0, r: 6 });
  const d = region.kind === "line" ? `M${x0} ${y0}L${x1} ${y1}` : `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;
  return shape("path", { class: kind, d });
}

function frame(row, picture, index) {
  const link = Object.assign(document.createElement("a"), { className: "frame", href: picture.src, target: "_blank" });
  const marks = shape("svg", { viewBox: `0 0 ${picture.width} ${picture.height}` });
  for (const kind of ["truths", "predicted"]) {
    for (const region of row[kind]) if (region.picture === index) marks.append(mark(region, picture, kind));
  }
  link.append(Object.assign(new Image(), { loading: "lazy", alt: `Picture ${index + 1}` }, picture), marks);
  return link;
}

function card(row) {
  const made = byId("card").content.cloneNode(true);
  const outcome = made.querySelector(".outcome");
  outcome.textContent = row.right ? "Right" : "Wrong";
  outcome.classList.add(row.right ? "good" : "bad");
  made.querySelector(".note").textContent = `${row.slice} · ${row.id}`;
  for (const key of TEXTS) made.querySelector(`.${key}`).textContent = row[key];
  if (row.details) Object.assign(made.querySelector(".details"), { href: row.details, hidden: false });
  made.querySelector(".pictures").append(...row.pictures.map((picture, index) => frame(row, picture, index)));
  return made;
}

function show(from) {
  start = from;
  const end = Math.min(start + PAGE_SIZE, chosen.length);
  byId("samples").replaceChildren(...chosen.slice(start, end).map(card));
  // The answer comes after the thinking.
  for (const output of document.querySelectorAll("dd.output")) output.scrollTop = output.scrollHeight;
  byId("count").textContent = end ? `${count(start + 1)}–${count(end)} of ${count(chosen.length)}` : "No samples";
  byId("previous").disabled = start === 0;
  byId("next").disabled = end === chosen.length;
  scrollTo(0, 0);
}

function choose() {
  const slice = byId("slice").selectedIndex - 1;
  const outcome = byId("outcome").value;
  const words = byId("words").value.trim().toLowerCase();
  chosen = rows.filter(
    (row) =>
      (slice < 0 || row.slice === slices[slice]) &&
      (!outcome || String(row.right) === outcome) &&
      (!words || ["id", ...TEXTS].some((key) => row[key].toLowerCase().includes(words))),
  );
  show(0);
}

function offer(name, members) {
  const right = members.filter((row) => row.right).length;
  byId("slice").add(new Option(`${name} (${count(right)} of ${count(members.length)} right)`));
}

offer("All tasks", rows);
for (const slice of slices) offer(slice, rows.filter((row) => row.slice === slice));
for (const id of ["slice", "outcome", "words"]) byId(id).addEventListener("input", choose);
byId("previous").addEventListener("click", () => show(start - PAGE_SIZE));
byId("next").addEventListener("click", () => show(start + PAGE_SIZE));
addEventListener("pageshow", choose); // after the browser has restored the controls
