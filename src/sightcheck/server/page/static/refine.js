// The tab that runs a refine job. The service writes the rounds' markup, with all text escaped.
import { post, send } from "./api.js";
import { Stage, onPhoto, preview } from "./stage.js";

const POLL_MILLISECONDS = 500;
const PROGRESS = { queued: "Waiting for its turn…", running: "Refining…", cancelling: "Cancelling after this step…" };

const part = (name) => document.getElementById(`refine-${name}`);
const write = (name, text) => (part(name).textContent = text ?? "");
const poll = async (id) => (await send("GET", `v1/refine/${id}`)).json();
const stage = new Stage(part("stage"));

let photo = null; // a promise of the file on the stage, or of null if it was refused
let job = null; // as last polled

async function attempt(work) {
  write("message", "");
  try {
    return await work();
  } catch (error) {
    write("message", error.message);
    return null;
  }
}

function dropPhoto() {
  photo = null;
  stage.element.hidden = part("remove").hidden = true;
}

function choose(file) {
  dropPhoto();
  const own = attempt(async () => {
    const shown = await preview(file);
    if (photo === own) stage.show(shown);
    return file;
  });
  photo = own;
  part("remove").hidden = false;
}

async function start() {
  const fields = Object.fromEntries([...new FormData(part("form"))].filter(([, value]) => value));
  if (photo) fields.image = await photo;
  if (fields.image === null) throw new Error("That photo was refused. Choose another, or remove it.");
  const { id } = await post("v1/refine", fields);
  sessionStorage.setItem("refine", id); // so that a reload finds the job again
  await follow(id);
}

async function follow(id) {
  let drawn = null;
  part("rounds").replaceChildren();
  part("downloads").hidden = true;
  for (;;) {
    try {
      job = await poll(id);
      part("cancel").hidden = !(job.status in PROGRESS);
      const latest = JSON.stringify([job.outcome, job.rounds]);
      if (job.outcome && drawn !== latest) {
        part("rounds").innerHTML = await (await send("GET", `v1/refine/${id}/rounds`)).text();
        drawn = latest;
      }
      part("downloads").hidden = !job.picture;
      write("status", PROGRESS[job.status] ?? (job.status === "cancelled" ? "Cancelled." : ""));
      if (job.detail) write("message", job.detail);
      if (!(job.status in PROGRESS)) return;
    } catch (error) {
      write("status", error.passing ? `${error.message} Trying again…` : "");
      if (!error.passing) {
        sessionStorage.removeItem("refine");
        throw error;
      }
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

async function alone(work) {
  if (part("start").disabled) return;
  part("start").disabled = true;
  await attempt(work);
  part("start").disabled = false;
  part("cancel").hidden = true;
}

// A plain link could not carry the token.
async function download(route, name) {
  const file = await (await send("GET", `v1/refine/${job.id}/${route}`)).blob();
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${name}.${file.type.match(/\/(\w+)/)[1]}` }).click();
  URL.revokeObjectURL(href);
}

async function downloadBest() {
  const latest = await poll(job.id); // the rounds that show may be newer than the last poll
  await download(`pictures/${latest.best_round}`, "refined");
}

part("form").addEventListener("submit", (event) => {
  event.preventDefault();
  alone(start);
});
part("cancel").addEventListener("click", () => attempt(() => send("DELETE", `v1/refine/${job.id}`)));
part("picture").addEventListener("click", () => attempt(downloadBest));
part("page").addEventListener("click", () => attempt(() => download("page", "rounds")));
part("remove").addEventListener("click", dropPhoto);
onPhoto(part("photo"), choose);

const former = sessionStorage.getItem("refine");
if (former) alone(() => follow(former));
