// What the tabs that run a job share. A tab's elements have the ids `KIND-start`, `KIND-status` and so on.
import { send } from "./api.js";

const POLL_MILLISECONDS = 500;
const WAITING = { queued: "Waiting for its turn…", cancelling: "Cancelling after this step…", cancelled: "Cancelled." };
const OPEN = ["queued", "running", "cancelling"];

export class JobTab {
  // `submit` gives the new job, `show` draws one as it stands, or none, and `running` words its progress.
  constructor(kind, { submit, show, running }) {
    Object.assign(this, { kind, show, running });
    this.part("form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#alone(async () => {
        const { id } = await submit();
        sessionStorage.setItem(kind, id); // so that a reload finds the job again
        await this.#follow(id);
      });
    });
    this.onClick("cancel", () => send("DELETE", this.#route));
    const former = sessionStorage.getItem(kind);
    if (former) queueMicrotask(() => this.#alone(() => this.#follow(former)));
  }

  get #route() {
    return `v1/${this.kind}/${this.id}`;
  }

  part(name) {
    return document.getElementById(`${this.kind}-${name}`);
  }

  write(name, text) {
    this.part(name).textContent = text ?? "";
  }

  onClick(name, work) {
    this.part(name).addEventListener("click", () => this.attempt(work));
  }

  async attempt(work) {
    this.write("message", "");
    try {
      return await work();
    } catch (error) {
      this.write("status", "");
      this.write("message", error.message);
      return null;
    }
  }

  async poll() {
    return (await send("GET", this.#route)).json();
  }

  // The service writes this markup, with all text escaped. It is fetched again only when `state` changes.
  async draw(name, state) {
    const latest = JSON.stringify(state);
    if (this.drawn === latest) return;
    this.part(name).innerHTML = await (await send("GET", `${this.#route}/body`)).text();
    this.drawn = latest;
  }

  // A plain link could not carry the token.
  async download(route, name) {
    const file = await (await send("GET", `${this.#route}/${route}`)).blob();
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: `${name}.${file.type.match(/\/(\w+)/)[1]}` }).click();
    URL.revokeObjectURL(href);
  }

  async #follow(id) {
    Object.assign(this, { id, drawn: null });
    await this.show(null);
    for (;;) {
      try {
        const job = await this.poll();
        this.part("cancel").hidden = !OPEN.includes(job.status);
        await this.show(job);
        this.write("status", job.status === "running" ? this.running(job) : WAITING[job.status]);
        if (job.detail) this.write("message", job.detail);
        if (!OPEN.includes(job.status)) return;
      } catch (error) {
        if (!error.passing) {
          sessionStorage.removeItem(this.kind);
          throw error;
        }
        this.write("status", `${error.message} Trying again…`);
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }

  async #alone(work) {
    if (this.part("start").disabled) return;
    this.part("start").disabled = true;
    await this.attempt(work);
    this.part("start").disabled = false;
    this.part("cancel").hidden = true;
  }
}
