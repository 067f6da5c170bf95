// The tab that runs an inspect job.
import { send } from "./api.js";
import { JobTab } from "./jobs.js";
import { onFiles } from "./stage.js";

const NAMES_SHOWN = 3;
const tab = new JobTab("inspect", { submit, show, running });
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

let files = [];

function keep(chosen) {
  const key = (file) => [file.name, file.size, file.lastModified].join();
  files = [...new Map(chosen.map((file) => [key(file), file])).values()];
  const megabytes = files.reduce((sum, file) => sum + file.size, 0) / 1e6;
  const names = files.slice(0, NAMES_SHOWN).map((file) => file.name).join(", ") + (files.length > NAMES_SHOWN ? ", …" : "");
  tab.write("chosen", files.length ? `${counted(files.length, "file")}, ${Math.max(megabytes, 0.1).toFixed(1)} MB: ${names}` : "");
  tab.part("remove").hidden = !files.length;
}

async function submit() {
  if (!files.length) throw new Error("Choose photos, or a PDF report.");
  const body = new FormData();
  body.append("method", tab.part("method").value);
  for (const line of tab.part("questions").value.split("\n")) if (line.trim()) body.append("question", line);
  for (const file of files) body.append("photo", file);
  await send("GET", "metrics"); // asks for the token now, not after a long upload
  tab.write("status", `Uploading ${counted(files.length, "file")}…`);
  return (await send("POST", "v1/inspect", body)).json();
}

function running({ progress, answers }) {
  if (!progress) return "Reading the photos…";
  if (answers.length) return `Answering question ${answers.length} of ${progress.questions}, turn ${answers.at(-1).turns + 1}…`;
  return progress.described ? `Described ${progress.described} of ${counted(progress.photos, "photo")}…` : `Starting on ${counted(progress.photos, "photo")}…`;
}

async function show(job) {
  const ended = job?.answers.filter((answer) => answer.status !== "running").length;
  if (ended) await tab.draw("report", ended);
  else tab.part("report").replaceChildren();
  tab.part("downloads").hidden = !ended;
}

tab.onClick("page", () => tab.download("page", "inspection"));
tab.part("remove").addEventListener("click", () => keep([]));
onFiles(tab.part("photos"), (more) => keep([...files, ...more]));
