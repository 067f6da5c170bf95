// The tab that runs a refine job.
import { post } from "./api.js";
import { JobTab } from "./jobs.js";
import { Stage, onPhoto, preview } from "./stage.js";

const tab = new JobTab("refine", { submit, show, running: () => "Refining…" });
const stage = new Stage(tab.part("stage"));

let photo = null; // a promise of the file on the stage, or of null if it was refused

function dropPhoto() {
  photo = null;
  stage.element.hidden = tab.part("remove").hidden = true;
}

function choose(file) {
  dropPhoto();
  const own = tab.attempt(async () => {
    const shown = await preview(file);
    if (photo === own) stage.show(shown);
    return file;
  });
  photo = own;
  tab.part("remove").hidden = false;
}

async function submit() {
  const fields = Object.fromEntries([...new FormData(tab.part("form"))].filter(([, value]) => value));
  if (photo) fields.image = await photo;
  if (fields.image === null) throw new Error("That photo was refused. Choose another, or remove it.");
  return post("v1/refine", fields);
}

async function show(job) {
  if (job?.outcome) await tab.draw("rounds", [job.outcome, job.rounds]);
  else tab.part("rounds").replaceChildren();
  tab.part("downloads").hidden = !job?.picture;
}

// The rounds that show may be newer than the last poll.
tab.onClick("picture", async () => tab.download(`pictures/${(await tab.poll()).best_round}`, "refined"));
tab.onClick("page", () => tab.download("page", "rounds"));
tab.part("remove").addEventListener("click", dropPhoto);
onPhoto(tab.part("photo"), choose);
