// The tab that checks a claim. Whatever a person or the service wrote goes in as textContent.
import { post } from "./api.js";
import { CorrectionForm } from "./correction.js";
import { Stage, onPhoto, preview } from "./stage.js";

const byId = (id) => document.getElementById(id);
const write = (id, text) => (byId(id).textContent = text ?? "");
const tab = byId("check");
const stage = new Stage(byId("stage"));
const correction = new CorrectionForm(stage);

let photo = null; // a promise of the file on the stage, or of null if it was refused
let checked = null; // the file, the claim and the answer that are shown
let pending = 0;

async function attempt(work) {
  write("message", "");
  tab.ariaBusy = String(++pending > 0);
  try {
    return await work();
  } catch (error) {
    write("message", error.message);
    return null;
  } finally {
    tab.ariaBusy = String(--pending > 0);
  }
}

function forgetAnswer() {
  checked = null;
  byId("answer").hidden = true;
  correction.close();
  stage.svg.replaceChildren();
}

function choose(file) {
  forgetAnswer();
  stage.element.hidden = true;
  const own = attempt(async () => {
    const shown = await preview(file);
    if (photo === own) stage.show(shown);
    return file;
  });
  photo = own;
}

async function check() {
  forgetAnswer();
  const asked = (checked = { claim: byId("claim").value.trim() });
  asked.image = await photo;
  if (!asked.image) throw new Error(byId("message").textContent || "Choose a photo first.");
  const answer = await post("v1/verify", asked);
  if (checked !== asked) return; // the photo or the claim has changed since
  asked.answer = answer;
  write("verdict", answer.ok ? "True" : "False");
  byId("verdict").className = answer.ok ? "good" : "bad";
  write("confidence", `${Math.min(Math.round(answer.confidence * 100), 99)}% confident`);
  write("detail", answer.explanation ?? describe(answer));
  write("notice", answer.notice);
  write("version", `Model version ${answer.model_version}`);
  write("saved", "");
  byId("answer").hidden = byId("disagree").hidden = false;
  stage.mark(answer);
}

function describe({ boxes, points = [], lines = [] }) {
  const places = [...boxes, ...points, ...lines].map((numbers) => `[${numbers.join(", ")}]`);
  return places.length ? `The error is marked at ${places.join(" and ")}.` : "";
}

function stopCorrecting() {
  correction.close();
  byId("disagree").hidden = false;
  byId("disagree").focus();
}

async function save() {
  const own = checked;
  const { label, boxes } = correction.said;
  const { image, claim, answer } = own;
  await post("v1/corrections", { image, claim, label, boxes: JSON.stringify(boxes), model_version: answer.model_version });
  if (checked !== own) return;
  own.corrected = { ok: label, boxes };
  stopCorrecting();
  write("saved", `Saved as ${label}, for the next data build.`);
}

function onSubmit(id, work) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(work);
  });
}

onSubmit("ask", check);
onSubmit("correction", save);
byId("claim").addEventListener("input", forgetAnswer);
byId("claim").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
});
byId("disagree").addEventListener("click", () => {
  byId("disagree").hidden = true;
  write("saved", "");
  correction.open(checked.corrected ?? checked.answer);
});
byId("cancel").addEventListener("click", () => {
  stopCorrecting();
  stage.mark(checked.corrected ?? checked.answer);
});
onPhoto(byId("photo"), choose);
