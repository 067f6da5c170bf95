"use strict";

const byId = (id) => document.getElementById(id);
const { moments, turns, pictures } = JSON.parse(byId("record").textContent);
const maps = [...document.querySelectorAll(".floor svg")];
const cards = [...document.querySelectorAll(".turns > li")];
const slider = byId("slider");
const shownTurn = () => moments[slider.value].turn;

// The path on one floor. It breaks off where the robot is on another.
function pathOn(floor, walked) {
  const pen = (at) => (walked[at - 1]?.floor === floor ? "L" : "M");
  return walked.map((one, at) => (one.floor === floor ? `${pen(at)}${one.x} ${one.z}` : "")).join("");
}

function mark(name, place) {
  maps.forEach((map, floor) => {
    const shape = map.querySelector(name);
    shape.style.display = place?.floor === floor ? "" : "none";
    if (!place) return;
    const turned = `rotate(${-(place.degrees ?? 0)})`;
    shape.setAttribute("transform", `translate(${place.x} ${place.z}) ${turned} scale(${map.dataset.unit})`);
  });
}

function outlined({ label, box: [x0, y0, x1, y1] }) {
  const box = document.createElement("span");
  box.textContent = label;
  box.style.inset = [y0, 1 - x1, 1 - y1, x0].map((share) => `${100 * share}%`).join(" ");
  return box;
}

function showView({ view, step, picture, seen }) {
  const found = seen.map(({ label, score }) => `${label} ${score.toFixed(2)}`).join(", ") || "nothing";
  byId("frame").hidden = !pictures[picture];
  if (pictures[picture]) document.querySelector("#frame img").src = pictures[picture];
  byId("boxes").replaceChildren(...seen.map(outlined));
  const kept = pictures[picture] ? "" : " No picture was kept.";
  byId("seen").textContent = `View ${view}, at step ${step}. Detected: ${found}.${kept}`;
}

function show(at) {
  slider.value = at;
  const now = moments[at];
  const card = cards[now.turn];
  byId("now").textContent = `Step ${now.step}: ${now.action}`;
  slider.setAttribute("aria-valuetext", byId("now").textContent);
  maps.forEach((map, floor) => {
    map.querySelector(".walked").setAttribute("d", pathOn(floor, moments.slice(0, at + 1)));
    map.parentNode.classList.toggle("here", floor === now.floor);
  });
  mark(".robot", now);
  mark(".goal", turns[now.turn].goal);
  showView(turns[now.turn]);
  byId("current").className = card.className;
  byId("current").replaceChildren(...card.cloneNode(true).children);
  cards.forEach((one) => (one.ariaCurrent = one === card ? "step" : null));
  byId("previous").disabled = now.turn === 0;
  byId("next").disabled = now.turn === cards.length - 1;
}

function showTurn(number) {
  show(moments.findIndex((one) => one.turn === number));
}

slider.max = moments.length - 1;
slider.oninput = () => show(slider.valueAsNumber);
byId("previous").onclick = () => showTurn(shownTurn() - 1);
byId("next").onclick = () => showTurn(shownTurn() + 1);
byId("refusal").onclick = () => {
  const refused = [...cards.keys()].filter((number) => cards[number].classList.contains("refused"));
  showTurn(refused.find((number) => number > shownTurn()) ?? refused[0]);
};
cards.forEach((card, number) => {
  card.querySelector("button").onclick = () => {
    showTurn(number);
    document.querySelector(".outcome").scrollIntoView();
  };
});
maps.forEach((map, floor) => map.querySelector(".whole").setAttribute("d", pathOn(floor, moments)));
mark(".start", moments[0]);
show(moments.length - 1);
