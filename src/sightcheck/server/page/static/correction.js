// The form in which a person gives the right verdict and boxes. Its rows are the only record of the boxes.
const form = document.getElementById("correction");
const rows = document.getElementById("boxes");
const add = document.getElementById("add");

export class CorrectionForm {
  constructor(stage) {
    this.stage = stage;
    form.addEventListener("input", () => this.#refresh());
    add.addEventListener("click", () => {
      const middle = [0.25, 0.75].flatMap((share) => stage.size.map((side) => Math.round(share * side)));
      this.#add(middle).querySelector("input").focus();
    });
  }

  get said() {
    const label = form.elements.truth.value === "true";
    const corners = (row) => [...row.querySelectorAll("input")].map((input) => Number(input.value));
    return { label, boxes: label ? [] : [...rows.children].map(corners) };
  }

  open({ ok, boxes }) {
    form.hidden = false;
    rows.replaceChildren();
    boxes.forEach((box) => this.#add(box));
    form.elements.truth.value = String(ok);
    this.stage.allowDrawing((box) => this.#add(box));
    this.#refresh();
    form.querySelector(":checked").focus();
  }

  close() {
    form.hidden = true;
    this.stage.allowDrawing(null);
  }

  #add(box) {
    const row = document.getElementById("box-row").content.firstElementChild.cloneNode(true);
    row.querySelectorAll("input").forEach((input, at) => {
      input.value = box[at];
      input.max = this.stage.size[at % 2];
    });
    row.querySelector("button").addEventListener("click", () => {
      row.remove();
      add.focus();
      this.#refresh();
    });
    rows.append(row);
    form.elements.truth.value = "false"; // a box marks an error
    this.#refresh();
    return row;
  }

  #refresh() {
    const { said } = this;
    // Disabled too, or a half-typed box that is out of sight would stop the form.
    form.elements.marking.hidden = form.elements.marking.disabled = said.label;
    this.stage.mark(said);
  }
}
